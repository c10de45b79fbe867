import { isUtf8 } from "node:buffer";
import { hashJson, type Json } from "../../model/index.ts";

/** Where a random string lies in a text. */
export type Span = readonly [start: number, length: number];

/** A made-up line that has no span, such as one with a hash, and the fingerprint of what Git put into it. */
export type Line = readonly [index: number, fingerprint: string];

/** A made-up value as text, beneath the base64 that may wrap it. */
export interface Text {
  readonly layers: number;
  readonly text: string;
  readonly spans: readonly Span[];
  readonly lines: readonly Line[];
  /** All that lies around the spans is Git's. */
  readonly exact: boolean;
}

const MOST_LAYERS = 2;
/** A stand-in has these in place of a random string's characters. */
const BLANKS = /_+|~+/g;

export const encoded = (text: string, layers: number): string =>
  layers === 0 ? text : encoded(btoa(text), layers - 1);

/** One character a byte. Nothing if the value is not wrapped so often. */
export function decoded(value: Json | undefined, layers: number): string | undefined {
  if (typeof value !== "string") return undefined;
  if (layers === 0) return value;
  const text = Buffer.from(value, "base64").toString("latin1");
  return btoa(text) === value ? decoded(text, layers - 1) : undefined;
}

/** The value and each text that it wraps. */
const layersOf = (value: Json | undefined): string[] =>
  Array.from({ length: MOST_LAYERS + 1 }, (_, layers) => decoded(value, layers) ?? []).flat();

/** Changes with whatever Git puts into a value, but for the length of a random string: that renews no password. */
export const fingerprintOf = (standIn: Json | undefined): string =>
  hashJson([layersOf(standIn).at(-1)?.replace(BLANKS, "_") ?? standIn]).slice(0, 10);

function spansOf(text: string, standIn: string): Span[] {
  const [lines, blanked] = [text.split("\n"), standIn.split("\n")];
  if (lines.length !== blanked.length) return [];
  let offset = 0;
  return lines.flatMap((line, index) => {
    const [start, other] = [offset, blanked[index] ?? ""];
    offset += line.length + 1;
    if (line.length !== other.length) return [];
    return [...other.matchAll(BLANKS)].flatMap(({ index: at, 0: run }): Span[] => {
      const real = line.slice(at, at + run.length);
      if (real === run) return [];
      if (run.startsWith("~") || run === other) return [[start + at, run.length]];
      // Underscores of Git's own may lie next to it.
      const [, before = "", random = ""] = /^(_*)(.*[^_])/s.exec(real) ?? [];
      return [[start + at + before.length, random.length]];
    });
  });
}

function linesOf(text: string, standIn: string): Line[] {
  const [lines, fixed] = [text.split("\n"), standIn.split("\n")];
  if (lines.length === 1 || lines.length !== fixed.length) return [];
  return fixed.flatMap((other, index): Line[] => {
    const line = lines[index] ?? "";
    return line === other || spansOf(line, other).length > 0 ? [] : [[index, fingerprintOf(other)]];
  });
}

/** The text with other lines at these indexes, which hold no span. */
export function withLines(text: Text, others: ReadonlyMap<number, string>): Text {
  const lines = text.text.split("\n");
  const growth = lines.map((line, index) => (others.get(index) ?? line).length - line.length);
  const moved = ([start, length]: Span): Span => {
    const above = growth.slice(0, text.text.slice(0, start).split("\n").length - 1);
    return [above.reduce((sum, each) => sum + each, start), length];
  };
  return {
    ...text,
    text: lines.map((line, index) => others.get(index) ?? line).join("\n"),
    spans: text.spans.map(moved),
  };
}

export const partsAt = (text: string, spans: readonly Span[]): string[] =>
  spans.map(([start, length]) => text.slice(start, start + length));

/** What lies before, between and after the spans. */
export function partsAround(text: string, spans: readonly Span[]): string[] {
  const ends = [0, ...spans.map(([start, length]) => start + length)];
  return ends.map((end, index) => text.slice(end, spans[index]?.[0]));
}

/** `wrapped` is how many layers the field has by its kind, as in a Secret's data. */
export function textOf(value: Json, standIn: Json | undefined, wrapped: number): Text | undefined {
  const layers = layersOf(value).map((text, depth): Text => {
    const beneath = decoded(standIn, depth) ?? "";
    // A hash reads as base64 too, and its bytes may look like blanks.
    const blanked = depth === 0 || isUtf8(Buffer.from(beneath, "latin1")) ? beneath : "";
    const spans = spansOf(text, blanked);
    const exact = spans.length > 0 && partsAround(text, spans).join("") === partsAround(blanked, spans).join("");
    return { layers: depth, text, spans, lines: linesOf(text, blanked), exact };
  });
  return layers.find(({ text, spans }) => spans.length > 0 || text.includes("-----BEGIN ")) ?? layers[wrapped];
}

/** The random strings of another text that has the same parts around them, or nothing. */
export function matchedParts({ text, spans }: Text, other: string): string[] | undefined {
  const [first = "", ...following] = partsAround(text, spans);
  if (!other.startsWith(first)) return undefined;
  const parts: string[] = [];
  let at = first.length;
  for (const [index, next] of following.entries()) {
    const usual = at + (spans[index]?.[1] ?? 0);
    const isLast = index === following.length - 1;
    const end = isLast ? other.length - next.length : other.startsWith(next, usual) ? usual : other.indexOf(next, at);
    if (end < at || !other.startsWith(next, end)) return undefined;
    parts.push(other.slice(at, end));
    at = end + next.length;
  }
  const isWhole = first === "" && following.join("") === "";
  return isWhole || !parts.some((part) => part.includes("\n")) ? parts : undefined;
}

/** The text with other strings in its spans. */
export function filled({ text, spans }: Text, parts: readonly string[]): Pick<Text, "text" | "spans"> {
  const [first = "", ...following] = partsAround(text, spans);
  let result = first;
  const moved = parts.map((part, index): Span => {
    const start = result.length;
    result += part + (following[index] ?? "");
    return [start, part.length];
  });
  return { text: result, spans: moved };
}
