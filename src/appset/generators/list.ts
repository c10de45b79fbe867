import {
  type GeneratorOf,
  isObject,
  type Json,
  type JsonObject,
  parseYamlDocuments,
  TercetError,
} from "../../model/index.ts";
import { withFloats } from "../../template/index.ts";
import type { ParameterSet } from "../types.ts";
import { inSyntax, type Scope } from "./scope.ts";

function elementsIn(text: string, { inputs }: Scope): JsonObject[] {
  const elements: Json = parseYamlDocuments(text, "elementsYaml", inputs.settings.limits)[0]?.value ?? [];
  if (Array.isArray(elements) && elements.every(isObject)) return elements;
  throw new TercetError("elementsYaml must be a list of maps. In a matrix, write it with toJson.");
}

export function listParameters({ elements = [], elementsYaml }: GeneratorOf<"list">, scope: Scope): ParameterSet[] {
  return [...elements, ...(elementsYaml ? elementsIn(elementsYaml, scope) : [])].map((element, index) => ({
    parameters: inSyntax(scope, withFloats(element) as JsonObject),
    origins: [{ generator: "list", path: scope.path, item: `element ${index + 1}` }],
  }));
}
