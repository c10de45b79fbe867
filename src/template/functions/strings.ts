import { posix } from "node:path";
import { spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { formatValue, toText } from "../values/format.ts";
import { defineFunction as fn, type Functions } from "../values/functions.ts";
import {
  asBytes,
  asText,
  join,
  lower,
  quote,
  repeat,
  replaceAll,
  replaceEach,
  split,
  trimSet,
  trimSpace,
  upper,
} from "../values/text.ts";
import { dictOf, isNil, itemsOf, sortText, stringList, stringMap, type Value } from "../values/values.ts";
import { sliceOf } from "./builtins.ts";

const present = (values: Value[]): Value[] => values.filter((value) => !isNil(value));

function toTexts(value: Value): string[] {
  const items = itemsOf(value) ?? [value];
  spend(items.length);
  return present(items).map(toText);
}

const counted = (count: number): number => (count < 0 ? fail("the count is negative.") : count);

function indent(spaces: number, text: string): string {
  const margin = repeat(" ", counted(spaces));
  return margin + replaceAll(text, "\n", `\n${margin}`);
}

function abbreviate(bytes: string, offset: number, width: number): string {
  if (bytes.length <= width) return bytes;
  const start = Math.min(offset, bytes.length - (width - 3));
  if (start <= 4) return `${bytes.slice(0, width - 3)}...`;
  const rest = bytes.slice(start);
  return `...${abbreviate(rest, 0, width - 3)}`;
}

function wrap(text: string, length: number, separator: string, cutWords: boolean): string {
  const [bytes, width] = [asBytes(text), Math.max(1, length)];
  const lines: string[] = [];
  let start = 0;
  while (bytes.length - start > width) {
    spend();
    if (bytes[start] === " ") {
      start++;
      continue;
    }
    const space = bytes.slice(start, start + width + 1).lastIndexOf(" ");
    const end = space >= 0 ? start + space : cutWords ? start + width : bytes.indexOf(" ", start + width);
    if (end < 0) break;
    lines.push(bytes.slice(start, end));
    start = bytes[end] === " " ? end + 1 : end;
  }
  return asText(join([...lines, bytes.slice(start)], asBytes(separator || "\n")));
}

const numbered = (parts: string[]): Value =>
  stringMap(dictOf(parts.map((part, index) => [`_${index}`, part])) as Record<string, string>);

function clean(path: string): string {
  spend(path.length / 4);
  return posix.normalize(path).replace(/(?<=.)\/$/s, "");
}

const lastSegment = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

const PATHS = {
  base: fn("string", (path) => (path === "" ? "." : posix.basename(path) || "/")),
  dir: fn("string", (path) => clean(path.slice(0, path.lastIndexOf("/") + 1))),
  clean: fn("string", clean),
  ext: fn("string", (path) => (lastSegment(path).includes(".") ? path.slice(path.lastIndexOf(".")) : "")),
  isAbs: fn("string", (path) => path.startsWith("/")),
};

export const trimPrefix = (text: string, prefix: string): string =>
  text.startsWith(prefix) ? text.slice(prefix.length) : text;

export const trimSuffix = (text: string, suffix: string): string =>
  text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text;

const trimAll = fn("string string", (set, text) => trimSet(text, set));

export const STRINGS: Functions = {
  hello: fn("", () => "Hello!"),
  upper: fn("string", upper),
  lower: fn("string", lower),
  trim: fn("string", trimSpace),
  trimAll,
  trimall: trimAll,
  trimPrefix: fn("string string", (prefix, text) => trimPrefix(text, prefix)),
  trimSuffix: fn("string string", (suffix, text) => trimSuffix(text, suffix)),
  // Sprig reads each byte as a character here, and writes them so if it drops any.
  nospace: fn("string", (text) => {
    const bytes = asBytes(text);
    const kept = replaceEach(bytes, /\p{White_Space}/gu, () => "");
    return kept === bytes ? text : kept;
  }),
  trunc: fn("int string", (count, text) =>
    asText(count < 0 ? asBytes(text).slice(count) : asBytes(text).slice(0, count)),
  ),
  substr: fn("int int string", (start, end, text) =>
    start < 0 ? sliceOf(text, 0, end) : sliceOf(text, start, end < 0 || end > asBytes(text).length ? undefined : end),
  ),
  abbrev: fn("int string", (width, text) => (width < 4 ? text : asText(abbreviate(asBytes(text), 0, width)))),
  abbrevboth: fn("int int string", (offset, width, text) =>
    width < 4 || (offset > 0 && width < 7) ? text : asText(abbreviate(asBytes(text), offset, width)),
  ),
  repeat: fn("int string", (count, text) => repeat(text, counted(count))),
  wrap: fn("int string", (length, text) => wrap(text, length, "\n", false)),
  wrapWith: fn("int string string", (length, separator, text) => wrap(text, length, separator, true)),
  contains: fn("string string", (part, text) => text.includes(part)),
  hasPrefix: fn("string string", (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fn("string string", (suffix, text) => text.endsWith(suffix)),
  quote: fn("...any", (values) =>
    join(
      toTexts(values).map((text) => quote(text)),
      " ",
    ),
  ),
  squote: fn("...any", (values) =>
    join(
      present(values).map((value) => `'${formatValue(value)}'`),
      " ",
    ),
  ),
  cat: fn("...any", (values) => join(present(values).map(formatValue), " ")),
  indent: fn("int string", indent),
  nindent: fn("int string", (spaces, text) => `\n${indent(spaces, text)}`),
  replace: fn("string string string", (old, replacement, text) => replaceAll(text, old, replacement)),
  plural: fn("string string int", (one, many, count) => (count === 1 ? one : many)),
  toString: fn("any", toText),
  toStrings: fn("any", (value) => stringList(toTexts(value))),
  join: fn("string any", (separator, value) => join(toTexts(value), separator)),
  sortAlpha: fn("any", (value) => stringList(sortText(isNil(value) ? ["<nil>"] : toTexts(value)))),
  split: fn("string string", (separator, text) => numbered(split(text, separator))),
  splitn: fn("string int string", (separator, most, text) => numbered(split(text, separator, most))),
  splitList: fn("string string", (separator, text) => stringList(split(text, separator))),
  fail: fn("string", fail),
  ...PATHS,
  osBase: PATHS.base,
  osDir: PATHS.dir,
  osClean: PATHS.clean,
  osExt: PATHS.ext,
  osIsAbs: PATHS.isAbs,
};
