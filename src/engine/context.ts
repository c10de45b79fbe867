import type { Cluster } from "../cluster/index.ts";
import {
  type Application,
  describeKey,
  keyOf,
  type KubeObject,
  type ObjectKey,
  type Settings,
} from "../model/index.ts";
import type { Clock } from "../platform/index.ts";
import type { Scripts } from "../scripts/index.ts";
import type { Reach } from "../home/index.ts";
import type { Peers } from "./guard/peers.ts";
import type { LiveState } from "./live/live.ts";
import type { VerdictMemory } from "./compare/verdict-memory.ts";

/** Where the copies of deleted objects go: the home namespace, which may lie in another cluster. */
export interface CopyKeeper {
  readonly cluster: Cluster;
  readonly namespace: string;
  onSaved(): void | Promise<void>;
  /** Says what is deleted without a copy, and why. */
  onUnsaved(message: string): void;
}

/** One application and its destination: all that a comparison or a sync works with. */
export interface Context {
  readonly application: Application;
  /** The name in tracking ids. */
  readonly instance: string;
  readonly settings: Settings;
  /** The destination's address as Argo CD's settings write it. */
  readonly server: string;
  /** Under impersonation it is the service account, while `live` reads with the cluster's own credentials. */
  readonly cluster: Cluster;
  /** Where the cluster's Secret lets Tercet look. Absent means everywhere. */
  readonly reach?: Reach;
  /** Why the project or the cluster's Secret keeps an object from being read, written or deleted. */
  readonly forbidden?: (key: ObjectKey) => string | undefined;
  readonly live: LiveState;
  /** The other applications, whose objects must not be deleted or taken. */
  readonly peers?: Peers;
  /** Absent where nothing is deleted. */
  readonly copies?: CopyKeeper;
  readonly scripts: Scripts;
  readonly memory: VerdictMemory;
  readonly clock: Clock;
  /** Why no dry run may be sent. Differences are then judged by the schema alone. */
  readonly cannotAsk?: string;
  /** Whether a failed hook's message ends in its log. Only where it goes to the owner of the credentials, and is not stored. */
  readonly showsLogs?: boolean;
  /** Cached discovery, schemas and verdicts will do if they date from this time or later. */
  readonly notBefore?: number;
}

/** A sentence for each of these objects that may not be written. */
export function refusalsOf({ forbidden }: Context, objects: readonly KubeObject[]): string[] {
  return objects.flatMap((object) => {
    const key = { ...keyOf(object), name: object.metadata.name ?? object.metadata.generateName ?? "" };
    const why = forbidden?.(key);
    return why ? `${describeKey(key)}: ${why}` : [];
  });
}
