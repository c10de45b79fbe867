import { type Application, jsonEqual, sourcesOf } from "../../model/index.ts";
import { sleep, WOKEN } from "../../platform/index.ts";
import { type Rendered, RenderProgress } from "../../source/index.ts";
import { isCurrent } from "./compare.ts";
import { inputsOf } from "./inputs.ts";
import type { Freshness, Question, Resolution, Worker, WorkerState } from "./state.ts";
import { telling } from "./waiting.ts";

const PATIENCE_MS = 5000;
const SLOW_RENDER_MS = 2000;

export function resolvedFor({ resolved }: WorkerState, { spec }: Application): Resolution | undefined {
  return !resolved?.outdated && jsonEqual(resolved?.sources, sourcesOf(spec)) ? resolved : undefined;
}

/** Drops a slow render once a later commit has changed what it reads. Each drop doubles the patience, so that one ends. */
function dropWhenOutdated({ state }: Worker, { stop }: Question, progress: RenderProgress): NodeJS.Timeout {
  let checked: number | undefined;
  const review = async (): Promise<void> => {
    const notBefore = state.wanted?.notBefore;
    const isOutdated =
      notBefore !== undefined && notBefore !== checked && (await progress.isOutdated(notBefore).catch(() => false));
    if (state.asking?.stop !== stop) return;
    checked = notBefore;
    if (!isOutdated) return void timer.refresh();
    state.dropped = (state.dropped ?? 0) + 1;
    stop.abort(WOKEN);
  };
  const timer = setTimeout(() => void review(), SLOW_RENDER_MS * 2 ** Math.min(state.dropped ?? 0, 10)).unref();
  return timer;
}

async function answer(worker: Worker, application: Application, asking: Question, freshness: Freshness): Promise<void> {
  const [{ state, connection }, { stop, sources }, progress] = [worker, asking, new RenderProgress()];
  const timer = dropWhenOutdated(worker, asking, progress);
  const rendering = connection.render(application, { ...freshness, signal: stop.signal, progress });
  const result = await telling(worker, () => progress.wait, rendering).then(
    ({ revisions }) => ({ revisions }),
    (error: unknown) => ({ error }),
  );
  clearTimeout(timer);
  const { precedesRefresh, outdated } = asking;
  if (stop.signal.aborted) state.wanted = { ...freshness, ...state.wanted, hard: freshness.hard || state.wanted?.hard };
  else [state.resolved, state.dropped] = [{ sources, precedesRefresh, outdated, ...result }, undefined];
  state.asking = undefined;
  worker.invalidate({ kind: "input" });
}

/** Asks Git where that is due. It can take minutes, so it runs beside the application's other work. */
export function askGit(worker: Worker, application: Application): void {
  const [{ state }, sources] = [worker, sourcesOf(application.spec)];
  if (state.asking && !jsonEqual(state.asking.sources, sources)) state.asking.stop.abort(WOKEN);
  if (state.asking || (resolvedFor(state, application) && !state.wanted)) return;
  const freshness = state.wanted ?? { notBefore: Date.now() };
  const asking: Question = { sources, stop: new AbortController() };
  [state.asking, state.wanted, state.gitNotBefore] = [asking, undefined, freshness.notBefore];
  asking.answered = answer(worker, application, asking, freshness);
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
  signal: AbortSignal,
): Promise<Rendered> {
  if (!revisions) throw error;
  return connection.render(application, { revisions, notBefore: state.gitNotBefore, signal });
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
