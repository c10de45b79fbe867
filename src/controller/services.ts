import { LRUCache } from "lru-cache";
import { Cluster, type Fence } from "../cluster/index.ts";
import { type Comparison, Declarations } from "../engine/index.ts";
import type { Home } from "../home/index.ts";
import type { Application, ApplicationSet, Warning } from "../model/index.ts";
import type { Clock, Log } from "../platform/index.ts";
import type { Scripts } from "../scripts/index.ts";
import { memoryShares, type Sources } from "../source/index.ts";
import { EventStream } from "./events.ts";
import type { Applications } from "./stores/applications.ts";
import type { Destinations } from "./cache/destinations.ts";

/** A comparison, and the worker's spec and epoch that it was made for. */
interface KeptComparison {
  readonly spec: unknown;
  readonly epoch: number;
  readonly comparison: Comparison;
}

/** They hold every object, so they are kept within a limit for all, and only for a few minutes. */
export const keptComparisons = (): Services["comparisons"] =>
  new LRUCache({
    maxSize: Math.floor(memoryShares().comparisons),
    ttl: 300_000,
    ttlAutopurge: true,
  });

/** Long enough for a watch that lags. Of a great many that go at once, the last are kept. */
export const departedApplications = (): Services["departed"] =>
  new LRUCache({ max: 100, ttl: 10 * 60_000, ttlAutopurge: true });

/** What the work on every application shares. */
export interface Services {
  readonly applications: Applications;
  readonly destinations: Destinations;
  readonly sources: Sources;
  readonly scripts: Scripts;
  readonly declarations: Declarations;
  /** The cluster that holds the Applications. */
  readonly local: Cluster;
  readonly events: EventStream;
  /** The last comparisons of large applications that are changing, by their keys. */
  readonly comparisons: LRUCache<string, KeptComparison>;
  /** Applications that have just gone, by their keys. Their last writes may still be on the way to another's watch. */
  readonly departed: LRUCache<string, Application>;
  /** Every write passes it. Each worker is given that of its application. */
  readonly fence: Fence;
  readonly clock: Clock;
  readonly log: Log;
  /** The home namespace. */
  readonly namespace: string;
  readonly intervalMs: number;
  /** Operations and deletions are another controller's, and automation starts none. */
  readonly readOnly: boolean;
  /** The workers that wait for other applications, and so hear of every change to one. */
  readonly waiting: Set<{ onPeerChange(key: string): void }>;
  /** It throws a TercetError that says what is wrong with the settings. */
  home(): Home;
  sets(): readonly ApplicationSet[];
  /** What keeps an application's notifications from arriving. */
  notificationWarnings(key: string): readonly Warning[];
  serverOf(application: Application): string;
  /** Has another application ask Git again. */
  refresh(key: string): void;
  /** Drops the work on an application, and takes it up again from what is stored. */
  restart(key: string): void;
}
