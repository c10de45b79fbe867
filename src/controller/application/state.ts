import { type Activity, type OperationProgress, VerdictMemory } from "../../engine/index.ts";
import type { Application, ObjectKey, OperationState, RenderWait, SyncView } from "../../model/index.ts";
import type { ComparisonSummary, Duties, Heals } from "../../policy/index.ts";
import { Dropped } from "../../source/index.ts";
import type { Services } from "../services.ts";
import type { Connection } from "./connection.ts";
import type { ApplicationRecord } from "./record.ts";
import type { CheckedSpec } from "./spec.ts";

/** One question to Git about an application's sources, and its answer once that has come. */
export interface Resolution {
  readonly sources: unknown;
  revisions?: readonly string[];
  error?: unknown;
  /** A refresh was asked for after it. */
  precedesRefresh?: boolean;
  /** Git may well have moved since, so that to act on it could undo a later commit. */
  outdated?: boolean;
}

/** One that is under way. */
export interface Question extends Resolution {
  readonly stop: AbortController;
  answered?: Promise<void>;
}

/** An answer will do if it is from `notBefore` or later. With `hard`, nothing rendered earlier will. */
export interface Freshness {
  readonly notBefore: number;
  readonly hard?: boolean;
}

interface Running {
  readonly stop: AbortController;
  /** Ends its wait for a sync window or a retry. */
  woken: AbortController;
}

export interface RunningSync extends Running {
  readonly kind: "sync";
  readonly automated: boolean;
  activity: Activity;
  /** It has begun before its start is stored. */
  ahead?: boolean;
  /** A freeze has told it to end. */
  frozen?: boolean;
  progress?: OperationProgress;
  /** Its final state, which a pass has yet to store. One that was `interrupted` must be resumed. */
  end?: OperationState | "interrupted";
}

export interface RunningDeletion extends Running {
  readonly kind: "deletion";
  readonly duties: Duties & { readonly cascade: string };
}

/** All that the controller keeps of one Application in memory. A restart loses it, and nothing else. */
export interface WorkerState {
  /** Only a pass sets it, since it says which spec the comparison under way is of. */
  spec?: CheckedSpec;
  /** Git's last answer, the question under way, and how fresh the next answer must be, if one is wanted. */
  resolved?: Resolution;
  asking?: Question;
  wanted?: Freshness;
  /** How many questions in a row were dropped for a later commit. */
  dropped?: number;
  /** Ends the present pass's wait for its render, and for memory. */
  passing?: AbortController;
  waitsFor?: RenderWait;
  /** How recent the answers of Git, and the cluster's kinds and schemas, must be. */
  gitNotBefore: number;
  clusterNotBefore?: number;
  verdicts: VerdictMemory;
  /** The last comparison, and what it was made of. `changes` is the live state's count at the time. */
  compared?: {
    readonly summary: ComparisonSummary;
    readonly spec: unknown;
    readonly digest: string;
    readonly changes: number;
  };
  /** Counts how often earlier comparisons have become worthless, so that one under way is not kept either. */
  generation: number;
  /** Counts how often even the verdicts on unchanged objects have. */
  epoch: number;
  orphans: readonly ObjectKey[];
  running?: RunningSync | RunningDeletion;
  /** The plan of the last sync, where the status does not tell all of it. */
  lastSync?: { readonly startedAt: string; readonly view: SyncView };
  heals: Heals;
  /** The other applications whose changes call for a pass. */
  awaits?: "any" | readonly string[];
  /** The fingerprint that was deployed when this controller first compared it. */
  foundWith?: string;
  /** For each thing that is done once, what it was last done for. */
  readonly doneFor: Partial<Record<"heals" | "records" | "peers" | "dependency", string>>;
}

/** What the steps of a pass work with. */
export interface Worker {
  readonly services: Services;
  readonly record: ApplicationRecord;
  readonly connection: Connection;
  /** Aborts when the controller lets go of the application. */
  readonly signal: AbortSignal;
  readonly state: WorkerState;
  invalidate(cause: Cause): void;
}

/** Why what a worker knows may no longer hold. */
export type Cause =
  /** `poll`: the interval is over. `git`: Git may have moved, as after a push, a change of the settings, or a failure. */
  | { readonly kind: "poll" | "git"; readonly notBefore: number }
  /** Git has moved, or the spec has changed. Whoever turns pruning on means it for what Git has now. */
  | { readonly kind: "sources"; readonly notBefore: number }
  /** The refresh annotation. */
  | ({ readonly kind: "refresh" } & Freshness)
  /** `rules`: the project, the account to act as or the settings. `connection`: the cluster has gone or come back. */
  | { readonly kind: "rules" | "connection" }
  /** The Application's operation, finalizers or annotations. */
  | { readonly kind: "application"; readonly application: Application }
  /** Something that a pass reads anyway: a watched object, another application, Git's answer, the running work. */
  | { readonly kind: "input" };

export const initialState = (): WorkerState => ({
  gitNotBefore: Date.now(),
  verdicts: new VerdictMemory(),
  generation: 0,
  epoch: 0,
  orphans: [],
  heals: new Map(),
  doneFor: {},
});

export const runningSync = ({ running }: WorkerState): RunningSync | undefined =>
  running?.kind === "sync" ? running : undefined;

/** Drops what a cause has made worthless. */
export function forget(state: WorkerState, cause: Cause): void {
  const { kind } = cause;
  const hard = kind === "refresh" && cause.hard;
  if ("notBefore" in cause || kind === "connection") {
    const notBefore = Math.max("notBefore" in cause ? cause.notBefore : Date.now(), state.wanted?.notBefore ?? 0);
    state.wanted = { notBefore, hard: hard || state.wanted?.hard };
  }
  for (const resolution of [state.resolved, state.asking]) {
    if (resolution && kind === "sources") resolution.outdated = true;
    if (resolution && kind === "refresh") resolution.precedesRefresh = true;
  }
  if (kind === "sources" || (kind === "application" && cause.application.metadata.deletionTimestamp))
    state.passing?.abort(new Dropped());
  if (kind === "refresh") state.clusterNotBefore = cause.notBefore;
  // Under other rules, the server's verdicts may have been given to another account.
  if (hard || kind === "rules") state.verdicts = new VerdictMemory();
  if (hard || kind === "rules" || kind === "connection") state.epoch++;
  const isVolatile = "notBefore" in cause && state.compared?.summary.volatile;
  if (isVolatile || kind === "refresh" || kind === "rules" || kind === "connection") {
    state.compared = undefined;
    state.generation++;
  }
}
