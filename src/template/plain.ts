import { DEFAULT_LIMITS, type Limits, own } from "../model/index.ts";
import { allocate, withBudget } from "./budget.ts";
import { TemplateError } from "./errors.ts";
import { trimSpace } from "./values/text.ts";

/** Argo CD takes text for a template only if one of its lines has `{{` and then `}}`. */
const isTemplate = (text: string): boolean =>
  text.split("\n").some((line) => line.includes("{{") && line.includes("}}", line.indexOf("{{") + 2));

/** Replaces each `{{key}}` whose parameter is a string. Anything else stays as written. */
export function renderPlain(text: string, parameters: object, limits: Limits = DEFAULT_LIMITS): string {
  if (!text.includes("{{") || !isTemplate(text)) return text;
  return withBudget(limits, () => {
    let [output, end] = ["", 0];
    for (let open = text.indexOf("{{"); open >= 0; open = text.indexOf("{{", end)) {
      const close = text.indexOf("}}", open + 2);
      if (close < 0) throw new TemplateError(text, open, 'this "{{" is never closed with "}}".');
      const key = trimSpace(text.slice(open + 2, close));
      const value = key === "" ? undefined : own(parameters, key);
      const piece = typeof value === "string" ? text.slice(end, open) + value : text.slice(end, close + 2);
      allocate(piece.length);
      output += piece;
      end = close + 2;
    }
    return output + text.slice(end);
  });
}
