import { type ApplicationSet, type JsonObject, overLimit, type Path } from "../../model/index.ts";
import { stringMap } from "../../template/index.ts";
import { flattened } from "../parameters.ts";
import type { Renderer } from "../renderer.ts";
import type { GeneratorInputs } from "../types.ts";

/** What one generator runs in. */
export interface Scope {
  readonly set: ApplicationSet;
  readonly inputs: GeneratorInputs;
  readonly renderer: Renderer;
  /** The template's project, as it is written. */
  readonly project: string;
  /** Where the generator is written. */
  readonly path: Path;
  /** In a matrix's second generator: the parameters of the first. */
  readonly outer?: JsonObject;
}

/** The plain syntax knows only flat text. */
export const inSyntax = ({ renderer }: Scope, parameters: JsonObject): JsonObject =>
  renderer.isGo ? parameters : flattened(parameters);

export function withPlainValues(scope: Scope, parameters: JsonObject, values: Record<string, string> = {}): JsonObject {
  if (Object.keys(values).length === 0) return parameters;
  return { ...parameters, ...inSyntax(scope, { values: stringMap({ ...values }) }) };
}

/** Adds a generator's `values`, which are templates over its own parameters and a matrix's first ones. */
export function withValues(scope: Scope, parameters: JsonObject, values: Record<string, string> = {}): JsonObject {
  const seen = { ...scope.outer, ...parameters };
  const rendered = Object.entries(values).map(([key, text]) => [
    key,
    scope.renderer.text(text, seen, [...scope.path, "values", key]),
  ]);
  return withPlainValues(scope, parameters, Object.fromEntries(rendered));
}

export function checkCount({ inputs: { settings } }: Pick<Scope, "inputs">, count: number): void {
  if (count > settings.limits.setApplications)
    throw overLimit("The number of Applications to generate", settings.limits, "setApplications");
}
