// With model/public.ts, everything that `import … from "tercet"` gives. The build joins the two files into one, and the
// compiler holds the implementation to them. Results may gain keys, and unions may gain members.
import type {
  ActivityEntry,
  DiffReport,
  FieldReport,
  Freeze,
  HealthReport,
  JsonObject,
  ObjectKey,
  RestoredObject,
  SavedObject,
  SyncPhase,
  Task,
  Undoing,
  Warning,
} from "../model/index.ts";

/** One Kubernetes object: plain data, or its text in YAML or JSON. */
export type Manifest = object | string;

/** A failure that the caller can act on. Its message names the cause and the fix. */
export declare class TercetError extends Error {}

/** Where the cluster is, and which version of the sources counts. An unknown option is an error. */
export interface TargetOptions {
  /** A file. By default `$KUBECONFIG`, then `~/.kube/config`, then the pod's service account. */
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  /** Where the settings, projects and credentials lie, if there are any. By default `argocd`. */
  readonly namespace?: string | undefined;
  /** A branch, tag, commit or chart version in place of the only source's `targetRevision`. */
  readonly revision?: string | undefined;
  /** A working tree to read in place of the Git repository. */
  readonly local?: string | undefined;
  /** Run the login program that the destination's cluster Secret names. Without it, such a cluster is an error. */
  readonly allowExec?: boolean | undefined;
}

export interface CompareOptions extends TargetOptions {
  /** Also list the fields that are no difference. */
  readonly explain?: boolean | undefined;
}

/** Compares an Application's sources with the cluster, as `tercet diff -f` does. It changes nothing. */
export declare function compare(application: Manifest, options?: CompareOptions): Promise<DiffReport>;

export interface SyncOptions extends TargetOptions {
  /** Delete the objects that have left Git. */
  readonly prune?: boolean | undefined;
  /** Let `prune` delete everything, when Git renders no objects. */
  readonly allowEmpty?: boolean | undefined;
  /** Approve `Prune=confirm`, and a prune over the limit. */
  readonly confirm?: boolean | undefined;
  /** Give the plan, checked by the server, and change nothing. */
  readonly dryRun?: boolean | undefined;
  /** Renew the passwords, certificates and other values that a chart makes up. */
  readonly regenerate?: boolean | undefined;
  /** Also wait until the last wave is Healthy. */
  readonly wait?: boolean | undefined;
  /** Terminate the sync after this long. */
  readonly timeoutMs?: number | undefined;
  /** Terminates the sync: its running hooks are deleted, what was applied stays, and the result is Failed. */
  readonly signal?: AbortSignal | undefined;
}

export interface Wave {
  readonly phase: SyncPhase;
  readonly wave: number;
  readonly tasks: readonly Task[];
}

export interface SyncReport {
  readonly application: string;
  /** Of the first source; `revisions` is there when the application has several. */
  readonly revision: string;
  readonly revisions?: readonly string[];
  readonly phase: "Succeeded" | "Failed";
  readonly message: string;
  /** Those of the last attempt, in the order that they run. */
  readonly waves: readonly Wave[];
  readonly warnings: readonly Warning[];
}

/** Syncs once, as `tercet sync -f` does. A sync that fails resolves; one that cannot do its work rejects. */
export declare function sync(application: Manifest, options?: SyncOptions): Promise<SyncReport>;

export type GenerateOptions = Pick<TargetOptions, "kubeconfig" | "context" | "namespace" | "local">;

export interface GeneratedApplication {
  /** Passwords in URLs and secret inline values are masked. */
  readonly application: JsonObject;
  /** What gave its parameters: one for each generator of a matrix or a merge. */
  readonly origins: readonly {
    readonly generator: string;
    /** Where the set has it, such as `spec.generators[0].git`. */
    readonly field: string;
    /** The folder, file, cluster, element or pull request. */
    readonly item: string;
    readonly repoURL?: string;
    readonly revision?: string;
  }[];
}

export interface GenerateReport {
  readonly applications: readonly GeneratedApplication[];
  readonly warnings: readonly Warning[];
}

/** An ApplicationSet's Applications. With only list and Git generators, it asks a cluster only if the options name one. */
export declare function generate(set: Manifest, options?: GenerateOptions): Promise<GenerateReport>;

