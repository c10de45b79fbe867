import type { ObjectKey, ResourceReport, SyncPhase } from "./public.ts";

/** One object, with only those fields that belong to the list it stands in. */
export interface PlannedResource extends ResourceReport {
  /** A sync cannot change it in place, so it deletes it and creates it again. */
  readonly recreated?: boolean;
  /** It is deleted only once someone confirms that. */
  readonly needsConfirmation?: boolean;
}

export interface PlannedHook extends ObjectKey {
  readonly phase: SyncPhase;
  /** Whether the merge adds or changes the hook. The others run as they do at every sync. */
  readonly changed: boolean;
}

export interface PlannedApplication {
  readonly name: string;
  readonly namespace: string;
  /** What the merge does to the Application. `unknown` is one that could not be checked. */
  readonly change: "added" | "changed" | "removed" | "unknown";
  /** The application whose sync adds, changes or removes this one's manifest. */
  readonly parent?: string;
  /** Whether all that is listed would start with nobody asking for a sync. `sync` says it in words. */
  readonly automatic: boolean;
  readonly sync?: string;
  /** Why it would not render or sync after the merge, or why it could not be checked. */
  readonly error?: string;
  /** What the merge causes. For a removed application, what its deletion takes along. */
  readonly changes: readonly PlannedResource[];
  /** What differs from Git already, and would without the merge. */
  readonly drift: readonly PlannedResource[];
  readonly hooks: readonly PlannedHook[];
  readonly warnings: readonly string[];
}

/** The output of `tercet plan -o json`. */
export interface MergePlan {
  readonly repository: string;
  readonly base: { readonly branch: string; readonly revision: string };
  /** `name` is as it was given. Both are `local` for a working tree. */
  readonly head: { readonly name: string; readonly revision: string; readonly behind: number };
  /** No cluster was asked: the values before the merge are those of the base's renders. */
  readonly offline?: boolean;
  readonly verdict: "unchanged" | "changes" | "incomplete" | "fails";
  /** The affected ones, and those that could not be checked. */
  readonly applications: readonly PlannedApplication[];
  /** How many others were looked at. */
  readonly unaffected: number;
  readonly warnings: readonly string[];
}
