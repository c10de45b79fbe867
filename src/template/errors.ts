import { didYouMean, TercetError } from "../model/index.ts";

/** A key that a template asked for in vain, and the names (never the values) that it could have had. */
export interface MissingKey {
  readonly key: string;
  readonly available: readonly string[];
}

/** A fault in a template or an expression. Line and column count from 1. It never quotes a value of the data. */
export class TemplateError extends TercetError {
  override readonly name = "TemplateError";
  readonly line: number;
  readonly column: number;
  /** The message without the place. */
  readonly reason: string;
  readonly missing?: MissingKey;

  constructor(source: string, offset: number, reason: string, options: ErrorOptions & { missing?: MissingKey } = {}) {
    const lines = source.slice(0, offset).split("\n");
    const column = Array.from(lines.at(-1) ?? "").length + 1;
    super(`line ${lines.length}, column ${column}: ${reason}`, { cause: options.cause });
    this.line = lines.length;
    this.column = column;
    this.reason = reason;
    this.missing = options.missing;
  }
}

/** ` Did you mean "x"?`, or nothing. Comparing long words, or very many, would take longer than a template may. */
export const suggestion = (word: string, known: readonly string[]): string =>
  word.length > 64 ? "" : didYouMean(word, known.slice(0, 1000));

/** Stops an evaluation from where the place is not known. The evaluator adds it. */
export function fail(reason: string): never {
  throw new TercetError(reason);
}

/** Gives a place to an error that has none. Whatever is not meant for the user stays as it is. */
export function placed(error: unknown, source: string, offset: number, prefix = ""): unknown {
  if (!(error instanceof TercetError) || error instanceof TemplateError) return error;
  return new TemplateError(source, offset, prefix + error.message, { cause: error });
}
