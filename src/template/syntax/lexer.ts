import { TemplateError } from "../errors.ts";

type Kind =
  "text" | "open" | "close" | "end" | "string" | "character" | "number" | "field" | "variable" | "word" | "sign";

export interface Token {
  readonly kind: Kind;
  readonly text: string;
  readonly at: number;
  /** Whether space stands before it. */
  readonly spaced: boolean;
}

const NAME = String.raw`[\p{L}\p{Nd}_]`;
const RULES: readonly (readonly [Kind, RegExp])[] = [
  ["string", /`[^`]*`/y],
  ["number", /(?:[-+]|\.?\d)(?:[eEpP][-+]|[\w.])*/y],
  ["field", new RegExp(String.raw`\.${NAME}*`, "uy")],
  ["variable", new RegExp(String.raw`\$${NAME}*`, "uy")],
  ["word", new RegExp(`${NAME}+`, "uy")],
  ["sign", /:=|[=|(),]/y],
];

const isBlank = (character = ""): boolean => character !== "" && " \t\r\n".includes(character);

export function matchAt(pattern: RegExp, source: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(source)?.[0];
}

/** The string that starts with the quote at `start`, quotes included. */
export function quotedAt(source: string, start: number): string {
  for (let at = start + 1; at < source.length && source[at] !== "\n"; at++) {
    if (source[at] === source[start]) return source.slice(start, at + 1);
    if (source[at] === "\\") at++;
  }
  throw new TemplateError(source, start, "this quote is never closed.");
}

function tokenAt(source: string, at: number): readonly [Kind, string] {
  const first = String.fromCodePoint(source.codePointAt(at) ?? 0);
  if (first === '"' || first === "'") return [first === '"' ? "string" : "character", quotedAt(source, at)];
  for (const [kind, pattern] of RULES) {
    const text = matchAt(pattern, source, at);
    if (text === undefined) continue;
    const after = source[at + text.length] ?? " ";
    if (!["field", "variable", "word"].includes(kind) || /[ \t\r\n.,|:()}]/.test(after)) return [kind, text];
    const fix =
      kind === "field" && /[-/[]/.test(after) ? ' Read such a key, or an item, with index: index . "a-b".' : "";
    throw new TemplateError(source, at + text.length, `a name cannot hold "${after}".${fix}`);
  }
  throw new TemplateError(source, at, first === "`" ? "this quote is never closed." : `unexpected "${first}".`);
}

/** The offset after the `}}` at `at`, and after the space that it trims. Nothing if there is no `}}`. */
function afterClose(source: string, at: number): number | undefined {
  if (source.startsWith("}}", at)) return at + 2;
  if (!isBlank(source[at]) || !source.startsWith("-}}", at + 1)) return undefined;
  let end = at + 4;
  while (isBlank(source[end])) end++;
  return end;
}

function skipComment(source: string, start: number): number {
  const end = source.indexOf("*/", start + 2);
  const after = end < 0 ? undefined : afterClose(source, end + 2);
  if (after === undefined) throw new TemplateError(source, start, 'a comment must end with "*/}}".');
  return after;
}

function readAction(source: string, open: number, start: number, tokens: Token[]): number {
  tokens.push({ kind: "open", text: "{{", at: open, spaced: false });
  for (let at = start; at < source.length; ) {
    const after = afterClose(source, at);
    if (after !== undefined) {
      tokens.push({ kind: "close", text: "}}", at, spaced: false });
      return after;
    }
    if (isBlank(source[at])) at++;
    else {
      const [kind, text] = tokenAt(source, at);
      tokens.push({ kind, text, at, spaced: isBlank(source[at - 1]) });
      at += text.length;
    }
  }
  throw new TemplateError(source, open, 'this "{{" is never closed with "}}".');
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; ) {
    const open = source.indexOf("{{", at);
    const trims = open >= 0 && source[open + 2] === "-" && isBlank(source[open + 3]);
    let end = open < 0 ? source.length : open;
    if (trims) while (end > at && isBlank(source[end - 1])) end--;
    if (end > at) tokens.push({ kind: "text", text: source.slice(at, end), at, spaced: false });
    if (open < 0) break;
    const start = open + (trims ? 4 : 2);
    at = source.startsWith("/*", start) ? skipComment(source, start) : readAction(source, open, start, tokens);
  }
  return tokens;
}
