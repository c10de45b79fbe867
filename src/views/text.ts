import picocolors from "picocolors";
import stringWidth from "string-width";
import wrapAnsi from "wrap-ansi";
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

/** The columns that text takes. */
export const widthOf = (text: string): number => stringWidth(text);

export const pad = (text: string, width: number): string => text + " ".repeat(Math.max(0, width - widthOf(text)));

/** Rows as lines, each column as wide as its widest cell. */
export function aligned(rows: readonly (readonly string[])[]): string[] {
  const widths = (rows[0] ?? []).map((_, at) => rows.reduce((most, row) => Math.max(most, widthOf(row[at] ?? "")), 0));
  return rows.map((row) =>
    row
      .map((cell, at) => pad(cell, widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}

export function clip(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  const kept = Array.from(text.slice(0, Math.max(0, width)));
  while (kept.length > 0 && widthOf(kept.join("")) >= width) kept.pop();
  return `${kept.join("")}…`;
}

/** A message as printable lines. Lines that are indented or list items are YAML or a log, and stay whole. */
export const prose = (text: string, { width, wraps }: Style): string[] =>
  printableLines(text).flatMap((line) => (wraps && !/^[ -]/.test(line) ? wrapAnsi(line, width).split("\n") : [line]));

/** A message after a coloured label, such as `warning: `. */
export const labelled = (label: string, color: Color, text: string, style: Style): string[] =>
  hang(style.colors[color](label), label.length, prose(text, inset(style, label.length)));

/** The first lines, and how many more there are. */
export const atMost = (lines: readonly string[], most: number, noun = "line"): string[] =>
  lines.length > most + 1 ? [...lines.slice(0, most), `… and ${lines.length - most} more ${noun}s`] : [...lines];

export const nameOf = (key: ObjectKey): string => printable(describeKey(key));
