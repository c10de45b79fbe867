import type { Limits } from "../limits.ts";

/** The limit that JSON text would break. It is asked before parsing, which makes each `{}` twenty times as large. */
export function jsonExcess(text: string, limits: Limits): "nesting" | "documentNodes" | undefined {
  let [depth, values, quoted, opened] = [0, 1, false, false];
  for (let at = 0; at < text.length; at++) {
    const character = text.charAt(at);
    if (quoted) {
      if (character === "\\") at++;
      else quoted = character !== '"';
    } else if (character > " ") {
      const closes = character === "}" || character === "]";
      if (character === "," || (opened && !closes)) values++;
      opened = character === "{" || character === "[";
      quoted = character === '"';
      depth += Number(opened) - Number(closes);
      if (depth > limits.nesting) return "nesting";
      if (values > limits.documentNodes) return "documentNodes";
    }
  }
  return undefined;
}

/** What `jsonExcess` has counted, to follow "The body's". */
export const JSON_MEASURES = { nesting: "nesting", documentNodes: "number of values" } as const;
