// Go's fmt: %v, Sprint and Sprintf.
import { allocate, deeper, scan, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { formatFloat } from "./floats.ts";
import { characters, fromBytes, join, quote, toBytes } from "./text.ts";
import { GoValue, integerOf, isDict, isNil, itemsOf, sortedKeys, TypedInt, typeOf, type Value } from "./values.ts";

interface Directive {
  readonly verb: string;
  readonly flags: string;
  readonly width?: number;
  readonly precision?: number;
}

const PLAIN: Directive = { verb: "v", flags: "" };
const BASES: Readonly<Record<string, number>> = { v: 10, d: 10, b: 2, o: 8, O: 8, x: 16, X: 16 };
const PREFIXES: Readonly<Record<string, string>> = { b: "0b", o: "0", x: "0x", X: "0X" };
const WIDEST = 1e6;

const isGoSyntax = ({ verb, flags }: Directive): boolean => verb === "v" && flags.includes("#");
const fillsWithZeros = ({ flags }: Directive): boolean => flags.includes("0") && !flags.includes("-");

function pad(text: string, directive: Directive, fill = fillsWithZeros(directive) ? "0" : " "): string {
  if (!directive.width) return text;
  allocate(directive.width);
  const filling = fill.repeat(Math.max(0, directive.width - characters(text).length));
  return directive.flags.includes("-") ? text + filling : filling + text;
}

const signOf = (negative: boolean, { flags }: Directive): string =>
  negative ? "-" : flags.includes("+") ? "+" : flags.includes(" ") ? " " : "";

function formatInteger(value: bigint, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if (verb === "c" || verb === "q") {
    const sound = value >= 0n && value <= 0x10ffffn && (value < 0xd800n || value > 0xdfffn);
    const character = String.fromCodePoint(sound ? Number(value) : 0xfffd);
    return pad(verb === "c" ? character : quote(character, "'", flags.includes("+")), directive);
  }
  if (verb === "U") {
    if (flags.includes("#")) fail("%#U is not built in Tercet.");
    const code = BigInt.asUintN(64, value).toString(16).toUpperCase();
    return pad(`U+${code.padStart(Math.max(4, precision ?? 0), "0")}`, directive, " ");
  }
  const base = BASES[verb];
  if (!base) return undefined;
  if (precision === 0 && value === 0n) return pad("", directive, " ");
  const sign = signOf(value < 0n, directive);
  const least = precision ?? (fillsWithZeros(directive) ? width - sign.length : 0);
  const digits = (value < 0n ? -value : value).toString(base).padStart(least, "0");
  const marked = flags.includes("#") && !(verb === "o" && digits.startsWith("0"));
  const prefix = verb === "O" ? "0o" : marked ? (PREFIXES[verb] ?? "") : "";
  return pad(sign + prefix + (verb === "X" ? digits.toUpperCase() : digits), directive, " ");
}

function formatNumber(value: number, directive: Directive): string | undefined {
  const { verb, flags, width = 0, precision } = directive;
  if ("bxX".includes(verb) || (flags.includes("#") && verb !== "v"))
    fail(`%${flags}${verb} of a float is not built in Tercet.`);
  if (!"veEfFgG".includes(verb)) return undefined;
  const style = verb === "v" ? "g" : (verb.toLowerCase() as "e" | "f" | "g");
  if (precision !== undefined || style !== "g") spend(50);
  const text = formatFloat(value, style, precision ?? (style === "g" ? undefined : 6));
  const sign = signOf(text.startsWith("-"), directive);
  const digits = text.replace(/^[-+]/, "");
  if (!Number.isFinite(value)) return pad((sign || (value > 0 ? "+" : "")) + digits, directive, " ");
  const filled = fillsWithZeros(directive) ? digits.padStart(width - sign.length, "0") : digits;
  return pad(sign + ("EG".includes(verb) ? filled.toUpperCase() : filled), directive, " ");
}

function formatText(whole: string, directive: Directive): string | undefined {
  const { verb, flags, precision } = directive;
  scan(whole.length);
  if (verb === "x" || verb === "X") {
    spend(whole.length);
    const prefix = flags.includes("#") && whole && precision !== 0 ? "0x" : "";
    const pairs = toBytes(whole).subarray(0, precision).toString("hex").match(/../g) ?? [];
    const text = prefix + pairs.join(flags.includes(" ") ? ` ${prefix}` : "");
    return pad(verb === "X" ? text.toUpperCase() : text, directive);
  }
  const text = precision === undefined ? whole : characters(whole).slice(0, precision).join("");
  if (isGoSyntax(directive)) return pad(quote(text), directive);
  if (verb !== "q") return verb === "v" || verb === "s" ? pad(text, directive) : undefined;
  const raw = flags.includes("#") && !/[`\ufeff\p{Cs}]|(?![\t\u0080-\u009f])\p{Cc}/u.test(text);
  return pad(raw ? `\`${text}\`` : quote(text, '"', flags.includes("+")), directive);
}

function formatObject(value: GoValue, directive: Directive, depth: number): string | undefined {
  const text = "vsqxX".includes(directive.verb) ? value.text() : undefined;
  if (text !== undefined) return formatText(text, directive);
  if (value instanceof TypedInt) return formatInteger(value.value, directive);
  const plain = value.plain();
  if (!isDict(plain)) return undefined;
  const fields = Object.values(plain).map((field) => format(field, directive, depth));
  return `${value.kind === "ptr" ? "&" : ""}{${join(fields, " ")}}`;
}

function formatCollection(value: Value, directive: Directive, depth: number): string {
  const goSyntax = isGoSyntax(directive);
  const item = (part: Value): string => format(part, directive, depth);
  const parts = isDict(value)
    ? sortedKeys(value).map((key) => `${item(key)}:${item(value[key])}`)
    : (itemsOf(value) ?? []).map(item);
  if (goSyntax) return `${typeOf(value)}{${join(parts, ", ")}}`;
  return `${isDict(value) ? "map" : ""}[${join(parts, " ")}]`;
}

/** Nothing if the verb does not suit the value. */
function formatKnown(value: Value, directive: Directive, depth: number): string | undefined {
  const { verb } = directive;
  if (isNil(value)) {
    if (depth > 1) return isGoSyntax(directive) ? "interface {}(nil)" : "<nil>";
    return verb === "v" ? pad("<nil>", directive) : undefined;
  }
  if (typeof value === "string") return formatText(value, directive);
  if (typeof value === "bigint") return formatInteger(value, directive);
  if (typeof value === "number") return formatNumber(value, directive);
  if (typeof value === "boolean") return verb === "v" || verb === "t" ? pad(String(value), directive) : undefined;
  if (value instanceof GoValue) return formatObject(value, directive, depth);
  if (value instanceof Uint8Array && "sqxX".includes(verb)) return formatText(fromBytes(value), directive);
  return formatCollection(value, directive, depth);
}

function format(value: Value, directive: Directive, depth = 0): string {
  const text = formatKnown(value, directive, deeper(depth));
  if (text !== undefined) return text;
  return `%!${directive.verb}(${withType(value, { ...directive, verb: "v", flags: directive.flags.replaceAll("#", "") }, depth)})`;
}

const withType = (value: Value, directive = PLAIN, depth = 0): string =>
  isNil(value) ? "<nil>" : `${typeOf(value)}=${format(value, directive, depth)}`;

/** Go's `%v`. */
export const formatValue = (value: Value): string => (typeof value === "string" ? value : format(value, PLAIN));

/** The same, but bytes are text. */
export const toText = (value: Value): string => (value instanceof Uint8Array ? fromBytes(value) : formatValue(value));

/** Go's `Sprint`: a space stands between two values unless one is a string. */
export function sprint(values: readonly Value[]): string {
  const spaced = (at: number): boolean =>
    at > 0 && typeof values[at] !== "string" && typeof values[at - 1] !== "string";
  return join(
    values.map((value, at) => (spaced(at) ? " " : "") + formatValue(value)),
    "",
  );
}

const DIRECTIVE = /%([-+# 0]*)(?:(\[\d+\])?(\*|\d+))?(?:(\.)(\[\d+\](?=\*))?(\*|\d*))?(\[\d+\])?(.?)/gsu;

export function sprintf(layout: string, values: readonly Value[]): string {
  const parts: string[] = [];
  let [next, end, reordered] = [0, 0, false];
  for (const found of layout.matchAll(DIRECTIVE)) {
    spend(4);
    const [whole, flags = "", widthIndex, widthText, dot, precisionIndex, precisionText, index, verb] = found;
    parts.push(layout.slice(end, found.index));
    end = found.index + whole.length;
    let badIndex = false;
    const jump = (text: string | undefined): void => {
      if (text === undefined) return;
      const position = Number(text.slice(1, -1));
      reordered = true;
      if (position >= 1 && position <= values.length) next = position - 1;
      else badIndex = true;
    };
    const amount = (text: string | undefined, complaint: string): number | undefined => {
      if (text === undefined) return undefined;
      const size = text === "*" ? Number(next < values.length ? integerOf(values[next++]) : undefined) : Number(text);
      if (Math.abs(size) <= WIDEST) return size;
      parts.push(complaint);
      return undefined;
    };
    jump(widthIndex);
    const width = amount(widthText, "%!(BADWIDTH)") ?? 0;
    jump(precisionIndex);
    const precision = dot ? amount(precisionText, "%!(BADPREC)") : undefined;
    jump(index);
    if (precision !== undefined && precision < 0) parts.push("%!(BADPREC)");
    if (!verb) parts.push("%!(NOVERB)");
    else if (verb === "%") parts.push("%");
    else if (badIndex) parts.push(`%!${verb}(BADINDEX)`);
    else if (next >= values.length) parts.push(`%!${verb}(MISSING)`);
    else {
      const value = values[next++];
      const directive = {
        verb: verb === "T" ? "s" : verb,
        flags: (verb === "v" ? flags.replaceAll("+", "") : flags) + (width < 0 ? "-" : ""),
        width: Math.abs(width),
        precision: precision !== undefined && precision < 0 ? undefined : precision,
      };
      allocate(directive.precision ?? 0);
      parts.push(format(verb === "T" ? typeOf(value) : value, directive));
    }
  }
  parts.push(layout.slice(end));
  const extra = reordered ? [] : values.slice(next).map((value) => withType(value));
  if (extra.length > 0) parts.push(`%!(EXTRA ${join(extra, ", ")})`);
  return join(parts, "");
}
