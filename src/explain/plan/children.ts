import { mayHoldSets } from "../../access/index.ts";
import type { Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  IN_CLUSTER,
  isSetKind,
  jsonEqual,
  type KubeObject,
  keyId,
  keyOf,
  type PlannedResource,
} from "../../model/index.ts";
import type { SetSubject, Subject } from "./family.ts";

export const asApplication = (object: KubeObject): Application => object as unknown as Application;

interface Children {
  readonly parent: string;
  /** Whether the parent applies, and whether it prunes, by itself. */
  readonly applies: boolean;
  readonly prunes: boolean;
  /** Each child as the parent's sync would leave it, and as the cluster has it. */
  readonly wanted: readonly { readonly after: KubeObject; readonly live?: KubeObject }[];
  readonly unwanted: readonly KubeObject[];
  /** What the merge does to the parent's objects. */
  readonly changes: readonly PlannedResource[];
  /** What differs without the merge, and goes along with a sync that the merge sets off. */
  readonly drift?: readonly PlannedResource[];
}

/** What becomes of each child. One whose spec the merge does not touch goes on as the cluster has it. */
export function subjectsOf(children: Children): Subject[] {
  const { parent: name, applies, prunes, wanted, unwanted, changes, drift = [] } = children;
  const byKey = new Map(changes.map((change) => [keyId(change), change]));
  const changeTo = (object: KubeObject): PlannedResource | undefined => byKey.get(keyId(keyOf(object)));
  const reverted = new Set(applies ? drift.map(keyId) : []);
  return [
    ...wanted.map(({ after, live }): Subject => {
      const before = live && asApplication(live);
      if (before && jsonEqual(before.spec, after.spec))
        return { ...unchanged(before), adopted: Boolean(changeTo(after)) };
      if (!changeTo(after) && !reverted.has(keyId(keyOf(after)))) return unchanged(before ?? asApplication(after));
      return { before, after: asApplication(after), parent: { name, automatic: applies } };
    }),
    ...unwanted.map(
      (live): Subject =>
        changeTo(live)?.action === "prune" ||
        changeTo(live)?.needsConfirmation ||
        changeTo(live)?.blocker?.cause === "frozen"
          ? { before: asApplication(live), parent: { name, automatic: prunes && !changeTo(live)?.needsConfirmation } }
          : unchanged(asApplication(live)),
    ),
  ];
}

export const unchanged = (application: Application): Subject => ({ before: application, after: application });

/** Whether an object is a set that this installation runs. */
export const isOwnSet = (object: KubeObject, { server }: { server: string }, home: Home): boolean =>
  server === IN_CLUSTER.server && isSetKind(keyOf(object)) && mayHoldSets(home, object.metadata.namespace ?? "");

/** A parent changes and prunes its sets as it does its Applications. */
export const setSubjectsOf = (children: Children): SetSubject[] => subjectsOf(children) as unknown as SetSubject[];

export const unchangedSet = (set: ApplicationSet): SetSubject => ({ before: set, after: set });
