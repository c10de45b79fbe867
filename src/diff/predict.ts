import {
  ANNOTATION,
  annotationOf,
  canonicalJson,
  type FieldSchema,
  isObject,
  type Json,
  type JsonObject,
  jsonEqual,
  type KubeObject,
  numberAt,
  type Path,
  stringifyJson,
} from "../model/index.ts";
import { type Decision, siteId } from "./merge/decision.ts";
import { type IgnoredPath, ignoresFrom } from "./merge/ignores.ts";
import { hasDuplicateKeys, siteAt } from "./merge/list-items.ts";
import { Merge } from "./merge/merge.ts";
import { HAND_TOOLS, hasRole, type Owners, ownersOf, ownersOfField } from "./merge/owners.ts";
import { contentOf, lastAppliedOf, type UnknownField, withoutNulls } from "./prepare.ts";
import type { Site } from "./merge/site.ts";

/** One object in Git, and the rules under which it is compared and written. */
export interface Subject {
  /** Prepared. */
  readonly desired: KubeObject;
  readonly schema: FieldSchema | undefined;
  /** The fields of the manifest that the schema lacks. `desired` is without them. */
  readonly unknownFields?: readonly UnknownField[];
  /** Refuse the object for an unknown field. */
  readonly validate?: boolean;
  /** The kind has no status subresource. */
  readonly statusIsContent?: boolean;
  /** The made-up fields in which `desired` has the cluster's value, and the record of all made-up ones. */
  readonly kept?: readonly Path[];
  readonly generatedRecord?: string;
  /** The record of the fields that hold decrypted values. */
  readonly maskedRecord?: string;
  readonly serverSide?: boolean;
  /** Under server-side apply, leave alone a last-applied annotation that another tool wrote. */
  readonly keepOthersRecord?: boolean;
  /** Globs of the managers that are people's tools, beyond kubectl and helm. */
  readonly handTools?: readonly string[];
  readonly revertHandEdits?: boolean;
  readonly autoscaled?: boolean;
  readonly holdReplicas?: boolean;
  /** Delete every field that Git lacks, whoever wrote it. */
  readonly replace?: boolean;
}

export interface Ignored {
  readonly paths: readonly IgnoredPath[];
  /** The rule for each manager whose fields are ignored. */
  readonly managers: ReadonlyMap<string, string>;
}

export const NOTHING_IGNORED: Ignored = { paths: [], managers: new Map() };

/** After a rejection by the server: the ids of others' fields to delete, and whether assigned values stay. */
export interface Concessions {
  readonly evicted: readonly string[];
  readonly keepAssigned: boolean;
}

export const NO_CONCESSIONS: Concessions = { evicted: [], keepAssigned: false };

/** `unrecorded` is a patch with no record, for an object that neither mode can hold. */
export type ApplyMode = "client" | "server" | "unrecorded";

/** The object after a sync. The diff and the write both come from this, and from nothing else. */
export interface Prediction {
  readonly subject: Subject;
  readonly live: KubeObject;
  readonly concessions: Concessions;
  readonly mode: ApplyMode;
  readonly content: JsonObject;
  /** Whether `content` covers the status: it is content, and Git has one or had one. */
  readonly withStatus: boolean;
  /** The content that a server-side apply sends. */
  readonly sent: JsonObject;
  readonly decisions: readonly Decision[];
  /** Whether the record of what we applied says what Git says. */
  readonly recordCurrent: boolean;
  /** Whether the object has a last-applied annotation that counts. */
  readonly hasLastApplied: boolean;
}

const ANNOTATIONS_LIMIT = 262_144;

export const lastAppliedText = (desired: KubeObject): string => `${canonicalJson(desired)}\n`;

function fitsLastApplied({ desired, maskedRecord }: Subject, live: KubeObject | undefined): boolean {
  const marks = maskedRecord && { [ANNOTATION.masked]: maskedRecord };
  const annotations = { ...live?.metadata.annotations, ...desired.metadata.annotations, ...marks };
  // As long as `lastAppliedText`, whose sorting takes several times as long.
  const all = Object.entries({ ...annotations, [ANNOTATION.lastApplied]: `${stringifyJson(desired)}\n` });
  return all.reduce((size, [key, value]) => size + Buffer.byteLength(key + value), 0) <= ANNOTATIONS_LIMIT;
}

/** `content` is what the object will hold. */
export function applyModeOf(subject: Subject, live?: KubeObject, content: Json = subject.desired): ApplyMode {
  const { schema, serverSide } = subject;
  if (!serverSide && fitsLastApplied(subject, live)) return "client";
  // The server refuses to apply a list with duplicate keys, and an apply would merge away those of others.
  if (!hasDuplicateKeys(content, schema)) return "server";
  return fitsLastApplied(subject, live) ? "client" : "unrecorded";
}

