import {
  type GeneratorOf,
  isObject,
  type Json,
  type JsonObject,
  parseYamlDocuments,
  TercetError,
} from "../../model/index.ts";
import { withFloats } from "../../template/index.ts";
import { flattened } from "../parameters.ts";
import type { ParameterSet } from "../types.ts";
import { type Scope } from "./scope.ts";

function elementsIn(text: string, { inputs }: Scope): JsonObject[] {
  const elements: Json = parseYamlDocuments(text, "elementsYaml", inputs.settings.limits)[0]?.value ?? [];
  if (Array.isArray(elements) && elements.every(isObject)) return elements;
  throw new TercetError("elementsYaml must be a list of maps. In a matrix, write it with toJson.");
}

/** Printing a number would silently turn a version 1.10 into 1.1. */
function checkedPlain(element: JsonObject, index: number): JsonObject {
  const { values, ...others } = element;
  const entries = Object.entries(isObject(values) ? others : element).concat(
    Object.entries(isObject(values) ? values : {}),
  );
  const [wrong] = entries.find(([, value]) => typeof value !== "string") ?? [];
  if (wrong === undefined) return flattened(element);
  throw new TercetError(`In element ${index + 1}, "${wrong}" is no string. Put it in quotes, or set goTemplate: true.`);
}

export function listParameters({ elements = [], elementsYaml }: GeneratorOf<"list">, scope: Scope): ParameterSet[] {
  const written = scope.renderer.isGo ? elements : elements.map(checkedPlain);
  return [...written, ...(elementsYaml ? elementsIn(elementsYaml, scope) : [])].map((element, index) => ({
    parameters: withFloats(element),
    origins: [{ generator: "list", path: scope.path, item: `element ${index + 1}` }],
  }));
}
