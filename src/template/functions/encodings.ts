import { Buffer } from "node:buffer";
import { createHash } from "node:crypto";
import { jsonExcess, overLimit } from "../../model/index.ts";
import { allocate, currentLimits, deeper, scan, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { defineFunction as fn, type Functions, type GoFunction, Struct, withMust } from "../values/functions.ts";
import { fromBytes, hex, join, replaceEach, strayByte, toBytes } from "../values/text.ts";
import { copyValue, type Dict, GoValue, isDict, isNil, isNilList, sortedKeys, type Value } from "../values/values.ts";

interface JsonStyle {
  readonly indent?: boolean;
  /** Leaves `<`, `>` and `&` as they are. */
  readonly raw?: boolean;
}

function jsonString(text: string, { raw }: JsonStyle): string {
  scan(text.length);
  const special = raw ? /["\\\u2028\u2029\p{Cc}\p{Cs}]/gu : /["\\<>&\u2028\u2029\p{Cc}\p{Cs}]/gu;
  const body = replaceEach(text, special, (character) => {
    if (strayByte(character)) return "\\ufffd";
    return /[<>&\u2028\u2029]/.test(character)
      ? `\\u${hex(character.charCodeAt(0), 4)}`
      : JSON.stringify(character).slice(1, -1);
  });
  return `"${body}"`;
}

/** As Go's encoding/json writes it. */
export function toJson(value: Value, style: JsonStyle = {}, depth = 0): string {
  const next = deeper(depth);
  if (isNil(value) || (Array.isArray(value) && isNilList(value))) return "null";
  if (typeof value === "string") return jsonString(value, style);
  if (typeof value === "number" && !Number.isFinite(value)) fail("JSON has no such number.");
  if (typeof value !== "object") return Object.is(value, -0) ? "-0" : String(value);
  if (value instanceof Uint8Array) return jsonString(Buffer.from(value).toString("base64"), style);
  const members = (dict: Dict, keys: string[]): string[] =>
    keys.map((key) => `${jsonString(key, style)}:${style.indent ? " " : ""}${toJson(dict[key], style, next)}`);
  const enclose = ([open, close]: string, parts: string[]): string => {
    const margin = style.indent && parts.length > 0 ? `\n${"  ".repeat(depth)}` : "";
    const inner = margin && `${margin}  `;
    return `${open}${inner}${join(parts, `,${inner}`)}${margin}${close}`;
  };
  if (Array.isArray(value))
    return enclose(
      "[]",
      value.map((item) => toJson(item, style, next)),
    );
  if (!(value instanceof GoValue)) return enclose("{}", members(value, sortedKeys(value)));
  const plain = value.plain();
  return value instanceof Struct && isDict(plain)
    ? enclose("{}", members(plain, Object.keys(plain)))
    : toJson(plain, style, depth);
}

/** Nothing for text that is no JSON. */
function fromJson(text: string): Value {
  spend(text.length / 8);
  allocate(text.length * 4);
  const excess = jsonExcess(text, currentLimits());
  if (excess) throw overLimit("the JSON", currentLimits(), excess);
  let value: Value;
  try {
    value = JSON.parse(text) as Value;
  } catch {
    return undefined;
  }
  return copyValue(value);
}

export function tryDecodeBase64(text: string): string | undefined {
  const bare = text.replace(/[\r\n]/g, "");
  return bare.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(bare)
    ? fromBytes(Buffer.from(bare, "base64"))
    : undefined;
}

/** Where Go stops reading. Sprig gives its complaint as the result of `b64dec`. */
function base64Fault(text: string): number {
  const bare = text.replace(/[\r\n]/g, "");
  const body = /^[A-Za-z\d+/]*/.exec(bare)?.[0].length ?? 0;
  const padding = body % 4 < 2 ? "" : "=".repeat(4 - (body % 4));
  if (body === bare.length) return text.length - (body % 4);
  let at = body;
  if (padding && bare[body] === "=")
    at += bare.startsWith(padding, body) ? padding.length : Number(body + 1 === bare.length);
  // Go counts the line breaks too.
  spend(at);
  for (let seen = 0; seen <= at && seen < text.length; seen++) if (/[\r\n]/.test(text.charAt(seen))) at++;
  return at;
}

const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

function regroup(digits: Iterable<number>, from: number, to: number): number[] {
  const result: number[] = [];
  let [held, bits] = [0, 0];
  for (const digit of digits) {
    spend(0.5);
    held = ((held << from) | digit) & 0xffff;
    for (bits += from; bits >= to; bits -= to) result.push((held >> (bits - to)) & (2 ** to - 1));
  }
  return result;
}

function encodeBase32(text: string): string {
  const bytes = toBytes(text);
  const digits = regroup(Buffer.concat([bytes, Buffer.of(0)]), 8, 5).slice(0, Math.ceil((bytes.length * 8) / 5));
  return digits
    .map((digit) => BASE32[digit])
    .join("")
    .padEnd(Math.ceil(bytes.length / 5) * 8, "=");
}

function decodeBase32(text: string): string {
  const bare = text.replace(/[\r\n]/g, "");
  const [, body, padding = ""] = /^([A-Z2-7]*)(=*)$/.exec(bare) ?? [];
  if (body === undefined || bare.length % 8 !== 0 || ![0, 1, 3, 4, 6].includes(padding.length))
    fail("the text is not base32.");
  spend(body.length / 4);
  return fromBytes(
    Uint8Array.from(
      regroup(
        Array.from(body, (letter) => BASE32.indexOf(letter)),
        5,
        8,
      ),
    ),
  );
}

function adler32(text: string): string {
  spend(text.length / 8);
  let [a, b] = [1, 0];
  for (const byte of toBytes(text)) {
    a = (a + byte) % 65521;
    b = (b + a) % 65521;
  }
  return String(b * 65536 + a);
}

const hash = (algorithm: string): GoFunction =>
  fn("string", (text) => {
    spend(10);
    return createHash(algorithm).update(toBytes(text)).digest("hex");
  });

export const mustFromJson = fn("string", (text) => {
  const value = fromJson(text);
  return value === undefined ? fail("the text is not JSON.") : value;
});

export const b64enc = fn("string", (text) => toBytes(text).toString("base64"));

export const ENCODINGS: Functions = {
  ...withMust({
    toJson: fn("any", (value) => toJson(value)),
    toPrettyJson: fn("any", (value) => toJson(value, { indent: true })),
    toRawJson: fn("any", (value) => toJson(value, { raw: true })),
  }),
  fromJson: fn("string", fromJson),
  mustFromJson,
  b64enc,
  b64dec: fn("string", (text) => tryDecodeBase64(text) ?? `illegal base64 data at input byte ${base64Fault(text)}`),
  b32enc: fn("string", encodeBase32),
  b32dec: fn("string", decodeBase32),
  sha1sum: hash("sha1"),
  sha256sum: hash("sha256"),
  sha512sum: hash("sha512"),
  adler32sum: fn("string", adler32),
};
