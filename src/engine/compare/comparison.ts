import type { Discovery, ObjectRef } from "../../cluster/index.ts";
import type { Health } from "../../health/index.ts";
import {
  ANNOTATION,
  annotationList,
  type GroupVersionKind,
  type Inventory,
  type KubeObject,
  type ObjectKey,
  type SyncStatus,
  type Warning,
} from "../../model/index.ts";
import type { Rendered } from "../../source/index.ts";
import { childFreezeOf, type Protection } from "../../sync/index.ts";
import type { Context } from "../context.ts";
import type { Desired } from "./desired.ts";
import type { GuardBasis } from "../guard/facts.ts";
import type { PeerClaim } from "../guard/peers.ts";
import type { Listing } from "../live/live.ts";
import type { Compared, Target } from "./target.ts";

/** An object of the application that Git no longer has. */
export interface Extra extends Compared {
  readonly ref: ObjectRef;
  readonly live: KubeObject;
  readonly protection: Protection;
}

/** Whether an object that has left Git makes its application OutOfSync. */
export const countsAsDifference = ({ live }: Pick<Extra, "live">): boolean =>
  !annotationList(live, ANNOTATION.compareOptions).includes("IgnoreExtraneous") && !childFreezeOf(live);

/** An object that the application has deployed and Git no longer has, and that can be neither listed nor read. */
export interface UnseenExtra {
  readonly key: ObjectKey;
  readonly version: string;
  readonly why: string;
}

/** A hook that an earlier sync has left. */
export type LiveHook = Pick<Extra, "key" | "version" | "live" | "health">;

/** All that follows from a render and the cluster's kinds alone. */
export interface Basis {
  /** With the values that a chart has just made up. */
  readonly desired: Desired;
  readonly kinds: readonly GroupVersionKind[];
  /** The kinds and namespaces of the resources and the hooks. */
  readonly inventory: Inventory;
}

/** Git and the cluster, side by side. It holds Secret values: only reports made from it may leave the engine. */
export interface Comparison {
  readonly rendered: Pick<Rendered, "revisions" | "sourceTypes" | "plugins" | "counts" | "digest" | "byOwnKey">;
  readonly syncOptions: readonly string[];
  readonly discovery: Discovery;
  readonly desired: Desired;
  /** What the next comparison of the same render starts from. */
  readonly basis: Basis;
  /** The context's, which tells whether a refresh has been asked for since. */
  readonly notBefore: number | undefined;
  readonly targets: readonly Target[];
  readonly extras: readonly Extra[];
  readonly liveHooks: readonly LiveHook[];
  readonly unseenExtras: readonly UnseenExtra[];
  /** By key id, the targets that no sync takes, since the application that has them still declares them. */
  readonly held: ReadonlyMap<string, PeerClaim>;
  /** The other applications that have a say in an extra or a target. */
  readonly claims: readonly PeerClaim[];
  readonly guardBasis: GuardBasis;
  readonly unseen: Listing["unseen"];
  readonly status: SyncStatus;
  readonly health: Health;
  readonly warnings: readonly Warning[];
  /** Covers what Git has, what is still to be pruned, and the kinds that could not be seen. */
  readonly inventory: Inventory;
}

/** A comparison with what it was made in, ready to be synced. */
export interface Prepared {
  readonly context: Context;
  readonly comparison: Comparison;
}
