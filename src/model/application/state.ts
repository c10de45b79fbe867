import { attempt } from "../attempt.ts";
import { TercetError } from "../errors.ts";
import { isObject, own } from "../json/json.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { annotationOf } from "../kubernetes/object.ts";
import type { Rollback } from "../public.ts";
import type { InlineVerdicts } from "./inline-secrets.ts";
import type { Application, ResourceResult } from "./types.ts";

const VERSION = 1;

/** Where an application may have objects: for each kind id, the namespaces (`""` for a cluster-scoped kind). */
export type Inventory = Readonly<Record<string, readonly string[]>>;

export interface FailedSync {
  readonly fingerprint?: string;
  readonly options?: string;
  /** Stands for its sources and revisions. */
  readonly of: string;
  readonly message?: string;
}

/**
 * Tercet's own memory of an Application, in the annotation `tercet.dev/state`: Argo CD's CRD would prune a status field.
 * A fingerprint stands for all that Git and the spec ask for.
 */
export interface State {
  readonly inventory?: Inventory;
  /** Which inline values land in a Secret, so that any replica can hide them without a render. */
  readonly inline?: InlineVerdicts;
  /** The fingerprint that the cluster last had in full. Differences from it are drift. */
  readonly deployed?: string;
  /** The fingerprint whose sync may have put off a prune or a handover, which then needs no self-heal. */
  readonly deferred?: string;
  /** The prunes that wait for a confirmation, and the `deletion-approved` that was there before, and so is none. */
  readonly awaiting?: { readonly id: string; readonly since: string; readonly approval?: string };
  /** The sources, of several, that are known to render nothing. */
  readonly emptySources?: readonly string[];
  /** The plugins of the last render, without which there is no next one. */
  readonly plugins?: readonly string[];
  /** Of the operation in `status.operationState`. */
  readonly operation?: {
    readonly id: string;
    readonly startedAt: string;
    readonly fingerprint?: string;
    /** Stands for the parts of the spec that say how to sync. */
    readonly options?: string;
    readonly destination?: string;
    /** Argo CD began it. */
    readonly inherited?: boolean;
    readonly terminated?: boolean;
    /** A freeze ended it, which says nothing against its revision. */
    readonly frozen?: boolean;
    /** What a dry run has replaced in the status. */
    readonly failedBefore?: FailedSync;
  };
  /** When the last operation that Argo CD ran began. */
  readonly inherited?: string;
  /** The history entry that a failed revision is rolled back to. */
  readonly lastGood?: number;
  /** A rollback holds while Git keeps this fingerprint. */
  readonly held?: {
    readonly fingerprint: string;
    readonly message: string;
    /** It also holds while Git keeps the revisions and sources of this `deploymentId`. */
    readonly of?: string;
    /** Automated sync was off. */
    readonly manual?: boolean;
    /** Once the rollback has succeeded. */
    readonly restored?: Rollback & { readonly fingerprint?: string };
  };
  /** The packed log of activity.ts, and the digest by which edits.ts tells an edit. */
  readonly activity?: { readonly log?: string; readonly seen?: string };
  readonly deletion?: { readonly attempt: number; readonly hooks: readonly ResourceResult[] };
}

const isText = (value: unknown): boolean => typeof value === "string";
const hasTexts = (value: unknown, ...keys: string[]): boolean => keys.every((key) => isText(own(value, key)));
const isListOf = (value: unknown, isItem: (item: unknown) => boolean): boolean =>
  Array.isArray(value) && value.every(isItem);

/** Anyone who may edit the Application may edit the annotation, so a part counts only if it has its shape. */
const IS_WHOLE: Readonly<Record<keyof State, (value: unknown) => boolean>> = {
  inventory: (value) => isObject(value) && Object.values(value).every((namespaces) => isListOf(namespaces, isText)),
  inline: isObject,
  deployed: isText,
  deferred: isText,
  awaiting: (value) => hasTexts(value, "id", "since"),
  emptySources: (value) => isListOf(value, isText),
  plugins: (value) => isListOf(value, isText),
  inherited: isText,
  operation: (value) => hasTexts(value, "id", "startedAt"),
  lastGood: Number.isInteger,
  held: (value) => hasTexts(value, "fingerprint", "message"),
  activity: (value) => isObject(value) && Object.values(value).every(isText),
  deletion: (value) => Number.isInteger(own(value, "attempt")) && isListOf(own(value, "hooks"), isObject),
};

const PARTS = Object.entries(IS_WHOLE);

/** A damaged annotation counts as none, since all of it can be found out again. One from a later version does not. */
function readState(text: string, uid: string | undefined): State {
  const stored: unknown = attempt(() => JSON.parse(text));
  if (!isObject(stored) || typeof stored.version !== "number") return {};
  if (stored.version > VERSION) {
    throw new TercetError(
      `The annotation ${ANNOTATION.state} was written by a later Tercet (format ${stored.version}). Upgrade, or remove the annotation.`,
    );
  }
  // A copy, or one restored from a backup, tells of what another Application has done, perhaps on another cluster.
  if (stored.uid !== undefined && stored.uid !== uid) return {};
  for (const [key, isWhole] of PARTS) if (key in stored && !isWhole(stored[key])) stored[key] = undefined;
  return stored as State;
}

/** One decision reads the same state many times in a row. */
let lastRead: { readonly text: string; readonly uid: string | undefined; readonly state: State } | undefined;

export function stateOf(application: Application): State {
  const [text = "{}", { uid }] = [annotationOf(application, ANNOTATION.state), application.metadata];
  if (lastRead?.text !== text || lastRead.uid !== uid) lastRead = { text, uid, state: readState(text, uid) };
  return lastRead.state;
}

export function withState(application: Application, change: Partial<State>): Application {
  const text = JSON.stringify({ version: VERSION, uid: application.metadata.uid, ...stateOf(application), ...change });
  const annotations = { ...application.metadata.annotations, [ANNOTATION.state]: text };
  return { ...application, metadata: { ...application.metadata, annotations } };
}

/** The state's note on the stored operation. It does not count for one that Argo CD has run since. */
export function operationNote(application: Application): State["operation"] {
  const { operation } = stateOf(application);
  return operation?.startedAt === application.status?.operationState?.startedAt ? operation : undefined;
}

/** Forgets what was deployed once Argo CD has run an operation since. Its history then tells. */
export function afterArgo(application: Application): Application {
  const inherited = application.status?.operationState?.startedAt;
  if (!inherited || operationNote(application) || stateOf(application).inherited === inherited) return application;
  return withState(application, { inherited, deployed: undefined, operation: undefined, held: undefined });
}

/** The rollback that has succeeded and still holds. It never throws, since lists ask it of every application. */
export function rollbackOf(application: Application): Rollback | undefined {
  const { revisions, by, at } = attempt(() => stateOf(application))?.held?.restored ?? {};
  if (!revisions || !isListOf(revisions, isText)) return undefined;
  return { revisions, ...(isText(by) && { by }), ...(isText(at) && { at }) };
}

/** Whether the last operation was ended by a freeze, and so is still to be done. */
export const wasEndedByFreeze = (application: Application): boolean =>
  Boolean(attempt(() => operationNote(application))?.frozen);
