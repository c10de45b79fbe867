// The types that Tercet shares with the users of its library. They ship as they are, so this file imports nothing.

/** A JSON value. Integers beyond 2^53 are `bigint`, and only those. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}

/** What makes two objects the same one. The API version is no part of it. */
export interface ObjectKey {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  /** Empty for a cluster-scoped object. */
  readonly namespace: string;
  readonly name: string;
}

export type SyncStatus = "Synced" | "OutOfSync" | "Unknown";
export type HealthStatus = "Healthy" | "Progressing" | "Suspended" | "Degraded" | "Missing" | "Unknown";

/** Something tolerated that the user should know of. On an Application it becomes a condition. */
export interface Warning {
  /** A condition type that ends in `Warning`. */
  readonly type: string;
  readonly message: string;
  /** Of an `UnknownFieldWarning`: the object, and a JSON pointer to the field. */
  readonly object?: ObjectKey;
  readonly path?: string;
}

/** Why a field is listed. The first four are differences; the others are listed only with `explain`. */
export type Reason = "added" | "changed" | "removed" | "drifted" | "foreign" | "defaulted" | "ignored" | "generated";

/** What is special about a field, beyond its reason. */
export type FieldDetail =
  /** Only the order of a list differs; the values are the items' names. */
  | "order"
  /** The server allows only one of this field and one that Git sets. */
  | "clash"
  /** An autoscaler sets these replicas. */
  | "autoscaled"
  /** Added by hand, and unwanted because of `tercet.dev/hand-edits: revert` or a null in Git. */
  | "hand-edit"
  /** The server refuses to change it. */
  | "immutable";

/** One field of one object. Secret values are already masked. */
export interface FieldReport {
  /** A JSON pointer: into the live object, or into Git's where the cluster lacks the list item. */
  readonly path: string;
  /** The path for people, with list items by name: `spec.template.spec.containers[web].image`. */
  readonly label: string;
  readonly reason: Reason;
  readonly detail?: FieldDetail;
  readonly desired?: Json;
  readonly lastApplied?: Json;
  readonly live?: Json;
  /** Who else wrote the live value, and when that manager last wrote to the object. */
  readonly manager?: string;
  readonly managerTime?: string;
  /** For an ignored field, the rule that covers it. */
  readonly rule?: string;
  /** For a drifted field, the `ignoreDifferences` entry that would leave it alone. */
  readonly ignoreEntry?: JsonObject & { kind: string; jsonPointers?: string[]; jqPathExpressions?: string[] };
}

/** What keeps an object from being deleted, or from being taken from another application. */
export interface ResourceBlocker {
  readonly cause: /** Its own marks, or the application's options. */
    | "mark"
    /** It is another application's, or nobody's. */
    | "owner"
    /** The project or the cluster's Secret forbids it. */
    | "forbidden"
    /** It may have left Git by a slip. */
    | "slip"
    /** Another application declares it, and has yet to take it. */
    | "handover"
    /** It is an Application that is frozen. */
    | "frozen"
    /** Pods still use it. */
    | "rollout"
    /** It would take along what must stay. */
    | "contents"
    /** The sync does not prune. */
    | "unasked"
    /** It cannot be looked for. */
    | "unseen"
    /** It is being deleted already. */
    | "terminating"
    /** It is marked to ask first. */
    | "confirm"
    /** Automation asks first. A requested sync does not. */
    | "confirm-automated"
    /** Whose it is, or what it holds, is not known. It goes once that is confirmed, or in a sync that selects it. */
    | "uncertain";
  /** It continues a sentence about the object. */
  readonly why: string;
}

export interface ResourceReport extends ObjectKey {
  readonly version: string;
  readonly status: SyncStatus;
  readonly requiresPruning: boolean;
  /** What a sync does with it. `keep` is an object that left Git but is protected or already going. */
  readonly action: "create" | "update" | "prune" | "keep" | "none";
  readonly fields: readonly FieldReport[];
  /** Why it is Unknown, why the server will refuse the write and the way out, or why it is kept. */
  readonly message?: string;
  readonly blocker?: ResourceBlocker;
  /** It has left Git, and by IgnoreExtraneous does not make the application OutOfSync. */
  readonly extraneous?: boolean;
  /** Set when the server could not be asked to confirm the verdict, to the cause. */
  readonly unconfirmed?: string;
  /** Under server-side apply the cluster records which fields were applied, but not their values. */
  readonly applyMode?: "client" | "server";
  /** Where Git has it: a file and line, or a template. */
  readonly origin?: string;
  /** With `explain`, for an object that a sync creates: its manifest, masked. */
  readonly manifest?: Json;
}

