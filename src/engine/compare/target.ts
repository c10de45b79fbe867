import type { ObjectRef } from "../../cluster/index.ts";
import type { Ignored, Kept, Subject } from "../../diff/index.ts";
import type { Health } from "../../health/index.ts";
import type { Freeze, KubeObject, ObjectKey, ProblemCode, SyncStatus } from "../../model/index.ts";
import type { RenderedObject } from "../../source/index.ts";
import type { Verdict } from "./verdict.ts";

/** A rendered object, once its made-up values are settled. */
export interface DesiredObject extends RenderedObject, Partial<Omit<Kept, "object">> {
  /** Why they could not be. */
  readonly error?: unknown;
}

export interface Compared {
  readonly key: ObjectKey;
  readonly version: string;
  readonly status: SyncStatus;
  readonly health?: Health;
}

/** An object that Git has. */
export interface Target extends Compared {
  readonly manifest: KubeObject;
  /** What is written in place of the manifest, where made-up values come from a Secret. It must never be shown. */
  readonly completed?: KubeObject;
  readonly origin: string;
  /** Not a manifest, but the namespace that `managedNamespaceMetadata` describes. */
  readonly implied?: boolean;
  /** Absent while the cluster does not serve its kind in this version. */
  readonly ref?: ObjectRef;
  readonly subject?: Subject;
  readonly live?: KubeObject;
  readonly ignored?: Ignored;
  readonly verdict?: Verdict;
  /** The same sync installs or changes its CRD, so the server cannot judge it yet. */
  readonly awaitsCrd?: boolean;
  /** Why it is Unknown, or cannot be written as things stand. */
  readonly problem?: string;
  readonly problemCode?: ProblemCode;
  /** In sync but for its mark, which is only the tracking label. That counts as a stale record, which a sync renews. */
  readonly labelOnly?: boolean;
  /** It is a frozen Application, which counts as in sync and is not written. `differs` is what would hold otherwise. */
  readonly frozen?: { readonly freeze: Freeze; readonly differs: boolean };
  /** Another application that it is tracked to. */
  readonly sharedWith?: string;
}
