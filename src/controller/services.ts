import { Cluster, type Fence } from "../cluster/index.ts";
import { Declarations, type Home } from "../engine/index.ts";
import type { Application } from "../model/index.ts";
import type { Clock, Log } from "../platform/index.ts";
import type { Scripts } from "../scripts/index.ts";
import type { Sources } from "../source/index.ts";
import type { ActivityListener } from "./activity.ts";
import type { Applications } from "./applications.ts";
import type { Destinations } from "./destinations.ts";
import type { Events } from "./events.ts";

/** What the work on every application shares. */
export interface Services {
  readonly applications: Applications;
  readonly destinations: Destinations;
  readonly sources: Sources;
  readonly scripts: Scripts;
  readonly declarations: Declarations;
  /** The cluster that holds the Applications. */
  readonly local: Cluster;
  readonly events: Events;
  readonly activity: ActivityListener;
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
  serverOf(application: Application): string;
  /** Has another application look at Git again. */
  refresh(key: string): void;
  /** Drops the work on an application, and takes it up again from what is stored. */
  restart(key: string): void;
}
