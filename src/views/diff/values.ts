import { structuredPatch } from "diff";
import { canonicalJson, type Json, parseJson, printable, stringifyJson, toYaml } from "../../model/index.ts";
import { atMost, clip, type Style } from "../text.ts";

const isMultiline = (value: Json | undefined): boolean => typeof value === "string" && /\n./s.test(value);

/** A value on one line. A string is quoted where YAML would read it as something else, so `"8"` is not `8`. */
export function inline(value: Json): string {
  if (typeof value !== "string") return printable(stringifyJson(value));
  const isPlain = printable(value) === value && toYaml(value) === `${value}\n`;
  return isPlain ? value : printable(JSON.stringify(value));
}

/** Whether the value reads well on one line of this width. */
export const fits = (value: Json | undefined, width: number): boolean =>
  value === undefined || (!isMultiline(value) && inline(value).length <= width);

/** A value as lines of text. The server sorts keys and Git does not, so a struct that is compared is sorted. */
function textOf(value: Json | undefined, sorted: boolean): string {
  if (value === undefined) return "";
  if (typeof value === "object") return toYaml(sorted ? parseJson(canonicalJson(value)) : value);
  return isMultiline(value) ? String(value) : `${inline(value)}\n`;
}

export const block = (value: Json): string[] => textOf(value, false).replace(/\n$/, "").split("\n").map(printable);

const CONTEXT_LINES = 2;
/** Beyond this many changed lines a diff is slow to find, and nobody reads it. */
const MOST_EDITS = 1000;
const LEAD_IN = 20;

function hunksOf(before: string, after: string): string[][] {
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", before, after, "", "", options);
  const whole = (sign: string, text: string): string[] =>
    text
      ? text
          .replace(/\n$/, "")
          .replace(/^|(?<=\n)/g, sign)
          .split("\n")
      : [];
  if (!patch) return [[...whole("-", before), ...whole("+", after)]];
  return patch.hunks.map(({ oldStart, lines }) => (oldStart > 1 ? [`@line ${oldStart}`, ...lines] : lines));
}

/** Where two long lines first differ, less a little to find the place by. */
function sharedStart(a: string, b: string, width: number): number {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return same < width - LEAD_IN ? 0 : Math.max(0, same - LEAD_IN);
}

/** A line that is too long is cut so that the place where it changed stays in view. */
function shownLines(hunk: readonly string[], width: number): string[] {
  const texts = hunk.map((line) => printable(line.slice(1)).replace(/ +$/, (end) => "·".repeat(end.length)));
  const indexesOf = (sign: string): number[] => hunk.flatMap((line, index) => (line[0] === sign ? index : []));
  const [removed, added] = [indexesOf("-"), indexesOf("+")];
  const partners = new Map<number, number | undefined>([
    ...removed.map((index, nth) => [index, added[nth]] as const),
    ...added.map((index, nth) => [index, removed[nth]] as const),
  ]);
  return texts.map((text, index) => {
    const start = text.length > width ? sharedStart(text, texts[partners.get(index) ?? -1] ?? "", width) : 0;
    return `${hunk[index]?.[0]} ${clip(start > 0 ? `…${text.slice(start)}` : text, width)}`.trimEnd();
  });
}

/** The lines that turn one value into another, marked with `-` and `+`. */
export function lineDiff(before: Json | undefined, after: Json | undefined, style: Style, most: number): string[] {
  const isCompared = before !== undefined && after !== undefined;
  const isText = isMultiline(before) || isMultiline(after);
  const side = (value: Json | undefined): string =>
    isText && typeof value === "string" ? value : textOf(value, isCompared);
  const lines = hunksOf(side(before), side(after)).flatMap((hunk) =>
    shownLines(isCompared ? hunk : hunk.filter((line) => !line.startsWith("\\")), Math.max(40, style.width - 2)),
  );
  const { red, green, dim } = style.colors;
  return atMost(lines, most).map((line) => (line[0] === "-" ? red : line[0] === "+" ? green : dim)(line));
}
