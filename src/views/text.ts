import picocolors from "picocolors";
import { describeKey, type ObjectKey, printable, printableLines } from "../model/index.ts";

type Colors = ReturnType<typeof picocolors.createColors>;
export type Color = "red" | "green" | "yellow" | "cyan" | "magenta" | "dim" | "bold";

/** How text is laid out for one reader. */
export interface Style {
  readonly colors: Colors;
  readonly width: number;
  /** Off in a pipe, where a sentence stays on one line for `grep`. */
  readonly wraps: boolean;
}

const PIPE_WIDTH = 120;
const NARROWEST = 30;

/** With no width it is the style of a pipe. */
export const styleOf = ({ color = false, width }: { color?: boolean; width?: number } = {}): Style => ({
  colors: picocolors.createColors(color),
  width: Math.max(NARROWEST, width ?? PIPE_WIDTH),
  wraps: width !== undefined,
});

/** The style of what is indented by so many columns. */
export const inset = (style: Style, columns: number): Style => ({ ...style, width: style.width - columns });

export const indent = (lines: readonly string[], columns: number): string[] =>
  lines.map((line) => line && " ".repeat(columns) + line);

/** Puts a head before the first line, and the others under it. `columns` is the head's width without its colours. */
export const hang = (head: string, columns: number, [first = "", ...rest]: readonly string[]): string[] => [
  head + first,
  ...indent(rest, columns),
];

/** Blocks of lines with an empty line between them. */
export const spaced = (blocks: readonly (readonly string[])[]): string[] =>
  blocks.filter((block) => block.length > 0).flatMap((block, index) => (index > 0 ? ["", ...block] : block));

const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

/** The columns that uncoloured text takes. */
export const widthOf = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

export const pad = (text: string, width: number): string => text + " ".repeat(Math.max(0, width - widthOf(text)));

export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const kept = Array.from(text.slice(0, Math.max(0, width)));
  while (kept.length > 0 && widthOf(kept.join("")) >= width) kept.pop();
  return `${kept.join("")}…`;
}

function wrapLine(line: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of line.split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && widthOf(last) + widthOf(word) < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

/** A message as printable lines. Lines that are indented or list items are YAML or a log, and stay whole. */
export const prose = (text: string, { width, wraps }: Style): string[] =>
  printableLines(text).flatMap((line) => (wraps && !/^[ -]/.test(line) ? wrapLine(line, width) : [line]));

/** A message after a coloured label, such as `warning: `. */
export const labelled = (label: string, color: Color, text: string, style: Style): string[] =>
  hang(style.colors[color](label), label.length, prose(text, inset(style, label.length)));

/** The first lines, and how many more there are. */
export const atMost = (lines: readonly string[], most: number, noun = "line"): string[] =>
  lines.length > most + 1 ? [...lines.slice(0, most), `… and ${lines.length - most} more ${noun}s`] : [...lines];

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** `2 created, 1 pruned`, without what there is none of. */
export const tally = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []))
    .join(", ");

export const nameOf = (key: ObjectKey): string => printable(describeKey(key));

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    groups.set(keyOf(item), group);
    group.push(item);
  }
  return [...groups];
}
