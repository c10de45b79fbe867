import {
  attempt,
  canonicalJson,
  fieldName,
  GENERATOR_KINDS,
  type GeneratorKind,
  type GeneratorOf,
  type Json,
  type JsonObject,
  messageOf,
  own,
  type Path,
  selectorTest,
  type SetGenerator,
  TercetError,
} from "../../model/index.ts";
import { flattened, overridden } from "../parameters.ts";
import type { ParameterSet } from "../types.ts";
import { clusterParameters, decisionParameters } from "./clusters.ts";
import { gitParameters } from "./git.ts";
import { hostParameters } from "./hosts.ts";
import { listParameters } from "./list.ts";
import { checkCount, type Scope } from "./scope.ts";

/** Its message already starts with the generator's place. */
class PlacedError extends TercetError {}

export const kindsOf = (entry: SetGenerator): GeneratorKind[] => GENERATOR_KINDS.filter((kind) => entry[kind]);

/** A matrix's second generator, rendered with one result of the first. A value that needs more is left for later. */
function renderedWith(entry: SetGenerator, parameters: JsonObject, scope: Scope, at: Path): SetGenerator {
  const { renderer } = scope;
  const rendered: Record<string, unknown> = {
    selector: renderer.value((entry.selector ?? {}) as Json, parameters, [...at, "selector"]),
  };
  for (const kind of kindsOf(entry)) {
    const path = [...at, kind];
    const whole = entry[kind] as { values?: Record<string, string>; generators?: SetGenerator[]; template?: unknown };
    const { values = {}, generators, template: _unused, ...rest } = whole;
    const early = (text: string): string => attempt(() => renderer.text(text, parameters, path, "error")) ?? text;
    rendered[kind] = {
      ...(renderer.value(rest, parameters, path) as JsonObject),
      values: Object.fromEntries(Object.entries(values).map(([key, text]) => [key, early(text)])),
      generators: generators?.map((each, index) =>
        renderedWith(each, parameters, scope, [...path, "generators", index]),
      ),
    };
  }
  return rendered;
}

function paired(first: JsonObject, second: JsonObject, { renderer }: Scope): JsonObject {
  if (renderer.isGo) return overridden(second, first);
  const clash = Object.keys(second).find((key) => Object.hasOwn(first, key) && first[key] !== second[key]);
  if (clash === undefined) return { ...first, ...second };
  const fix = /^path\b/.test(clash) ? "Give one of them a pathParamPrefix." : "Rename it in one of them.";
  throw new TercetError(`Both generators give "${clash}", with different values. ${fix}`);
}

const innerPath = ({ path }: Scope, index: number): Path => [...path, "generators", index];

function runInner(entry: SetGenerator, scope: Scope, index: number): Promise<ParameterSet[]> {
  return runGenerator(entry, kindsOf(entry)[0] as GeneratorKind, { ...scope, path: innerPath(scope, index) });
}

async function matrixParameters({ generators }: GeneratorOf<"matrix">, scope: Scope): Promise<ParameterSet[]> {
  const [first = {}, second = {}] = generators as SetGenerator[];
  const pairs: ParameterSet[] = [];
  for (const { parameters, origins } of await runInner(first, scope, 0)) {
    const isEmpty = Object.keys(parameters).length === 0;
    const entry = isEmpty ? second : renderedWith(second, parameters, scope, innerPath(scope, 1));
    for (const other of await runInner(entry, { ...scope, outer: { ...scope.outer, ...parameters } }, 1))
      pairs.push({ parameters: paired(parameters, other.parameters, scope), origins: [...origins, ...other.origins] });
    checkCount(scope, pairs.length);
    await scope.inputs.pause();
  }
  return pairs;
}

async function mergeParameters({ generators, mergeKeys }: GeneratorOf<"merge">, scope: Scope): Promise<ParameterSet[]> {
  const byKey = async (index: number): Promise<Map<string, ParameterSet>> => {
    const found = new Map<string, ParameterSet>();
    for (const each of await runInner(generators[index] as SetGenerator, scope, index)) {
      const key = canonicalJson(
        Object.fromEntries(mergeKeys.map((name) => [name, own(each.parameters, name) ?? null])),
      );
      if (found.has(key))
        throw new TercetError(
          `Generator ${index + 1} gives ${key} twice. Choose mergeKeys that tell its results apart.`,
        );
      found.set(key, each);
    }
    return found;
  };
  const merged = await byKey(0);
  for (let index = 1; index < generators.length; index++) {
    for (const [key, { parameters, origins }] of await byKey(index)) {
      const base = merged.get(key);
      if (base)
        merged.set(key, {
          parameters: overridden(base.parameters, parameters),
          origins: [...base.origins, ...origins],
        });
    }
  }
  return [...merged.values()];
}

type Run<Kind extends GeneratorKind> = (
  generator: GeneratorOf<Kind>,
  scope: Scope,
) => ParameterSet[] | Promise<ParameterSet[]>;

const GENERATORS: { readonly [Kind in GeneratorKind]: Run<Kind> } = {
  list: listParameters,
  clusters: clusterParameters,
  git: gitParameters,
  clusterDecisionResource: decisionParameters,
  pullRequest: (generator, scope) => hostParameters({ kind: "pullRequest", generator }, scope),
  scmProvider: (generator, scope) => hostParameters({ kind: "scmProvider", generator }, scope),
  plugin: (generator, scope) => hostParameters({ kind: "plugin", generator }, scope),
  matrix: matrixParameters,
  merge: mergeParameters,
};

/** Runs one generator of the entry at `scope.path`, and applies the entry's selector. */
export async function runGenerator<Kind extends GeneratorKind>(
  entry: SetGenerator,
  kind: Kind,
  scope: Scope,
): Promise<ParameterSet[]> {
  const path = [...scope.path, kind];
  try {
    const selects = selectorTest(entry.selector);
    const found = await GENERATORS[kind](entry[kind] as GeneratorOf<Kind>, { ...scope, path });
    return entry.selector ? found.filter(({ parameters }) => selects(flattened(parameters))) : found;
  } catch (error) {
    if (error instanceof PlacedError) throw error;
    throw new PlacedError(`${fieldName(path)}: ${messageOf(error)}`, { cause: error });
  }
}
