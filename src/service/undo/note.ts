import { applyPatch, type Operation as PatchStep } from "rfc6902";
import type { Cluster } from "../../cluster/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  applyMergePatch,
  attempt,
  digestOf,
  editedSince,
  type Json,
  managerOf,
  type NewEntry,
  objectsAt,
  parseJson,
  stateOf,
  stringifyJson,
  timestamp,
  withActivity,
  withEdits,
  withState,
} from "../../model/index.ts";
import { change } from "../applications/requests.ts";

/** What a user has done. The time and the user are added. */
export type Deed = Omit<NewEntry, "at" | "user">;

type Patch = { metadata?: { annotations?: object } } | object[];

/**
 * Argo CD's ApplicationSet controller removes the state, which our controller then holds in memory. One written from
 * here would replace that. One of a later format must stay as it is.
 */
const takesNotes = (application: Application): boolean =>
  annotationOf(application, ANNOTATION.state) === undefined
    ? !objectsAt(application, "metadata", "ownerReferences").some(({ kind }) => kind === "ApplicationSet")
    : attempt(() => stateOf(application)) !== undefined;

function after(application: Application, patch: Patch): Application {
  const [document, plain] = [application, patch].map((each) => parseJson(stringifyJson(each))) as [Json, Json];
  if (!Array.isArray(plain)) return applyMergePatch(document, plain) as Application;
  applyPatch(document, plain as unknown as PatchStep[]);
  return document as Application;
}

/** The same patch, which also notes in the activity what it edits, so that neither is stored without the other. */
export function withNote(latest: Application, patch: Patch, name: string, deed?: Deed): object {
  const [now, user, patched] = [Date.now(), name || undefined, after(latest, patch)];
  if (!takesNotes(latest) || (!deed && digestOf(patched) === digestOf(latest))) return patch;
  // The controller may not have seen an earlier edit yet, which is not this user's.
  const seen = stateOf(latest).activity?.seen ?? digestOf(latest);
  const before = withEdits(latest, seen, { via: managerOf(latest, editedSince(latest, seen)) }, now);
  const edited = withEdits(withState(patched, { activity: stateOf(before).activity }), digestOf(latest), { user }, now);
  const noted = deed ? withActivity(edited, { at: timestamp(now), user, ...deed }) : edited;
  const { annotations } = noted.metadata;
  if (Array.isArray(patch)) return [...patch, { op: "add", path: "/metadata/annotations", value: annotations }];
  const state = { [ANNOTATION.state]: annotations?.[ANNOTATION.state] };
  return { ...patch, metadata: { ...patch.metadata, annotations: { ...patch.metadata?.annotations, ...state } } };
}

/**
 * Notes something that is done already, and that stands even if the Application may not be written. `follows` gives what
 * else it changes in the state.
 */
export async function noteAfterwards(
  cluster: Cluster,
  { metadata: { namespace = "", name, uid } }: Application,
  user: string,
  deed: Deed,
  follows = (latest: Application): Application => latest,
): Promise<Application | undefined> {
  const patchOf = (latest: Application): object =>
    latest.metadata.uid === uid && takesNotes(latest) ? withNote(follows(latest), {}, user, deed) : {};
  return change(cluster, namespace, name, patchOf).catch(() => undefined);
}
