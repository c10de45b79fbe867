// Argo CD's YAML functions. The text that `toYaml` gives becomes a field of an Application, so it must be the very
// text that Go's yaml.v2 writes, or taking over a set would change its Applications.
import { parseYamlDocuments, TercetError } from "../../model/index.ts";
import { allocate, currentLimits, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { formatFloat, parseFloat64, parseInt64 } from "../values/floats.ts";
import { defineFunction as fn, type Functions } from "../values/functions.ts";
import { asBytes, characters, hex, replaceEach } from "../values/text.ts";
import { type Dict, describe, isDict, type Value, withFloats } from "../values/values.ts";
import { toJson } from "./encodings.ts";

const WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const RESERVED =
  /^(|~|null|Null|NULL|[yYnN]|yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF|\.(nan|NaN|NAN)|[-+]?\.(inf|Inf|INF))$/;
const TIME =
  /^\d{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12]\d|3[01])([Tt]\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[-+]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(\.\d+)?)?$/;
const BASE_60 = /^[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?$/;
const UNPRINTABLE = /[^\n -~\u00a0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const BREAK = /[\n\r\u0085\u2028\u2029]/;
const NOT_PLAIN = /^([ #,[\]{}&*!|>'"%@`]|[-?]( |$)|---|\.\.\.)|:( |$)| #| $/;
const ESCAPES = new Map(
  [
    "\x000",
    "\x07a",
    "\bb",
    "\tt",
    "\nn",
    "\vv",
    "\ff",
    "\rr",
    "\x1be",
    '""',
    "\\\\",
    "\x85N",
    "\u2028L",
    "\u2029P",
  ].map((pair) => [pair.charAt(0), pair.charAt(1)]),
);

function readsAsOther(text: string): boolean {
  if (RESERVED.test(text) || TIME.test(text) || BASE_60.test(text)) return true;
  if (!/^[-+.\d]/.test(text)) return false;
  const bare = text.startsWith(".") ? text : text.replaceAll("_", "");
  return parseInt64(bare) !== undefined || (!/[a-df-z]/i.test(bare) && parseFloat64(bare) !== undefined);
}

function escapeCharacter(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  const [letter, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${ESCAPES.get(character) ?? letter + hex(code, width).toUpperCase()}`;
}

/** Breaks a line at the first single space past the width. */
function fold(text: string, column: number, margin: string, doubleQuoted: boolean): string {
  if (column + text.length <= WIDTH) return text;
  const all = characters(text);
  const quoted = doubleQuoted || text.startsWith("'");
  let at = column;
  const parts = all.map((character, index) => {
    const inside = !quoted || (index > 1 && index < all.length - 2);
    const lone = character === " " && all[index - 1] !== " " && (doubleQuoted || all[index + 1] !== " ");
    if (at++ <= WIDTH || !lone || !inside) return character;
    const guard = all[index + 1] === " " ? "\\" : "";
    at = margin.length + guard.length;
    allocate(at);
    return `\n${margin}${guard}`;
  });
  return parts.join("");
}

function literal(text: string, margin: string): string {
  const chomping = !text.endsWith("\n") ? "-" : text === "\n" || text.endsWith("\n\n") ? "+" : "";
  const body = replaceEach(text, /[^\n]+/g, (line) => {
    allocate(margin.length);
    return margin + line;
  });
  return `|${/^[ \n]/.test(text) ? "2" : ""}${chomping}\n${body.replace(/\n$/, "")}`;
}

function writeString(text: string, column: number, margin: string): string {
  spend(5 + text.length / 8);
  const special = UNPRINTABLE.test(text) || /[\u2028\u2029]/.test(text);
  const lines = text.includes("\n");
  if (lines && !special && !/ (\n|$)/.test(text)) return literal(text, margin);
  if (lines || special || readsAsOther(text)) {
    const escaped = replaceEach(
      text,
      new RegExp(`["\\\\\\n\\u2028\\u2029]|${UNPRINTABLE.source}`, "gu"),
      escapeCharacter,
    );
    return fold(`"${escaped}"`, column, margin, true);
  }
  return fold(NOT_PLAIN.test(text) ? `'${text.replaceAll("'", "''")}'` : text, column, margin, false);
}

/** Letters come after other characters, and a run of digits counts as its number. */
function compareKeys(a: string, b: string): number {
  spend(1 + Math.min(a.length, b.length) / 8);
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  if (at === a.length || at === b.length) return a.length - b.length;
  const [x, y] = [a.charAt(at), b.charAt(at)];
  const [xIsLetter, yIsLetter] = [/\p{L}/u.test(x), /\p{L}/u.test(y)];
  if (xIsLetter !== yIsLetter) return xIsLetter ? 1 : -1;
  const lead = (x === "0" || y === "0") && /[1-9]0*$/.test(a.slice(Math.max(0, at - 20), at)) ? "1" : "0";
  const [left = "", right = ""] = [a, b].map((key) => /^\d*/.exec(key.slice(at))?.[0]);
  return Number(lead + left) - Number(lead + right) || left.length - right.length || (x < y ? -1 : 1);
}

const isFilled = (value: Value): value is Dict | Value[] =>
  typeof value === "object" && value !== null && Object.keys(value).length > 0;

/** JSON on its way through a YAML reader: a whole number becomes an integer. */
function writeNumber(value: number): string {
  const isInteger = Number.isInteger(value) && value >= -(2 ** 63) && value < 2 ** 64;
  return isInteger ? String(value) : formatFloat(value);
}

function writeEntry(key: string, value: Value, margin: string): string {
  const inner = `${margin}  `;
  if (BREAK.test(key) || asBytes(key).length > LONGEST_SIMPLE_KEY)
    return `? ${writeString(key, inner.length, inner)}\n${margin}: ${write(value, inner.length, inner)}`;
  const head = `${writeString(key, Number.NEGATIVE_INFINITY, inner)}:`;
  if (!isFilled(value)) return `${head} ${write(value, margin.length + characters(head).length + 1, inner)}`;
  const below = Array.isArray(value) ? margin : inner;
  return `${head}\n${below}${write(value, below.length, below)}`;
}

/** The value from where the line has got to. Its further lines start with the margin. */
function write(value: Value, column: number, margin: string): string {
  spend(2);
  allocate(margin.length);
  if (typeof value === "string") return writeString(value, column, margin || "  ");
  if (typeof value === "number") return writeNumber(value);
  if (!isFilled(value)) return JSON.stringify(value);
  const inner = `${margin}  `;
  const parts = Array.isArray(value)
    ? value.map((item) => `- ${write(item, inner.length, inner)}`)
    : Object.keys(value)
        .sort(compareKeys)
        .map((key) => writeEntry(key, value[key], margin));
  return parts.join(`\n${margin}`);
}

function readYaml(text: string): Value {
  spend(50 + text.length);
  allocate(text.length * 4);
  const limits = currentLimits();
  try {
    return withFloats(
      parseYamlDocuments(text, "the text", { ...limits, documentNodes: Math.min(limits.documentNodes, 200_000) })[0]
        ?.value,
    );
  } catch (error) {
    // The parser's own words may quote the text, which may be a secret.
    if (error instanceof TercetError && "line" in error)
      fail(`the text is not YAML, or is too large, at its line ${String(error.line)}.`);
    throw error;
  }
}

export const YAML: Functions = {
  toYaml: fn("any", (value) => write(JSON.parse(toJson(value, { raw: true })) as Value, 0, "")),
  fromYaml: fn("string", (text) => {
    const value = readYaml(text) ?? {};
    return isDict(value) ? value : fail(`the YAML must be a map, and is ${describe(value)}.`);
  }),
  fromYamlArray: fn("string", (text) => {
    const value = readYaml(text) ?? [];
    return Array.isArray(value) ? value : fail(`the YAML must be a list, and is ${describe(value)}.`);
  }),
};
