import { labelled, prose, type Style, styleOf } from "../../views/index.ts";

/** Whether the stream is a terminal that can move its cursor. */
export const isTerminal = (stream: NodeJS.WriteStream): boolean => Boolean(stream.isTTY) && process.env.TERM !== "dumb";

/** Colour on a terminal and plain text in a pipe, unless NO_COLOR or FORCE_COLOR says otherwise. */
export function styleFor(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR, COLUMNS } = process.env;
  const wanted = FORCE_COLOR ? !["0", "false"].includes(FORCE_COLOR) : isTerminal(stream);
  return styleOf({ color: wanted && !NO_COLOR, width: stream.columns || Number(COLUMNS) || undefined });
}

/** Lines that are already printable. */
export function say(lines: readonly string[]): void {
  if (lines.length > 0) process.stderr.write(`${lines.join("\n")}\n`);
}

export const noteLines = (message: string): string[] => prose(message, styleFor(process.stderr));
export const warningLines = (message: string): string[] =>
  labelled("warning: ", "yellow", message, styleFor(process.stderr));

export const note = (message: string): void => say(noteLines(message));
export const warn = (message: string): void => say(warningLines(message));
