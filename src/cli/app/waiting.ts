import {
  ANNOTATION,
  annotationOf,
  type Application,
  describeFreeze,
  freezeOf,
  type HealthStatus,
  managedIn,
  type ResourceStatus,
  rollbackOf,
  shortRevisions,
} from "../../model/index.ts";
import { isSkipped } from "../../policy/index.ts";
import { someOf } from "../../sync/index.ts";
import type { SelectionFlags } from "../flags/target.ts";

export interface WaitFlags extends SelectionFlags {
  readonly sync?: boolean;
  readonly health?: boolean;
  readonly operation?: boolean;
  readonly suspended?: boolean;
  readonly degraded?: boolean;
  readonly delete?: boolean;
  readonly resource?: readonly string[];
  readonly timeout?: number;
}

export type Wanted = Pick<WaitFlags, "sync" | "health" | "operation" | "suspended" | "degraded" | "resource">;

/** `hopeless` means that more waiting will not help. */
export type WaitState =
  { readonly reached: true } | { readonly reached: false; readonly why: string; readonly hopeless?: boolean };

const notYet = (why: string, hopeless?: boolean): WaitState => ({ reached: false, why, hopeless });

const isNamed = (texts: readonly string[], { group = "", kind, namespace, name }: ResourceStatus): boolean =>
  [`${group}:${kind}:${name}`, `${group}:${kind}:${namespace}/${name}`].some((text) => texts.includes(text));

function named(resources: readonly ResourceStatus[], why: (resource: ResourceStatus) => string): string {
  const items = resources.map((each) => `${each.kind} ${each.name}${why(each)}`);
  return items.length > 0 ? `: ${someOf(items, "; ")}` : "";
}

/** How far an application is from what is waited for. One that is Degraded from the start gets time to recover. */
export function waitStateOf(application: Application, flags: Wanted, startedDegraded = false, it = "it"): WaitState {
  const all = !(flags.sync || flags.health || flags.operation || flags.suspended || flags.degraded);
  const { operation, status } = application;
  const { sync, health, operationState: last } = status ?? {};
  if (isSkipped(application))
    return notYet(`${it} is paused by ${ANNOTATION.skipReconcile}, so its status may be stale`, true);
  if (!sync || annotationOf(application, ANNOTATION.refresh)) return notYet(`${it} has not been compared yet`);
  if (operation && (all || flags.operation))
    return notYet(`its sync is under way${last?.message ? `: ${last.message}` : ""}`);

  const { resource: only } = flags;
  const resources = managedIn(status).filter((each) => !only || isNamed(only, each));
  const absent = only?.find((text) => !resources.some((each) => isNamed([text], each)));
  if (absent) return notYet(`${it} has no ${absent}`, true);

  const unsynced = resources.filter((each) => each.status !== "Synced");
  if ((all || flags.sync) && (only ? unsynced.length > 0 : sync.status !== "Synced")) {
    const [freeze, rollback] = operation ? [] : [freezeOf(application), rollbackOf(application)];
    if (freeze) return notYet(`${it} is ${sync.status}, and ${describeFreeze(freeze)}`, !freeze.until);
    if (rollback)
      return notYet(`${it} was rolled back to ${shortRevisions(rollback.revisions)}, which holds until Git moves on`);
    const stopped = operation ? undefined : status?.conditions?.find(({ type }) => type === "SyncError");
    return notYet(stopped?.message ?? `${it} is ${sync.status}${named(unsynced, () => "")}`, Boolean(stopped));
  }
  const options: [boolean | undefined, HealthStatus][] = [
    [all || flags.health, "Healthy"],
    [flags.suspended, "Suspended"],
    [flags.degraded, "Degraded"],
  ];
  const accepted = options.flatMap(([wanted, state]) => (wanted ? state : []));
  const unwell = resources.filter((each) => each.health?.status && !accepted.includes(each.health.status));
  const state = only ? unwell[0]?.health?.status : (health?.status ?? "Unknown");
  if (accepted.length === 0 || !state || accepted.includes(state)) return { reached: true };
  const causes = named(unwell, (each) => `: ${each.health?.message || each.health?.status}`);
  return notYet(`${it} is ${state}${causes}`, state === "Degraded" && !startedDegraded);
}
