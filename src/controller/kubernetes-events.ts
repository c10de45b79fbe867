import { randomBytes } from "node:crypto";
import pLimit from "p-limit";
import type { Cluster } from "../cluster/index.ts";
import { EVENTS } from "../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  describeKey,
  displayUrl,
  messageOf,
  type ObjectKey,
  type OperationState,
  shortRevisions,
  stringAt,
  timestamp,
} from "../model/index.ts";
import { type Log, sleep, WOKEN } from "../platform/index.ts";
import { objectsThatWere } from "../policy/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { setEventsFor } from "./application-set/events.ts";
import type { ControllerEvent } from "./events.ts";

interface KubernetesEvent {
  readonly reason: string;
  readonly message: string;
  readonly warning?: boolean;
}

const LONGEST_BACKLOG = 25_000;
const LONGEST_MESSAGE = 1000;
const PARALLEL_EVENTS = 8;
/** While this many come in so short a time, the server has syncs to carry out, and events wait up to `longestMs`. */
const RUSH = { events: 20, withinMs: 2000, longestMs: 60_000 };
/** The write that an event announces goes first. */
const DELAY_MS = 100;

/** When to write an event that came `at` some time, given when the latest ones came. */
export function dueAt(at: number, times: readonly number[]): number {
  const rushEndsAt = (times.at(-RUSH.events) ?? 0) + RUSH.withinMs;
  return Math.max(at + DELAY_MS, Math.min(rushEndsAt, at + RUSH.longestMs));
}

/** Writes Kubernetes events and log lines. Events go out in the background, and a lost one fails nothing. */
export class KubernetesEvents {
  readonly #cluster: Cluster;
  readonly #log: Log;
  readonly #limit = pLimit(PARALLEL_EVENTS);
  readonly #stopping = new AbortController();
  /** When the latest ones came. */
  #times: number[] = [];

  constructor(cluster: Cluster, log: Log) {
    this.#cluster = cluster;
    this.#log = log;
  }

  record(event: ControllerEvent): void {
    if ("application" in event && event.application)
      for (const each of eventsFor(event)) this.#add(event.application, each);
    if ("set" in event) for (const each of setEventsFor(event)) this.#add(event.set, each);
  }

  #add(
    { apiVersion, kind, metadata: { name, namespace = "", uid, resourceVersion }, spec }: Application | ApplicationSet,
    { reason, message, warning }: KubernetesEvent,
  ): void {
    this.#log[warning ? "warn" : "info"](
      { [kind === "ApplicationSet" ? "applicationSet" : "application"]: name },
      message,
    );
    if (this.#cluster.readOnly || this.#limit.pendingCount >= LONGEST_BACKLOG) return;
    const at = Date.now();
    const now = timestamp(at);
    this.#times = [...this.#times, at].slice(-RUSH.events);
    const event = {
      apiVersion: "v1",
      kind: "Event",
      // The time in the name keeps the events of one second in order.
      metadata: {
        name: `${name.slice(0, 200)}.${Date.now().toString(16)}${randomBytes(3).toString("hex")}`,
        annotations: {
          "dest-server": displayUrl(stringAt(spec, "destination", "server") ?? ""),
          "dest-namespace": stringAt(spec, "destination", "namespace") ?? "",
        },
      },
      involvedObject: { apiVersion, kind, name, namespace, uid, resourceVersion },
      type: warning ? "Warning" : "Normal",
      reason,
      message: message.slice(0, LONGEST_MESSAGE),
      source: { component: "tercet" },
      firstTimestamp: now,
      lastTimestamp: now,
      count: 1,
    };
    this.#limit(() => this.#write(namespace, event, at)).catch((error: unknown) =>
      this.#log.debug({ application: name }, `An event was not recorded: ${messageOf(error)}`),
    );
  }

  stop(): void {
    this.#limit.clearQueue();
    this.#stopping.abort(WOKEN);
  }

  async #write(namespace: string, event: object, at: number): Promise<void> {
    const { signal } = this.#stopping;
    const waitMs = (): number => dueAt(at, this.#times) - Date.now();
    while (waitMs() > 0 && !signal.aborted) await sleep(waitMs(), signal);
    if (!signal.aborted) await this.#cluster.create(EVENTS, namespace, event);
  }
}

/** The events that tell of a change of status. */
function transitions(before: Application, after: Application): KubernetesEvent[] {
  const change = (what: "sync" | "health", cause: string | undefined): KubernetesEvent[] => {
    const [from, to] = [before.status?.[what]?.status, after.status?.[what]?.status];
    const message = `Updated ${what} status: ${from ?? "none"} -> ${to}${cause ? `: ${cause}` : ""}`;
    const isNews = from !== to && (from !== undefined || cause);
    return isNews ? [{ reason: "ResourceUpdated", message, warning: Boolean(cause) }] : [];
  };
  const { sync, health, conditions } = after.status ?? {};
  const error = conditions?.find(({ type }) => type.endsWith("Error"))?.message;
  return [
    ...change("sync", sync?.status === "Unknown" ? error : undefined),
    ...change("health", health?.status === "Degraded" ? health.message : undefined),
  ];
}

function completion({ phase, message, syncResult }: OperationState, byFreeze = false): KubernetesEvent {
  const revision = shortRevisions(revisionsOf(syncResult));
  const end = phase === "Succeeded" ? "succeeded" : byFreeze ? "was ended by a freeze" : `failed: ${message}`;
  return {
    reason: "OperationCompleted",
    message: `Sync operation${revision && ` to ${revision}`} ${end}`,
    warning: phase !== "Succeeded" && !byFreeze,
  };
}

const DELETED = {
  deleted: "Deleted the application",
  left: "Deleted the application, and left its objects",
  unregistered: "Deleted the application, but none of its objects: its cluster is not registered",
};

/** The log gets every name, and the event as many as fit. */
const naming = (reason: string, verb: string, keys: readonly ObjectKey[]): KubernetesEvent[] =>
  keys.length > 0 ? [{ reason, message: `${verb} ${keys.map(describeKey).join(", ")}` }] : [];

function eventsFor(event: ControllerEvent): KubernetesEvent[] {
  if (event.type === "statusStored") return transitions(event.before, event.application);
  if (event.type === "syncEnded")
    return [
      ...naming("ResourcePruned", "Pruned", objectsThatWere("pruned", event.state)),
      completion(event.state, event.byFreeze),
    ];
  if (event.type === "deleted") {
    const last = { reason: "ResourceDeleted", message: DELETED[event.objects] };
    return [...naming("ResourcePruned", "Deleted", event.deleted ?? []), last];
  }
  if (event.type === "copiesUnsaved") return [{ reason: "CopyNotSaved", message: event.message, warning: true }];
  if (event.type !== "syncStarted") return [];
  const { sync, initiatedBy } = event.state.operation;
  const what = `${initiatedBy?.automated ? "automated " : ""}${sync?.resources?.length ? "partial " : ""}sync`;
  const revision = shortRevisions(revisionsOf(sync));
  const message = `${event.resumed ? "Resumed" : "Initiated"} ${what}${revision && ` to ${revision}`}`;
  return [{ reason: "OperationStarted", message }];
}