/** The output of `tercet diff -o json`. */
export interface DiffReport {
  readonly application: string;
  /** Of the first source; `revisions` is there when the application has several. */
  readonly revision: string;
  readonly revisions?: readonly string[];
  readonly status: SyncStatus;
  /** Every managed object, Synced ones too, but no hooks. */
  readonly resources: readonly ResourceReport[];
  readonly warnings: readonly Warning[];
}

export type SyncPhase = "PreSync" | "Sync" | "PostSync" | "SyncFail" | "PreDelete" | "PostDelete";

export interface Task extends ObjectKey {
  /** `none` is an object in sync; `keep` one that left Git and is not pruned. */
  readonly action: "create" | "update" | "none" | "hook" | "prune" | "keep";
  /** `written` is a task of the last wave, whose health the sync did not wait for. */
  readonly state: "pending" | "waiting" | "written" | "succeeded" | "failed";
  readonly message?: string;
}

/** One item of `tercet health -o json`. */
export interface HealthReport {
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  /** Null for a kind with no rule. */
  readonly status: HealthStatus | null;
  readonly message: string;
}

/** While it lasts, an application is not synced, healed or deleted by automation, its parent or its set. */
export interface Freeze {
  readonly by?: string;
  readonly reason: string;
  readonly since?: string;
  /** Without it, the freeze lasts until someone lifts it. */
  readonly until?: string;
  /** The annotation is damaged, or of a later format. */
  readonly unreadable?: boolean;
}

/** A rollback that holds. */
export interface Rollback {
  /** What runs, for each source. */
  readonly revisions: readonly string[];
  /** Absent for a rollback on failure. */
  readonly by?: string;
  readonly at?: string;
}

/** Who would undo an edit or a deletion of an Application, and where to make the change instead. */
export interface Undoing {
  readonly owner: {
    readonly kind: "Application" | "ApplicationSet";
    readonly name: string;
    readonly namespace: string;
  };
  /** `now`: by itself. `later`: with a sync of the parent, or when a freeze or a pause ends. */
  readonly when: "now" | "later";
  /** The edited fields that it would put back. Empty for a deletion, and where its sources cannot be read. */
  readonly fields: readonly string[];
  /** What declares the Application, as far as the caller may see that. */
  readonly files: readonly { readonly repoURL: string; readonly path: string }[];
  readonly message: string;
}

/** One thing that was done to an application. */
export interface ActivityEntry {
  /** When it ended. */
  readonly at: string;
  readonly kind: "sync" | "heal" | "rollback" | "freeze" | "unfreeze" | "edit" | "action" | "restore" | "delete";
  readonly startedAt?: string;
  readonly phase?: "Succeeded" | "Failed";
  readonly user?: string;
  readonly automated?: boolean;
  /** Where no user is known: the parent, the set or the field manager that made an edit. */
  readonly via?: string;
  readonly revisions?: readonly string[];
  /** Of the commit, where Git can tell. */
  readonly author?: string;
  /** A freeze's reason, or an action's name. */
  readonly message?: string;
  readonly until?: string;
  /** Those that an edit has changed. */
  readonly fields?: readonly string[];
  /** How often the same heal or failure came in a row. */
  readonly times?: number;
  readonly created: readonly ObjectKey[];
  readonly changed: readonly ObjectKey[];
  readonly deleted: readonly ObjectKey[];
  /** How many objects each list has no room for. */
  readonly omitted?: { readonly created?: number; readonly changed?: number; readonly deleted?: number };
}

/** A deleted object of which there is a copy. */
export interface SavedObject extends ObjectKey {
  readonly cause: "prune" | "cascade" | "namespace";
  readonly savedAt: string;
  readonly expiresAt: string;
  /** The address of the cluster that it was in, and goes back to. */
  readonly server: string;
  /** Whether its name is taken. Absent where the cluster cannot be asked. */
  readonly exists?: boolean;
  /** A hook or a Job, which would run again. */
  readonly onlyByName?: boolean;
}

export interface RestoredObject extends ObjectKey {
  readonly outcome: "restored" | "exists" | "skipped" | "failed";
  readonly message?: string;
}
