// Go's strings are bytes. Here a byte that is no UTF-8 is kept as a lone surrogate, so that `b64dec | b64enc` and a
// `trunc` in the middle of a character lose nothing on the way.
import { Buffer, isUtf8 } from "node:buffer";
import { needRoom, scan, spend } from "../budget.ts";

const STRAY_BYTE = /([\udc80-\udcff])/u;
const STRAY_BASE = 0xdc00;

export const isAscii = (text: string): boolean => !/[\u0080-\uffff]/.test(text);

export function toBytes(text: string): Buffer {
  if (!STRAY_BYTE.test(text)) return Buffer.from(text);
  spend(text.length);
  const parts = text.split(STRAY_BYTE);
  return Buffer.concat(
    parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - STRAY_BASE) : Buffer.from(part))),
  );
}

export function fromBytes(bytes: Uint8Array): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  if (isUtf8(buffer)) return buffer.toString();
  spend(buffer.length);
  let text = "";
  for (let at = 0; at < buffer.length; ) {
    const first = buffer[at] ?? 0;
    const piece = buffer.subarray(at, at + (first < 0xc0 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4));
    const sound = isUtf8(piece);
    text += sound ? piece.toString() : String.fromCharCode(STRAY_BASE + first);
    at += sound ? piece.length : 1;
  }
  return text;
}

/** The text with one character for each of its bytes, and the way back. */
export const asBytes = (text: string): string => (isAscii(text) ? text : toBytes(text).toString("latin1"));
export const asText = (bytes: string): string => (isAscii(bytes) ? bytes : fromBytes(Buffer.from(bytes, "latin1")));

/** The byte that a character stands for, if it is a stray one. */
export const strayByte = (character: string): number | undefined =>
  STRAY_BYTE.test(character) ? character.charCodeAt(0) - STRAY_BASE : undefined;

/** Text that can leave the evaluator: stray bytes join up, or become U+FFFD as in Go's JSON. */
export const wellFormed = (text: string): string =>
  STRAY_BYTE.test(text) ? fromBytes(toBytes(text)).replace(/[\udc80-\udcff]/gu, "\ufffd") : text;

export function characters(text: string): string[] {
  spend(text.length / 4);
  return Array.from(text);
}

/** By bytes, as in Go. */
export function compareText(a: string, b: string): number {
  scan(a.length + b.length);
  const [left, right] = [asBytes(a), asBytes(b)];
  return left < right ? -1 : left > right ? 1 : 0;
}

/** Go changes case a character at a time, so "ß" stays. */
function changeCase(text: string, change: (text: string) => string): string {
  if (isAscii(text)) return change(text);
  const changed = characters(text).map((character) => {
    const result = change(character);
    return result.length === character.length ? result : result === "i\u0307" ? "i" : character;
  });
  return changed.join("");
}

export const upper = (text: string): string => changeCase(text, (part) => part.toUpperCase());
export const lower = (text: string): string => changeCase(text, (part) => part.toLowerCase());

export const isSpace = (character: string): boolean => /\p{White_Space}/u.test(character);

function trimWhere(text: string, drop: (character: string) => boolean): string {
  const all = /[\ud800-\udfff]/.test(text) ? characters(text) : text;
  let [start, end] = [0, all.length];
  while (start < end && drop(all[start] ?? "")) start++;
  while (start < end && drop(all[end - 1] ?? "")) end--;
  spend((start + all.length - end) / 4);
  return typeof all === "string" ? all.slice(start, end) : all.slice(start, end).join("");
}

export const trimSpace = (text: string): string => trimWhere(text, isSpace);

export function trimSet(text: string, set: string): string {
  const dropped = new Set(characters(set));
  return trimWhere(text, (character) => dropped.has(character));
}

export function repeat(text: string, count: number): string {
  needRoom(text.length * count);
  return text === "" ? "" : text.repeat(count);
}

export function join(parts: readonly string[], separator: string): string {
  const length = parts.reduce((sum, part) => sum + part.length + separator.length, 0);
  needRoom(length);
  scan(length + parts.length);
  return parts.join(separator);
}

/** Go's `strings.SplitN`: at most `most` parts, or all if it is negative. */
export function split(text: string, separator: string, most = -1): string[] {
  if (most === 0) return [];
  const parts = separator === "" ? characters(text) : text.split(separator);
  spend(parts.length / 4);
  if (most < 0 || parts.length <= most) return parts;
  return [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

export const replaceAll = (text: string, old: string, replacement: string): string =>
  join(old === "" ? ["", ...characters(text), ""] : split(text, old), replacement);

/** Replaces what a global pattern finds, and pays for each find. */
export const replaceEach = (text: string, pattern: RegExp, replacement: (found: string) => string): string => {
  let [result, end] = ["", 0];
  for (const found of text.matchAll(pattern)) {
    spend();
    result += text.slice(end, found.index) + replacement(found[0]);
    end = found.index + found[0].length;
  }
  return result + text.slice(end);
};

export const hex = (code: number, width: number): string => code.toString(16).padStart(width, "0");

const ESCAPED = "\x07\b\f\n\r\t\v\\\"'";
const ESCAPE_LETTERS = "abfnrtv\\\"'";
export const UNPRINTABLE = /[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/u;

/** Go's `strconv.Quote`. */
export function quote(text: string, mark = '"', asciiOnly = false): string {
  const body = replaceEach(text, /[^ !#-&(-[\]-~]/gu, (character) => {
    if ((character === '"' || character === "'") && character !== mark) return character;
    if (ESCAPED.includes(character)) return `\\${ESCAPE_LETTERS[ESCAPED.indexOf(character)]}`;
    if (!asciiOnly && !UNPRINTABLE.test(character)) return character;
    const code = character.codePointAt(0) ?? 0;
    if (code < 0x80 || strayByte(character)) return `\\x${hex(code & 0xff, 2)}`;
    return code < 0x10000 ? `\\u${hex(code, 4)}` : `\\U${hex(code, 8)}`;
  });
  return mark + body + mark;
}

/** The inside of a quoted Go string; nothing if it has an escape that Go lacks. */
export function unquote(body: string, mark: string): string | undefined {
  let sound = true;
  const text = body.replace(/\\(x[\da-fA-F]{2}|[0-3][0-7]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gs, (_, name: string) => {
    if (name.length === 1) {
      sound &&= name === mark || "abfnrtv\\".includes(name);
      return ESCAPED[ESCAPE_LETTERS.indexOf(name)] ?? "";
    }
    const code = /^\d/.test(name) ? Number.parseInt(name, 8) : Number.parseInt(name.slice(1), 16);
    if (name.length === 3) return String.fromCharCode(code < 0x80 ? code : STRAY_BASE + code);
    sound &&= code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
    return sound ? String.fromCodePoint(code) : "";
  });
  return sound ? fromBytes(toBytes(text)) : undefined;
}

export const percentEscape = (text: string, unsafe: RegExp): string =>
  replaceEach(asBytes(text), unsafe, (byte) => `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`);

/** Go's `url.QueryEscape`. */
export const queryEscape = (text: string): string => percentEscape(text, /[^\w.~ -]/g).replaceAll(" ", "+");
