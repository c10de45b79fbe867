// Users' templates and conditions: Go's text/template with Sprig, the plain `{{key}}` syntax, and expr. It is pure: the
// clock and randomness are inputs, and every evaluation has a budget.
import { FUNCTIONS, whyMissing } from "./functions/catalog.ts";
import { parse } from "./syntax/parser.ts";
import type { Template } from "./syntax/tree.ts";
import type { Functions } from "./values/functions.ts";

export { TemplateError } from "./errors.ts";
export { missingKeyOf, type RenderOptions, renderTemplate } from "./execute.ts";
export { evaluateCondition, evaluateExpression } from "./expr/evaluate.ts";
export { parseExpression } from "./expr/parser.ts";
export { normalize, slug } from "./functions/names.ts";
export { defineLookup, withLookups } from "./lookups.ts";
export { renderPlain } from "./plain.ts";
export { Time, timeHelpers } from "./time/time.ts";
export { formatValue } from "./values/format.ts";
export { defineFunction, Struct } from "./values/functions.ts";
export { lower, queryEscape, replaceAll, upper } from "./values/text.ts";
export { type Dict, stringMap, type Value, withFloats, withIntegers } from "./values/values.ts";
export type { Expression } from "./expr/tree.ts";
export type { Pipeline } from "./syntax/tree.ts";
export type { Template };

/** Throws a TemplateError. `functions` are added to the usual ones. */
export const parseTemplate = (text: string, { functions }: { functions?: Functions } = {}): Template =>
  parse(text, functions ? { ...FUNCTIONS, ...functions } : FUNCTIONS, whyMissing);
