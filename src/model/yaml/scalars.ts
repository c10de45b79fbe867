import { Buffer } from "node:buffer";
import { FAILSAFE_SCHEMA, type Schema, Type } from "js-yaml";

const TAG = "tag:yaml.org,2002:";
const spellings = (...words: string[]): Set<string> =>
  new Set(words.flatMap((word) => [word, word.toUpperCase(), word.charAt(0).toUpperCase() + word.slice(1)]));
const NULL = spellings("", "~", "null");
const TRUE = spellings("y", "yes", "on", "true");
const FALSE = spellings("n", "no", "off", "false");

const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|0[0-7]*|[1-9]\d*)$/i;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:e[-+]?\d+)?$/i;
const NOT_FINITE = /^(?:[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/;

/** A number in Go's notation: `0644` is octal, `1_000` is a thousand, and `089` is a float. */
function numberOf(text: string): number | bigint | undefined {
  if (!/^[-+.\d]/.test(text)) return undefined;
  if (NOT_FINITE.test(text)) return Number.NaN;
  const plain = text.startsWith(".") ? text : text.replaceAll("_", "");
  const [, sign, digits] = INTEGER.exec(plain) ?? [];
  if (digits !== undefined && digits.length <= 66) {
    const size = BigInt(/^0\d/.test(digits) ? `0o${digits}` : digits);
    const value = sign === "-" ? -size : size;
    if (size <= Number.MAX_SAFE_INTEGER) return Number(value);
    if (value >= -(2n ** 63n) && value < 2n ** 64n) return value;
  }
  return FLOAT.test(plain) && Number.isFinite(Number(plain)) ? Number(plain) : undefined;
}

/** A value on the line below its tag has been read already, and may be a number or a boolean by now. */
type Scalar = string | number | bigint | boolean | null;

const numberType = (name: string): Type =>
  new Type(TAG + name, {
    kind: "scalar",
    resolve: (text: Scalar) => numberOf(String(text)) !== undefined,
    construct: (text: Scalar) => numberOf(String(text)),
    predicate: (value: unknown) => typeof value === "number" || typeof value === "bigint",
    represent: String,
  });

const nullType = new Type(`${TAG}null`, {
  kind: "scalar",
  resolve: (text: string | null) => text === null || NULL.has(text),
  construct: () => null,
  predicate: (value: unknown) => value === null,
  represent: String,
});

const booleanType = new Type(`${TAG}bool`, {
  kind: "scalar",
  resolve: (text: Scalar) => TRUE.has(String(text)) || FALSE.has(String(text)),
  construct: (text: Scalar) => TRUE.has(String(text)),
  predicate: (value: unknown) => typeof value === "boolean",
  represent: String,
});

// Each `<<` becomes a key of its own, so that it can be merged where it stands. Random, so that no input can forge it.
const MERGE_MARK = `<<${Math.random().toString(36).slice(2)}:`;
let merges = 0;
export const isMergeMark = (text: string): boolean => text.startsWith(MERGE_MARK);

const mergeType = new Type("!merge-mark", {
  kind: "scalar",
  resolve: (text: string) => text === "<<",
  construct: () => MERGE_MARK + merges++,
});

const binaryType = new Type(`${TAG}binary`, {
  kind: "scalar",
  resolve: (text: Scalar) => text === null || (typeof text === "string" && /^[\s\da-z+/=]*$/i.test(text)),
  construct: (text: string | null) => Buffer.from(text ?? "", "base64").toString(),
});

const otherTags = ["!", "tag:"].flatMap((prefix) =>
  (["scalar", "sequence", "mapping"] as const).map(
    (kind) => new Type(prefix, { kind, multi: true, construct: (value: unknown) => value ?? "" }),
  ),
);

const plainBooleanType = new Type(`${TAG}bool`, {
  kind: "scalar",
  resolve: (text: Scalar) => spellings("true", "false").has(String(text)),
  construct: (text: Scalar) => TRUE.has(String(text)),
});

const TIME = /^(\d{4})-(\d\d?)-(\d\d?)(?:([Tt ])(\d\d?):(\d\d?):(\d\d?)(\.\d+)?(Z|[-+]\d\d:\d\d)?)?$/;

/** A date or a time as Go writes it to JSON. Go wants a zone after `T`, and none after a space. */
function timeOf(text: string): string | undefined {
  const [, year, month, day, separator = " ", hour, minute, second, fraction = "", zone] = TIME.exec(text) ?? [];
  if (!year || (separator === " ") !== (zone === undefined)) return undefined;
  const padded = (...parts: (string | undefined)[]): string[] => parts.map((part = "") => part.padStart(2, "0"));
  const time = `${padded(year, month, day).join("-")}T${padded(hour, minute, second).join(":")}`;
  if (!new Date(`${time}Z`).toJSON()?.startsWith(time)) return undefined;
  return time + fraction.replace(/\.?0*$/, "") + (zone ?? "Z").replace(/^[-+]00:00$/, "Z");
}

const timeType = new Type(`${TAG}timestamp`, {
  kind: "scalar",
  resolve: (text: Scalar) => timeOf(String(text)) !== undefined,
  construct: (text: Scalar) => timeOf(String(text)),
});

const schemaWith = (...types: Type[]): Schema =>
  FAILSAFE_SCHEMA.extend({
    implicit: [nullType, ...types, numberType("int"), mergeType],
    explicit: [numberType("float"), binaryType, ...otherTags],
  });

/** The dialect of YAML 1.1 that kubectl reads. */
export const KUBECTL_SCHEMA = schemaWith(booleanType);

/** How Kustomize reads a plugin's configuration: `yes` is a word, and a date is a time. */
export const KUSTOMIZE_SCHEMA = schemaWith(plainBooleanType, timeType);
