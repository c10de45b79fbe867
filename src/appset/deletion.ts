import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  annotationOf,
  deletesInReverse,
  FINALIZER,
  hashJson,
  type Settings,
  setPolicy,
} from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import type { SetChanges } from "./changes.ts";
import { stepOf } from "./rollout.ts";

/** The type of the condition that asks for a confirmation. Its time is that of the question. */
export const DELETION_HELD = "DeletionHeld";

const MOST_UNASKED = 5;

/** Whether one pass may not delete these unasked: more than 5, and more than half of the set. */
export const isMuchAtOnce = ({ remove, owned }: Pick<SetChanges, "remove" | "owned">): boolean =>
  remove.length > MOST_UNASKED && remove.length * 2 > owned.length;

export interface DeletionDecision {
  /** What may be deleted now. */
  readonly remove: readonly Application[];
  /** What the set asks while deletions wait. It differs for any other Applications, so no answer covers those. */
  readonly question?: string;
}

export function decideDeletion(set: ApplicationSet, changes: Pick<SetChanges, "remove" | "owned">): DeletionDecision {
  const { remove } = changes;
  const asked = set.status?.conditions?.find(({ type }) => type === DELETION_HELD);
  // The Applications that have been created since the question must not make a minority of the others.
  if (!isMuchAtOnce(changes) && !(asked && remove.length > MOST_UNASKED)) return { remove };
  const { name, namespace } = set.metadata;
  const names = someOf(remove.map(({ metadata }) => metadata.name).sort(), ", ", 10);
  const id = hashJson(remove.map(({ metadata }) => metadata.uid ?? "").sort()).slice(0, 8);
  const question = `Deleting ${remove.length} Applications needs confirmation (list ${id}): ${names}. To confirm: kubectl -n ${namespace} annotate --overwrite applicationset ${name} ${ANNOTATION.deletionApproved}=$(date -u +%FT%TZ)`;
  const approvedAt = Date.parse(annotationOf(set, ANNOTATION.deletionApproved) ?? "");
  const isConfirmed = asked?.message === question && approvedAt >= Date.parse(asked.lastTransitionTime ?? "");
  return isConfirmed ? { remove } : { remove: [], question };
}

/** Whether the set must outlast its deletion for a moment, since the garbage collector would delete all at once. */
export const needsFinalizer = (set: ApplicationSet, settings: Settings): boolean =>
  !setPolicy(set, settings).deletes || deletesInReverse(set);

/** What a set that is being deleted does about the Applications that it still has. */
export type Farewell =
  { readonly kind: "release" | "wait" | "done" } | { readonly kind: "delete"; readonly application: Application };

export function farewellOf(set: ApplicationSet, settings: Settings, owned: readonly Application[]): Farewell {
  if (!setPolicy(set, settings).deletes || set.metadata.finalizers?.includes("orphan")) return { kind: "release" };
  if (!deletesInReverse(set) || owned.length === 0) return { kind: "done" };
  if (owned.some(({ metadata }) => metadata.deletionTimestamp)) return { kind: "wait" };
  const rank = (application: Application): number => stepOf(set, application) ?? -1;
  return { kind: "delete", application: owned.reduce((last, each) => (rank(each) > rank(last) ? each : last)) };
}

/** Whether a dropped Application must lose the finalizer that it got before the set began to preserve resources. */
export const losesFinalizer = ({ spec }: ApplicationSet, { metadata }: Application): boolean =>
  Boolean(spec.syncPolicy?.preserveResourcesOnDeletion) &&
  !spec.template.metadata?.finalizers?.length &&
  Boolean(metadata.finalizers?.includes(FINALIZER.resources));
