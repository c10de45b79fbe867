import { type Application, jsonEqual, sourcesOf } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import type { Rendered } from "../../source/index.ts";
import { isCurrent } from "./compare.ts";
import { inputsOf } from "./inputs.ts";
import type { Resolution, Worker, WorkerState } from "./state.ts";

const PATIENCE_MS = 5000;

export function resolvedFor({ resolved }: WorkerState, { spec }: Application): Resolution | undefined {
  return !resolved?.outdated && jsonEqual(resolved?.sources, sourcesOf(spec)) ? resolved : undefined;
}

/** Asks Git where that is due. It can take minutes, so it runs beside the application's other work. */
export function askGit(worker: Worker, application: Application): void {
  const { state, connection } = worker;
  if (state.asking || (resolvedFor(state, application) && !state.wanted)) return;
  const freshness = state.wanted ?? { notBefore: Date.now() };
  const asking: WorkerState["asking"] = { sources: sourcesOf(application.spec) };
  [state.asking, state.wanted, state.gitNotBefore] = [asking, undefined, freshness.notBefore];
  asking.answered = connection
    .render(application, freshness)
    .then(
      ({ revisions }) => Object.assign(asking, { revisions }),
      (error: unknown) => Object.assign(asking, { error }),
    )
    .then((resolved) => {
      [state.resolved, state.asking] = [resolved, undefined];
      worker.invalidate({ kind: "input" });
    });
}

/**
 * The revisions of the application's sources, if Git has named them. It `waits` a few seconds for that at the end of a sync:
 * whoever waits for that reads the status beside it, which should not be that of before.
 */
export async function resolve(
  worker: Worker,
  application: Application,
  { waits }: { waits: boolean },
): Promise<Resolution | undefined> {
  const { state, signal } = worker;
  askGit(worker, application);
  if (waits && !resolvedFor(state, application))
    await Promise.race([state.asking?.answered, sleep(PATIENCE_MS, signal)]);
  return resolvedFor(state, application);
}

/** The objects at the resolved revisions, which the render cache has. */
export async function renderAt(
  { state, connection }: Worker,
  application: Application,
  { revisions, error }: Resolution,
): Promise<Rendered> {
  if (!revisions) throw error;
  return connection.render(application, { revisions, notBefore: state.gitNotBefore });
}

/** Asks Git with no pass, if nothing else can have changed. Gives whether it did. */
export function askGitAtRest(worker: Worker): boolean {
  const { state, record } = worker;
  const stored = record.current;
  const spec = stored && jsonEqual(inputsOf(stored), state.spec?.inputs) ? state.spec?.spec : undefined;
  if (!stored || !spec || stored.metadata.deletionTimestamp || state.running || !isCurrent(worker)) return false;
  askGit(worker, { ...stored, spec });
  return true;
}
