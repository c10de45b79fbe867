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
  jsonEqual,
  type KubeObject,
  keyId,
  keyOf,
  kindId,
  type ObjectKey,
  type Settings,
  stringAt,
  TercetError,
  track,
  trackingOf,
  type Warning,
} from "../../model/index.ts";
import { mapInSlices } from "../../platform/index.ts";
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

/** One rendered object, and all that follows from it alone. */
interface Placed {
  readonly source: KubeObject;
  readonly item: RenderedObject;
  readonly key: ObjectKey;
  readonly warnings: readonly Warning[];
}

/** What Git asks for, with namespaces and tracking marks in place. */
export interface Desired {
  readonly resources: readonly RenderedObject[];
  readonly hooks: readonly RenderedObject[];
  /** The key ids of all that Git names, skipped objects too. None of them may be pruned. */
  readonly named: ReadonlySet<string>;
  /** The resources of the render, by key id. */
  readonly placed: ReadonlyMap<string, Placed>;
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

/** Gathers what Git asks for, an object at a time. One that `previous` has just so keeps its identity. */
class Gathering {
  readonly #placement: Placement;
  readonly #discovery: Discovery | undefined;
  readonly #previous: Desired | undefined;
  readonly #definitions: ReadonlyMap<string, KubeObject>;
  readonly #kinds = new Map<string, { readonly namespaced: boolean; readonly exclusion: string | undefined }>();
  readonly #byKey = new Map<string, Placed>();
  readonly #warnings: Warning[] = [];
  #count = 0;

  constructor(rendered: readonly RenderedObject[], placement: Placement, discovery?: Discovery, previous?: Desired) {
    const crds = rendered.map(({ object }) => object).filter((object) => isCrd(gvkOf(object)));
    const kept = (crd: KubeObject): KubeObject => {
      const before = previous?.definitions.get(kindId(definedKind(crd)));
      return before && jsonEqual(before, crd) ? before : crd;
    };
    this.#placement = placement;
    this.#discovery = discovery;
    this.#previous = previous;
    this.#definitions = new Map(crds.map((crd) => [kindId(definedKind(crd)), kept(crd)]));
  }

  add(item: RenderedObject): void {
    const { object, origin } = item;
    const [given, index] = [keyOf(object), this.#count++];
    const { namespaced, exclusion } = this.#kindOf(given);
    const namespace = namespaced
      ? given.namespace || (this.#placement.application.spec.destination.namespace ?? "")
      : "";
    if (namespaced && !namespace && this.#discovery?.preferred(given)) {
      throw new TercetError(
        `${origin}: ${describeKey(given)} has no namespace. Set spec.destination.namespace, or its own metadata.namespace.`,
      );
    }
    const key = { ...given, namespace };
    if (exclusion) {
      const message = `${describeKey(key)} (${origin}) is not applied: ${exclusion}.`;
      this.#warnings.push({ type: "ExcludedResourceWarning", message });
      return;
    }
    const id = key.name ? keyId(key) : String(index);
    const earlier = this.#byKey.get(id);
    if (earlier) {
      const message = `${describeKey(key)} is in ${earlier.item.origin} and again in ${origin}. The last one counts.`;
      this.#warnings.push({ type: "RepeatedResourceWarning", message });
    }
    this.#byKey.set(id, this.#placed(item, key, this.#previous?.placed.get(id)));
  }

  desired(): Desired {
    const [resources, hooks]: [RenderedObject[], RenderedObject[]] = [[], []];
    const [named, placed, warnings] = [new Set(this.#byKey.keys()), this.#byKey, this.#warnings];
    for (const [id, each] of placed) {
      const { item } = each;
      const phases = each === this.#previous?.placed.get(id) ? undefined : hookPhasesOf(item.object);
      if (!phases && !each.key.name) {
        throw new TercetError(
          `${item.origin}: this ${item.object.kind} has only a generateName. Give it a name, or make it a hook with ${ANNOTATION.hook}.`,
        );
      }
      if (phases) placed.delete(id);
      else resources.push(item);
      if (phases?.length) hooks.push(item);
      warnings.push(...each.warnings);
    }
    return { resources, hooks, named, placed, definitions: this.#definitions, warnings };
  }

  /** Without a cluster, or for a kind that it lacks, the scope comes from the application's own CRDs. */
  #kindOf(kind: GroupKind): { readonly namespaced: boolean; readonly exclusion: string | undefined } {
    const [id, { settings, server }] = [kindId(kind), this.#placement];
    const known = this.#kinds.get(id);
    if (known) return known;
    const namespaced =
      this.#discovery?.preferred(kind)?.namespaced ??
      !(stringAt(this.#definitions.get(id), "spec", "scope") === "Cluster" || isBuiltInClusterScoped(kind));
    const found = { namespaced, exclusion: exclusionOf(settings, kind, server) };
    this.#kinds.set(id, found);
    return found;
  }

  #placed(rendered: RenderedObject, key: ObjectKey, before: Placed | undefined): Placed {
    const same = before && jsonEqual(before.source, rendered.object) ? before : undefined;
    if (same?.item.origin === rendered.origin && !same.item.generated && !rendered.generated) return same;
    const item = { ...rendered, object: same?.item.object ?? this.#tracked(rendered.object, key) };
    return { source: same?.source ?? rendered.object, item, key, warnings: annotationWarnings(item) };
  }

  #tracked(object: KubeObject, { namespace }: ObjectKey): KubeObject {
    const { application, instance, settings } = this.#placement;
    const { namespace: _, ...metadata } = object.metadata;
    const placed = { ...object, metadata: namespace ? { ...metadata, namespace } : metadata };
    return track(placed, instance, application.spec.destination.namespace ?? "", trackingOf(settings));
  }
}

export function desiredFrom(rendered: readonly RenderedObject[], placement: Placement, discovery?: Discovery): Desired {
  const gathering = new Gathering(rendered, placement, discovery);
  for (const item of rendered) gathering.add(item);
  return gathering.desired();
}

/** The same, with pauses for other work. `previous` is of the same placement. */
export async function desiredInSlices(
  rendered: readonly RenderedObject[],
  placement: Placement,
  discovery: Discovery,
  previous?: Desired,
): Promise<Desired> {
  const gathering = new Gathering(rendered, placement, discovery, previous);
  await mapInSlices(rendered, (item) => gathering.add(item));
  return gathering.desired();
}
