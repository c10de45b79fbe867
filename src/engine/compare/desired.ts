import type { Discovery } from "../../cluster/index.ts";
import {
  ANNOTATION,
  type Application,
  annotationList,
  annotationOf,
  checkCompareOptions,
  checkSyncOptions,
  describeKey,
  didYouMean,
  exclusionOf,
  type GroupKind,
  gvkOf,
  isCrd,
  type KubeObject,
  keyId,
  keyOf,
  kindId,
  type Settings,
  stringAt,
  TercetError,
  track,
  trackingOf,
  type Warning,
} from "../../model/index.ts";
import type { RenderedObject } from "../../source/index.ts";
import {
  DELETE_POLICIES,
  definedKind,
  HOOK_VALUES,
  hookPhasesOf,
  isWaveNumber,
  misplacedMarkOf,
} from "../../sync/index.ts";
import { isBuiltInClusterScoped } from "./cluster-scoped.ts";

/** What Git asks for, with namespaces and tracking marks in place. */
export interface Desired {
  readonly resources: readonly RenderedObject[];
  readonly hooks: readonly RenderedObject[];
  /** The key ids of all that Git names, skipped objects too. None of them may be pruned. */
  readonly named: ReadonlySet<string>;
  /** The application's own CRDs, by the kind id that each defines. */
  readonly definitions: ReadonlyMap<string, KubeObject>;
  readonly warnings: readonly Warning[];
}

export interface Placement {
  readonly application: Application;
  readonly instance: string;
  readonly settings: Settings;
  readonly server: string;
}

function annotationWarnings({ object, origin }: RenderedObject): Warning[] {
  const where = `${describeKey(keyOf(object))} (${origin})`;
  const unknown = (annotation: string, known: readonly string[], effect: string): string[] =>
    annotationList(object, annotation)
      .filter((item) => !known.includes(item))
      .map((item) => `"${item}" is no value of ${annotation}. ${effect}${didYouMean(item, known)}`);
  const wave = annotationOf(object, ANNOTATION.syncWave);
  const misplaced = misplacedMarkOf(object, "Prune") ?? misplacedMarkOf(object, "Delete");
  const faults = [
    ...(misplaced
      ? [
          `nothing reads "${misplaced}". It blocks the deletion that it names until it is the annotation ${ANNOTATION.syncOptions}.`,
        ]
      : []),
    ...unknown(ANNOTATION.hook, HOOK_VALUES, "The object is not applied for it."),
    ...unknown(ANNOTATION.hookDeletePolicy, [...DELETE_POLICIES.keys()], "It is ignored."),
    ...(wave === undefined || isWaveNumber(wave) ? [] : [`the wave "${wave}" is not a whole number, and is ignored.`]),
  ];
  return [
    ...checkSyncOptions(annotationList(object, ANNOTATION.syncOptions), "resource", where),
    ...checkCompareOptions(annotationList(object, ANNOTATION.compareOptions), "resource", where),
    ...faults.map((fault) => ({ type: "SyncOptionWarning", message: `${where}: ${fault}` })),
  ];
}

/** Without a cluster, or for a kind that it lacks, the scope comes from the application's own CRDs. */
export function desiredFrom(rendered: readonly RenderedObject[], placement: Placement, discovery?: Discovery): Desired {
  const { application, instance, settings, server } = placement;
  const destination = application.spec.destination.namespace ?? "";
  const crds = rendered.map(({ object }) => object).filter((object) => isCrd(gvkOf(object)));
  const definitions = new Map(crds.map((crd) => [kindId(definedKind(crd)), crd]));
  const isNamespaced = (kind: GroupKind): boolean =>
    discovery?.preferred(kind)?.namespaced ??
    !(stringAt(definitions.get(kindId(kind)), "spec", "scope") === "Cluster" || isBuiltInClusterScoped(kind));

  const place = (item: RenderedObject): RenderedObject => {
    const { object, origin } = item;
    const { namespace: given, ...metadata } = object.metadata;
    const namespace = isNamespaced(gvkOf(object)) ? given || destination : undefined;
    if (namespace === "" && discovery?.preferred(gvkOf(object))) {
      throw new TercetError(
        `${origin}: ${describeKey(keyOf(object))} has no namespace. Set spec.destination.namespace, or its own metadata.namespace.`,
      );
    }
    const placed = { ...object, metadata: namespace ? { ...metadata, namespace } : metadata };
    return { ...item, object: track(placed, instance, destination, trackingOf(settings)) };
  };

  const warnings: Warning[] = [];
  const byKey = new Map<string, RenderedObject>();
  for (const [index, item] of rendered.map(place).entries()) {
    const key = keyOf(item.object);
    const exclusion = exclusionOf(settings, key, server);
    if (exclusion) {
      const message = `${describeKey(key)} (${item.origin}) is not applied: ${exclusion}.`;
      warnings.push({ type: "ExcludedResourceWarning", message });
      continue;
    }
    const id = key.name ? keyId(key) : String(index);
    const earlier = byKey.get(id);
    if (earlier) {
      const message = `${describeKey(key)} is in ${earlier.origin} and again in ${item.origin}. The last one counts.`;
      warnings.push({ type: "RepeatedResourceWarning", message });
    }
    byKey.set(id, item);
  }

  const all = [...byKey.values()];
  const resources = all.filter(({ object }) => !hookPhasesOf(object));
  const unnamed = resources.find(({ object }) => !object.metadata.name);
  if (unnamed) {
    throw new TercetError(
      `${unnamed.origin}: this ${unnamed.object.kind} has only a generateName. Give it a name, or make it a hook with ${ANNOTATION.hook}.`,
    );
  }
  return {
    resources,
    hooks: all.filter(({ object }) => hookPhasesOf(object)?.length),
    named: new Set(byKey.keys()),
    definitions,
    warnings: [...warnings, ...all.flatMap(annotationWarnings)],
  };
}