/** Where the Applications are stored. */
export interface StoredOptions extends Pick<TargetOptions, "kubeconfig" | "context" | "namespace"> {
  /** The Applications' namespace, if it is not `namespace`. */
  readonly appNamespace?: string | undefined;
}

/** Either `names`, or `selector` or `project`. */
export interface SelectionOptions extends StoredOptions {
  readonly names?: readonly string[] | undefined;
  /** A label selector, such as `tier=prod`. */
  readonly selector?: string | undefined;
  readonly project?: string | undefined;
}

export interface FreezeOptions extends SelectionOptions {
  readonly reason: string;
  /** Without it, the freeze lasts until someone lifts it. */
  readonly durationMs?: number | undefined;
}

export interface Frozen extends Freeze {
  readonly application: string;
}

/** Keeps automation, parents and sets away from Applications in the cluster, as `tercet app freeze` does. */
export declare function freeze(options: FreezeOptions): Promise<Frozen[]>;

/** Gives the names of the Applications that it has selected. */
export declare function unfreeze(options: SelectionOptions): Promise<string[]>;

export interface RollbackOptions extends StoredOptions {
  /** An entry of the history. By default the one before the latest. */
  readonly id?: number | undefined;
  readonly prune?: boolean | undefined;
  /** Terminate it after this long. By default 10 minutes. */
  readonly timeoutMs?: number | undefined;
}

export interface RollbackReport extends Pick<SyncReport, "application" | "phase" | "message"> {
  readonly revisions: readonly string[];
}

/** Has the controller restore an earlier sync, as `tercet rollback` does, and waits for its end. */
export declare function rollback(name: string, options?: RollbackOptions): Promise<RollbackReport>;

/** Whether a parent or a set would undo an edit, given as the whole edited Application, or `"delete"`. It writes nothing. */
export declare function checkEdit(name: string, edit: Manifest, options?: StoredOptions): Promise<Undoing | undefined>;

/** Who did what to an application, the newest first, as `tercet app activity` lists it. */
export declare function activity(name: string, options?: StoredOptions): Promise<readonly ActivityEntry[]>;

export interface ObjectsReport<Item> {
  readonly items: readonly Item[];
  /** Of copies that cannot be read. */
  readonly warnings: readonly string[];
}

/** The deleted objects of which there is a copy, as `tercet app restore --list` names them. */
export declare function savedObjects(name: string, options?: StoredOptions): Promise<ObjectsReport<SavedObject>>;

export interface RestoreOptions extends StoredOptions {
  /** Without it, everything. */
  readonly resources?: readonly (Pick<ObjectKey, "kind" | "name"> & Partial<ObjectKey>)[] | undefined;
}

/** Puts deleted objects back, as `tercet app restore` does. One that fails does not make it reject. */
export declare function restore(name: string, options?: RestoreOptions): Promise<ObjectsReport<RestoredObject>>;

export interface MergeStates {
  readonly desired: Manifest;
  /** As the API server gives it, with its `managedFields` if there are any. */
  readonly live: Manifest;
  /** By default, what the live object's last-applied annotation or `managedFields` record. */
  readonly lastApplied?: Manifest | undefined;
}

export interface MergeOptions {
  /**
   * The OpenAPI v3 document of the object's API version, such as `/openapi/v3/apis/apps/v1`, or its
   * CustomResourceDefinition. It tells the keys of lists, the defaults and the quantities.
   */
  readonly schema?: object | string | undefined;
  /** Also list the fields that are no difference. */
  readonly explain?: boolean | undefined;
}

export interface MergeReport {
  readonly status: "Synced" | "OutOfSync";
  readonly fields: readonly FieldReport[];
  /** The live object with the changes made. Its record of the last apply is not renewed, and a Secret is masked. */
  readonly merged: JsonObject;
  readonly warnings: readonly Warning[];
}

/** The three-way merge of one object. It does no I/O, so no API server confirms the verdict. */
export declare function merge(states: MergeStates, options?: MergeOptions): MergeReport;

/** A live object's health by the built-in rules. It does no I/O. */
export declare function health(object: Manifest): HealthReport;
