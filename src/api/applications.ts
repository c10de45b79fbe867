import type {
  Application,
  FieldReport,
  HealthStatus,
  ObjectKey,
  OperationPhase,
  ResourceBlocker,
  SyncStatus,
} from "../model/index.ts";

/** One row of `GET /api/tercet/v1/applications`. */
export interface ApplicationSummary {
  readonly name: string;
  readonly namespace: string;
  readonly project: string;
  readonly labels: Readonly<Record<string, string>>;
  /** Of the first source, without credentials. */
  readonly repoURL: string;
  /** The path, or the chart. */
  readonly path: string;
  readonly targetRevision: string;
  readonly revision: string;
  /** The destination's name or address. */
  readonly cluster: string;
  readonly destinationNamespace: string;
  readonly sync: SyncStatus;
  readonly health: HealthStatus;
  /** Of the running or last operation. */
  readonly phase?: OperationPhase;
  readonly automated: boolean;
  readonly deleting: boolean;
  /** In one line, what is wrong. Absent where nothing is. */
  readonly problem?: string;
  readonly syncedAt?: string;
}

/** The query of that route. A repeated filter matches any of its values. */
export interface ApplicationQuery {
  /** Words, each of which must occur in the name, project, repository, path, destination or a label. */
  readonly search?: string;
  readonly project?: readonly string[];
  readonly cluster?: readonly string[];
  readonly sync?: readonly SyncStatus[];
  readonly health?: readonly HealthStatus[];
  /** `problems`, the default, puts the worst first. */
  readonly sort?: "problems" | "name";
  readonly offset?: number;
  /** 100 unless given, and at most 1,000. */
  readonly limit?: number;
}

export interface ApplicationPage {
  readonly items: readonly ApplicationSummary[];
  /** How many match the query, and how many the caller may see in all. */
  readonly total: number;
  readonly unfiltered: number;
  /** For each filter, how many applications have each value, given the other filters. */
  readonly counts: Readonly<Record<"sync" | "health" | "project" | "cluster", Readonly<Record<string, number>>>>;
}

/** A field of `GET /api/tercet/v1/applications/{name}/diff`. With `words`, a difference says what the CLI says. */
export interface WordedField extends FieldReport {
  readonly words?: { readonly why: string; readonly who?: string; readonly sync: string };
}

/** One link in the chain from the commit to the cause. */
export interface WhyStep {
  readonly kind:
    | "commit"
    | "spec"
    | "source"
    | "cluster"
    | "window"
    | "dependency"
    | "policy"
    | "operation"
    | "wave"
    | "hook"
    | "resource"
    | "field"
    | "pod"
    | "event";
  readonly text: string;
  readonly object?: ObjectKey;
  /** With the kind `field`. */
  readonly field?: FieldReport;
  /** Preformatted lines, such as the end of a log. */
  readonly detail?: string;
}

export interface NextStep {
  readonly text: string;
  /** A shell command that takes it. */
  readonly command?: string;
  /** YAML to paste. */
  readonly snippet?: string;
  /** What a client can offer as a button. */
  readonly action?: "sync" | "prune" | "confirm" | "terminate" | "refresh" | "rollback" | "edit";
}

/** `GET /api/tercet/v1/applications/{name}/why`. */
export interface Why {
  readonly application: string;
  /** `working` needs only patience. */
  readonly state: "well" | "working" | "problem";
  /** The cause in one sentence. */
  readonly summary: string;
  readonly steps: readonly WhyStep[];
  readonly next?: NextStep;
}

export interface DeletedObject extends ObjectKey {
  /** With `confirm`, it goes once someone has confirmed that. */
  readonly action: "delete" | "confirm" | "keep";
  readonly blocker?: ResourceBlocker;
}

/** What deleting an application would do: `GET /api/tercet/v1/applications/{name}/deletion`. */
export interface DeletionView {
  /** Without it, every object is kept and no hook runs. */
  readonly cascade: boolean;
  readonly resources: readonly DeletedObject[];
  /** PreDelete hooks come first. */
  readonly hooks: readonly (ObjectKey & { readonly phase: string })[];
  readonly warnings: readonly string[];
}

/** What the caller may do with one application: `GET /api/tercet/v1/applications/{name}/permissions`. */
export type ApplicationPermissions = Readonly<
  Record<"sync" | "rollback" | "update" | "delete" | "logs" | "actions", boolean>
>;

/** A line of Argo CD's `GET /api/v1/stream/applications`, inside `result`. */
export interface ApplicationChange {
  readonly type: "ADDED" | "MODIFIED" | "DELETED";
  readonly application: Application;
}