function weWroteLastApplied(owners: Owners): boolean {
  const path = ["metadata", "annotations", ANNOTATION.lastApplied];
  return hasRole(path.reduce(ownersOfField, owners), "updated");
}

/** kubectl and Argo CD spell the same record differently. */
function meaningOf(content: JsonObject, schema: FieldSchema | undefined): Json {
  const { metadata, ...rest } = withoutNulls(content, schema) as JsonObject;
  const filled = Object.entries(isObject(metadata) ? metadata : {}).filter(([, value]) => !jsonEqual(value, {}));
  return { ...rest, metadata: Object.fromEntries(filled) };
}

/** The merge finds a kept value equal to Git's, and says nothing of it unless a rule ignores it. */
function keptDecisions({ kept = [] }: Subject, root: Site, made: readonly Decision[]): Decision[] {
  const decided = new Set(kept.length > 0 ? made.map(({ site }) => siteId(site)) : []);
  return kept
    .flatMap((path) => siteAt(root, path) ?? [])
    .filter((site) => site.live !== undefined && !decided.has(siteId(site)))
    .map((site) => ({ site, reason: "generated", shown: { live: site.live } }));
}

export function predict(
  subject: Subject,
  live: KubeObject,
  ignored: Ignored = NOTHING_IGNORED,
  concessions: Concessions = NO_CONCESSIONS,
): Prediction {
  const { schema, statusIsContent = false } = subject;
  const desired = contentOf(subject.desired, statusIsContent);
  const owners = ownersOf(live, [...HAND_TOOLS, ...(subject.handTools ?? [])]);
  const disregarded = subject.serverSide && subject.keepOthersRecord && !weWroteLastApplied(owners);
  const lastApplied = disregarded ? undefined : lastAppliedOf(live, schema, statusIsContent);
  const withStatus =
    statusIsContent &&
    ((desired.status ?? lastApplied?.status) !== undefined || hasRole(ownersOfField(owners, "status"), "applied"));
  const present = contentOf(live, withStatus);

  // A server-side apply records no values, so one annotation keeps the one that tells a commit from an autoscaler.
  const replicas = numberAt(desired, "spec", "replicas");
  const appliedReplicas = replicas === undefined ? undefined : annotationOf(live, ANNOTATION.appliedReplicas);
  const replicasRecord = appliedReplicas === undefined ? undefined : { spec: { replicas: Number(appliedReplicas) } };

  const merge = new Merge({
    hasLastApplied: lastApplied !== undefined,
    hasApplyEntry: hasRole(owners, "applied"),
    unrecorded: lastApplied === undefined && hasRole(owners, "updated") && hasDuplicateKeys(present, schema),
    ignoredManagers: ignored.managers,
    revertHandEdits: subject.revertHandEdits ?? false,
    autoscaled: subject.autoscaled ?? false,
    holdReplicas: subject.holdReplicas ?? false,
    evicted: new Set(concessions.evicted),
    keepAssigned: concessions.keepAssigned,
  });
  const root: Site = {
    address: [],
    desired,
    lastApplied: lastApplied ?? replicasRecord,
    live: present,
    schema,
    owners,
    within: subject.replace ? "replaced" : undefined,
    ignores: ignoresFrom(ignored.paths.filter(({ path }) => path.length > 0)),
  };
  const { value, sent } = merge.at(root);

  const mode = applyModeOf(subject, live, value);
  const recordCurrent = {
    client: () =>
      lastApplied !== undefined &&
      !hasRole(owners, "applied") &&
      jsonEqual(meaningOf(lastApplied, schema), meaningOf(desired, schema)),
    server: () =>
      merge.applyEntryCurrent && lastApplied === undefined && (replicasRecord?.spec.replicas ?? replicas) === replicas,
    unrecorded: () => lastApplied === undefined,
  }[mode]();
  return {
    subject,
    live,
    concessions,
    mode,
    content: value as JsonObject,
    withStatus,
    sent: sent as JsonObject,
    decisions: [...merge.decisions, ...keptDecisions(subject, root, merge.decisions)],
    recordCurrent:
      recordCurrent &&
      annotationOf(live, ANNOTATION.generated) === subject.generatedRecord &&
      annotationOf(live, ANNOTATION.masked) === subject.maskedRecord,
    hasLastApplied: lastApplied !== undefined,
  };
}
