import { TercetError } from "./errors.ts";

/** The result, or nothing if `work` throws. For calls whose failure only means "no": a parser, a missing file. */
export function attempt<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The result, or nothing if `work` refuses its input. A bug still throws. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof TercetError) return undefined;
    throw error;
  }
}
