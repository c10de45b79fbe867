import { RE2JS } from "re2js";
import { messageOf, TercetError } from "../../model/index.ts";

/** Unanchored RE2. An absent pattern matches anything, even an empty list. */
export function matcher(field: string, pattern: string | undefined): (...texts: readonly string[]) => boolean {
  if (pattern === undefined) return () => true;
  try {
    const expression = RE2JS.compile(pattern);
    return (...texts) => texts.some((text) => expression.matcher(text).find());
  } catch (error) {
    throw new TercetError(
      `The filter's ${field}, ${JSON.stringify(pattern)}, is not an RE2 expression: ${messageOf(error)}.`,
    );
  }
}
