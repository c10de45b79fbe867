import { type Application, type ClosedWindow, matchesGlob, timestamp, writeWindow } from "../../model/index.ts";
import type { Project } from "./project.ts";
import { type WindowState, stateOf, type SyncWindow } from "./schedule.ts";

/** A sync that is asked for, or under way. */
export interface SyncAttempt {
  readonly manual: boolean;
  readonly now: number;
  /** Of a sync that is under way. */
  readonly startedAt?: number;
}

export interface WindowBlock {
  readonly window: ClosedWindow;
  /** Says which window blocks, and until when. */
  readonly message: string;
  /** The block holds until this time at the least. Absent where only an edit of the project ends it. */
  readonly until?: number;
}

type WindowWithState = WindowState & { readonly window: SyncWindow };

/** Windows that follow each other without a gap may do so for ever. */
const MOST_STEPS = 64;

function selects(window: SyncWindow, { metadata, spec: { destination } }: Application): boolean {
  const criteria: [string[] | undefined, (string | undefined)[]][] = [
    [window.applications, [metadata.name]],
    [window.namespaces, [destination.namespace ?? ""]],
    [window.clusters, [destination.server, destination.name]],
  ];
  const verdicts = criteria
    .filter(([patterns]) => patterns?.length)
    .map(([patterns = [], values]) =>
      patterns.some((pattern) => values.some((value) => value !== undefined && matchesGlob(pattern, value))),
    );
  return verdicts.includes(true) && !(window.andOperator && verdicts.includes(false));
}

const withStates = (windows: readonly SyncWindow[], now: number): WindowWithState[] =>
  windows.flatMap((window) => {
    const phase = stateOf(window, now);
    return typeof phase === "string" ? [] : { ...phase, window };
  });

/** The active deny windows, or else the allow windows if none of them is active. */
function blockers(windows: readonly WindowWithState[], manual: boolean): WindowWithState[] {
  const denying = windows.filter(({ window, active }) => window.kind === "deny" && active);
  const allowing = windows.filter(({ window }) => window.kind === "allow");
  const closed = denying.length > 0 || allowing.some(({ active }) => active) ? denying : allowing;
  return closed.filter(({ window }) => !(manual && window.manualSync));
}

interface Opening {
  readonly at: number;
  /** False where the search gave up at that time. */
  readonly found: boolean;
}

function searchOpening(windows: readonly SyncWindow[], manual: boolean, now: number): Opening {
  let at = now;
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const all = withStates(windows, at);
    const blocking = blockers(all, manual);
    if (blocking.length === 0) return { at, found: true };
    at = blocking[0]?.active
      ? Math.max(...blocking.map(({ until }) => until))
      : Math.min(...all.map(({ until }) => until));
  }
  return { at, found: false };
}

const openings = new WeakMap<Project, Map<string, Opening & { readonly from: number }>>();

/** The applications that the same windows select share one search. */
function nextOpening(project: Project, windows: readonly SyncWindow[], { manual, now }: SyncAttempt): Opening {
  const known = openings.get(project) ?? new Map<string, Opening & { from: number }>();
  const id = JSON.stringify([windows, manual]);
  const last = known.get(id);
  if (last && last.from <= now && now < last.at) return last;
  const opening = { ...searchOpening(windows, manual, now), from: now };
  openings.set(project, known.set(id, opening));
  return opening;
}

function describe({ kind, schedule, duration, timeZone, description }: SyncWindow): string {
  const label = description ? ` "${description}"` : "";
  return `${kind} window${label} (${schedule} for ${duration}, ${timeZone || "UTC"})`;
}

/** The project's windows that select an application. */
export const windowsOf = ({ spec }: Project, application: Application): SyncWindow[] =>
  (spec.syncWindows ?? []).filter((window) => selects(window, application));

export const activeWindows = (windows: readonly SyncWindow[], now: number): SyncWindow[] =>
  withStates(windows, now).flatMap(({ window, active }) => (active ? window : []));

/** What is wrong with a window's schedule, duration or zone. */
export function windowFault(window: SyncWindow, now: number): string | undefined {
  const state = stateOf(window, now);
  return typeof state === "string" ? state : undefined;
}

/** Why the project's sync windows keep a sync from starting, or from going on. */
export function windowBlock(project: Project, application: Application, sync: SyncAttempt): WindowBlock | undefined {
  const { manual, now, startedAt } = sync;
  const windows = windowsOf(project, application);
  const whose = { project: project.name, syncs: manual ? "every" : "automated" };
  const block = (window: ClosedWindow, until?: number): WindowBlock => ({
    window,
    message: writeWindow(window),
    until,
  });
  for (const window of windows) {
    const phase = stateOf(window, now);
    if (typeof phase === "string") return block({ kind: "wrong", ...whose, fault: phase });
  }
  const blocking = blockers(withStates(windows, now), manual);
  if (blocking.length === 0) return undefined;
  const mayOverrun = startedAt !== undefined && blocking.every(({ window }) => window.syncOverrun);
  if (mayOverrun && blockers(withStates(windows, startedAt), manual).length === 0) return undefined;

  const { at, found } = nextOpening(project, windows, sync);
  const causes = blocking.map(({ window, active }) => `its ${describe(window)} is ${active ? "active" : "not active"}`);
  const byHand = !manual && blocking.every(({ window }) => window.manualSync) ? "allowed" : "blocked";
  const closed = { ...whose, causes: causes.join(", and "), byHand } as const;
  return block(found ? { kind: "closed", ...closed, until: timestamp(at) } : { kind: "endless", ...closed }, at);
}
