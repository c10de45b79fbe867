// Go's regular expressions, which take linear time.
import { RE2JS } from "re2js";
import { attempt } from "../../model/index.ts";
import { allocate, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { defineFunction as fn, type Functions, withMust } from "../values/functions.ts";
import { join, replaceEach } from "../values/text.ts";
import { nilIfEmpty, stringList } from "../values/values.ts";

type Matcher = ReturnType<RE2JS["matcher"]>;

const LONGEST_PATTERN = 10_000;
const KEPT = 64;
const compiled = new Map<string, RE2JS>();

/** Nothing for a malformed pattern. */
function tryCompile(pattern: string): RE2JS | undefined {
  if (pattern.length > LONGEST_PATTERN) fail(`a regular expression may have ${LONGEST_PATTERN} characters.`);
  // A kept pattern costs the same, so that the budget does not depend on what ran before.
  spend(20 + pattern.length);
  const expression = compiled.get(pattern) ?? attempt(() => RE2JS.compile(pattern));
  if (!expression) return undefined;
  spend(4 * expression.programSize());
  if (!compiled.has(pattern) && compiled.size >= KEPT) compiled.clear();
  if (expression.programSize() <= LONGEST_PATTERN) compiled.set(pattern, expression);
  return expression;
}

export const compile = (pattern: string): RE2JS =>
  tryCompile(pattern) ??
  fail("the regular expression is malformed. Its syntax is Go's: no lookahead, no backreference.");

const payForSearch = (expression: RE2JS, length: number): void => spend((expression.programSize() * length) / 16);

export function matches(expression: RE2JS, text: string): boolean {
  payForSearch(expression, text.length);
  return expression.matcher(text).find();
}

/** The matches as Go finds them: an empty one does not count right after another. */
function* matchesOf(pattern: string, text: string, most = -1): Generator<Matcher> {
  const expression = compile(pattern);
  const matcher = expression.matcher(text);
  payForSearch(expression, text.length);
  // With a repetition before its end, each search may read all the rest of the text, however short its match.
  const readsAhead = /[*+{]/.test(pattern.slice(0, -1));
  for (let [from, lastEnd, count] = [0, -1, 0]; count !== most && from <= text.length && matcher.find(from); ) {
    spend(10 + (readsAhead ? (text.length - from) / 8 : 0));
    const [start, end] = [matcher.start(), matcher.end()];
    if (end > start || start !== lastEnd) {
      count++;
      yield matcher;
    }
    lastEnd = end;
    from = end > start ? end : end + ((text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
  }
}

const findAll = (pattern: string, text: string, most: number): string[] =>
  Array.from(matchesOf(pattern, text, most), (matcher) => matcher.group() ?? "");

function replace(pattern: string, text: string, replacement: (matcher: Matcher) => string): string {
  const parts: string[] = [];
  let end = 0;
  for (const matcher of matchesOf(pattern, text)) {
    parts.push(text.slice(end, matcher.start()), replacement(matcher));
    end = matcher.end();
  }
  return join([...parts, text.slice(end)], "");
}

/** `$1x` is the group "1x", and a group that does not exist is empty. */
const expand = (replacement: string, matcher: Matcher): string =>
  replaceEach(replacement, /\$(?:\$|[\p{L}\p{Nd}_]+|\{[\p{L}\p{Nd}_]+\})/gu, (reference) => {
    if (reference === "$$") return "$";
    const name = reference.replace(/[${}]/g, "");
    const named = Object.hasOwn(matcher.namedGroups, name) ? matcher.namedGroups[name] : undefined;
    const group = /^(0|[1-9]\d*)$/.test(name) ? Number(name) : named;
    const text = group === undefined || group > matcher.groupCount() ? "" : (matcher.group(group) ?? "");
    allocate(text.length);
    return text;
  });

function splitAt(pattern: string, text: string, most: number): string[] {
  compile(pattern);
  if (most === 0) return nilIfEmpty([]);
  if (pattern !== "" && text === "") return [""];
  const parts: string[] = [];
  let [start, end] = [0, 0];
  for (const matcher of matchesOf(pattern, text, most)) {
    if (most > 0 && parts.length >= most - 1) break;
    end = matcher.start();
    if (matcher.end() !== 0) parts.push(text.slice(start, end));
    start = matcher.end();
  }
  return end === text.length ? parts : [...parts, text.slice(start)];
}

export const PATTERNS: Functions = {
  regexMatch: fn("string string", (pattern, text) => {
    const expression = tryCompile(pattern);
    return expression !== undefined && matches(expression, text);
  }),
  mustRegexMatch: fn("string string", (pattern, text) => matches(compile(pattern), text)),
  ...withMust({
    regexFind: fn("string string", (pattern, text) => findAll(pattern, text, 1)[0] ?? ""),
    regexFindAll: fn("string string int", (pattern, text, most) =>
      stringList(nilIfEmpty(findAll(pattern, text, most))),
    ),
    regexReplaceAll: fn("string string string", (pattern, text, replacement) =>
      replace(pattern, text, (matcher) => expand(replacement, matcher)),
    ),
    regexReplaceAllLiteral: fn("string string string", (pattern, text, replacement) =>
      replace(pattern, text, () => replacement),
    ),
    regexSplit: fn("string string int", (pattern, text, most) => stringList(splitAt(pattern, text, most))),
  }),
  regexQuoteMeta: fn("string", (text) => replaceEach(text, /[\\.+*?()|[\]{}^$]/g, (sign) => `\\${sign}`)),
};
