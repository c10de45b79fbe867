import { TercetError } from "../errors.ts";

/** A fault at a line of a file. `what` never holds the file's content, which may be a Secret. */
export class FileError extends TercetError {
  readonly line: number;
  readonly what: string;

  /** `orElse` is advice that fits only a file found in a directory source. */
  constructor(name: string, line: number, what: string, orElse?: string) {
    super(`${name}:${line}: ${what}${orElse ? ` ${orElse}` : ""}`);
    this.line = line;
    this.what = what;
  }
}

/** How many line breaks lie in the text before `end`. */
export function countLines(text: string, end = text.length): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0 && at < end; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
