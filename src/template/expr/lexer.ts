import { TemplateError } from "../errors.ts";
import { matchAt, quotedAt } from "../syntax/lexer.ts";
import { parseFloat64, parseInt64 } from "../values/floats.ts";
import { unquote } from "../values/text.ts";
import type { Value } from "../values/values.ts";

export interface Token {
  readonly kind: "literal" | "word" | "sign" | "end";
  readonly text: string;
  readonly at: number;
  readonly value?: Value;
}

const SKIPPED = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const NUMBER = /0[xob]\w+|(?:\d[\d_]*(?:\.(?!\.)[\d_]*)?|\.\d[\d_]*)(?:e[-+]?\d+)?/iy;
const WORD = /[\p{L}_$][\p{L}\p{Nd}_$]*|#\w*/uy;
const SIGN = /\?\.|\?\?|\.\.|\*\*|[=!<>]=|&&|\|\||[-+*/%^<>!?:;,.|=()[\]{}]/y;

function tokenAt(source: string, at: number): Token {
  const refuse = (reason: string): never => {
    throw new TemplateError(source, at, reason);
  };
  const first = source.charAt(at);
  if (first === "`") {
    const text = matchAt(/`[^`]*`/y, source, at) ?? refuse("this quote is never closed.");
    return { kind: "literal", text, at, value: text.slice(1, -1) };
  }
  if (first === '"' || first === "'") {
    const text = quotedAt(source, at);
    const value =
      unquote(text.slice(1, -1), first) ?? refuse("this string has an unknown escape. Write a backslash as \\\\.");
    return { kind: "literal", text, at, value };
  }
  const number = matchAt(NUMBER, source, at);
  if (number) {
    const bare = number.replaceAll("_", "");
    const value = /^0[xob]|^\d+$/i.test(bare) ? parseInt64(bare.replace(/^0+(?=\d)/, "")) : parseFloat64(bare);
    return { kind: "literal", text: number, at, value: value ?? refuse(`"${number}" is not a number of 64 bits.`) };
  }
  const word = matchAt(WORD, source, at);
  if (word) return { kind: "word", text: word, at };
  if (source.startsWith("/*", at)) refuse("this comment is never closed.");
  return { kind: "sign", text: matchAt(SIGN, source, at) ?? refuse(`unexpected "${first}".`), at };
}

export function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  for (let at = 0; at < source.length; ) {
    const skipped = matchAt(SKIPPED, source, at);
    if (!skipped) tokens.push(tokenAt(source, at));
    at += (skipped ?? tokens.at(-1)?.text ?? "").length;
  }
  return tokens;
}
