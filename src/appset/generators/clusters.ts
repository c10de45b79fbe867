import {
  type GeneratorOf,
  isEmptySelector,
  type JsonObject,
  type KubeObject,
  objectsAt,
  own,
  selectorTest,
  TercetError,
  valueAt,
} from "../../model/index.ts";
import { formatValue, normalize, stringMap } from "../../template/index.ts";
import type { KnownCluster, ParameterSet } from "../types.ts";
import { inSyntax, type Scope, withPlainValues, withValues } from "./scope.ts";

function parametersOf({ name, server, project, metadata }: KnownCluster): JsonObject {
  const parameters = { name, nameNormalized: normalize(name), server, project };
  if (!metadata) return parameters;
  const maps = Object.entries(metadata).flatMap(([key, map]) =>
    Object.keys(map ?? {}).length > 0 ? [[key, stringMap({ ...map })]] : [],
  );
  return { ...parameters, metadata: Object.fromEntries(maps) as JsonObject };
}

export function clusterParameters(generator: GeneratorOf<"clusters">, scope: Scope): ParameterSet[] {
  const { selector, flatList, values } = generator;
  const selects = selectorTest(selector);
  const chosen = scope.inputs
    .clusters()
    .filter(({ metadata }) => (metadata ? selects(metadata.labels) : isEmptySelector(selector)));
  const found = [...new Map(chosen.map((cluster) => [cluster.name, cluster])).values()].map(
    (cluster): ParameterSet => ({
      parameters: withValues(scope, inSyntax(scope, parametersOf(cluster)), values),
      origins: [{ generator: "clusters", path: scope.path, item: cluster.name }],
    }),
  );
  if (!flatList) return found;
  const clusters = found.map(({ parameters }) => parameters);
  return [{ parameters: { clusters }, origins: found.flatMap(({ origins }) => origins) }];
}

/** An object that has not decided yet is not one that has chosen no cluster. */
function decisionsOf(object: KubeObject, listKey: string): JsonObject[] {
  if (Array.isArray(valueAt(object, "status", listKey))) return objectsAt(object, "status", listKey);
  throw new TercetError(
    `The ${object.kind} ${object.metadata.name} has no list in status.${listKey}. Wait for its controller, or correct statusListKey.`,
  );
}

export async function decisionParameters(
  { configMapRef, name, labelSelector, values }: GeneratorOf<"clusterDecisionResource">,
  scope: Scope,
): Promise<ParameterSet[]> {
  if (Boolean(name) === Boolean(labelSelector?.matchLabels ?? labelSelector?.matchExpressions))
    throw new TercetError("Give either name or labelSelector.");
  const selects = selectorTest(labelSelector);
  const { config, objects } = await scope.inputs.decisions(configMapRef);
  const { matchKey, statusListKey } = config;
  if (!matchKey)
    throw new TercetError(`The ConfigMap ${configMapRef} has no matchKey. Name the cluster's field there.`);
  const chosen = objects.filter(({ metadata }) => (name ? metadata.name === name : selects(metadata.labels)));
  if (chosen.length === 0)
    throw new TercetError(`None of the ${config.kind} ${name ? `is named ${name}` : "matches labelSelector"}.`);
  const servers = new Map(scope.inputs.clusters().map((cluster) => [cluster.name, cluster.server]));
  return chosen
    .flatMap((object) => decisionsOf(object, statusListKey || "clusters"))
    .flatMap((decision): ParameterSet[] => {
      const matched = own(decision, matchKey);
      if (matched === undefined)
        throw new TercetError(`A decision has no "${matchKey}". Correct matchKey in the ConfigMap ${configMapRef}.`);
      const item = formatValue(matched);
      const server = servers.get(item);
      if (server === undefined) return [];
      const texts = Object.entries(decision).map(([key, value]) => [key, formatValue(value ?? null)]);
      const parameters = withPlainValues(scope, { name: item, server, ...Object.fromEntries(texts) }, values);
      return [{ parameters, origins: [{ generator: "clusterDecisionResource", path: scope.path, item }] }];
    });
}
