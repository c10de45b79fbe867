import type { Project } from "../access/index.ts";
import type { Health } from "../health/index.ts";
import type {
  Application,
  ApplicationStatus,
  FieldReport,
  InlineVerdicts,
  Inventory,
  ObjectKey,
  ResourceStatus,
  SyncStatus,
  Warning,
} from "../model/index.ts";

/** An object that an automated sync would write or prune. */
export interface Pending {
  readonly key: ObjectKey;
  readonly prune: boolean;
  /** Another application has it. */
  readonly shared: boolean;
  /** A child Application that Git has changed, as it may have while a freeze kept its parent away. */
  readonly changedChild?: boolean;
  /** A missing Job that deletes itself when it has finished. */
  readonly expired: boolean;
  readonly drifted: readonly Pick<FieldReport, "path" | "label" | "reason" | "manager" | "ignoreEntry">[];
}

/** An object that has left Git, and that automation prunes only once that is confirmed. */
export interface HeldPrune {
  readonly key: ObjectKey;
  readonly uid: string | undefined;
  readonly why: string;
}

/** What the status and the policy need of a comparison. It holds no object, so it is cheap to keep. */
export interface ComparisonSummary {
  readonly revisions: readonly string[];
  readonly sourceTypes: readonly string[];
  readonly plugins?: readonly string[];
  /** Changes when a full sync is called for, and not with a commit that renders the same. */
  readonly fingerprint: string;
  readonly status: SyncStatus;
  readonly health: Health;
  readonly resources: readonly ResourceStatus[];
  /** Those that earlier syncs have left. They are only shown. */
  readonly hooks?: readonly ResourceStatus[];
  readonly conditions: readonly Warning[];
  /** Images and links, for `status.summary`. */
  readonly overview: NonNullable<ApplicationStatus["summary"]>;
  readonly inventory: Inventory;
  readonly inline?: InlineVerdicts;
  readonly pending: readonly Pending[];
  readonly heldPrunes: readonly HeldPrune[];
  /** A prune or a handover is put off, and may fall due while Git renders the same. */
  readonly defers: boolean;
  /** The other applications that have a say in one of its objects, and their `declarationsId` at the time. */
  readonly claims: readonly { readonly key: string; readonly declarations: string }[];
  readonly emptySources: readonly string[];
  /** Pruning would delete every object. */
  readonly empty: boolean;
  /** Git has hooks for a sync, and nothing else. */
  readonly onlyHooks: boolean;
  /** Git has an object or a hook that the project or the cluster's Secret forbids. */
  readonly forbidden?: boolean;
  readonly deleteHooks: readonly ("PreDelete" | "PostDelete")[];
  /** It may come out differently with no change to Git or to any watched object. */
  readonly volatile: boolean;
  /** A watch or a dry run has failed for now, so it is made again soon. */
  readonly provisional: boolean;
}

/** All that a decision goes by. */
export interface Situation {
  readonly application: Application;
  readonly summary: ComparisonSummary;
  readonly project: Project | undefined;
  readonly now: number;
  readonly cluster?: { readonly skipReconcile: boolean };
  readonly readOnly?: boolean;
  /** When each object was last healed. Only a controller knows. */
  readonly heals?: Heals;
  /** Another Application, by `namespace/name`. Without it, dependencies count as met. */
  readonly find?: (key: string) => Application | undefined;
  /** The applications that deploy to the same cluster, and those that did until they were deleted a short while ago. */
  readonly neighbours?: () => readonly Application[];
}

/** How often and when one object was healed. */
export interface Heal {
  readonly count: number;
  readonly at: number;
  readonly pending: Pending;
  /** How many heals in a row each field and manager has caused. */
  readonly streaks: ReadonlyMap<string, number>;
}

/** By key id. */
export type Heals = ReadonlyMap<string, Heal>;
