// Says on the Application what a slow render waits for.
import pLimit from "p-limit";
import { type RenderWait, type Warning, writeRenderWait } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import type { Worker, WorkerState } from "./state.ts";
import { conditionsFrom } from "./status.ts";

const TYPE = "SlowRenderWarning";
const TOLD_AFTER_MS = 5000;
/** When a thousand applications wait for one server, a thousand writes would only add to the wait. */
const [oneAtATime, BETWEEN_WRITES_MS] = [pLimit(1), 100];

export const waitWarnings = ({ waitsFor }: WorkerState): Warning[] =>
  waitsFor ? [{ type: TYPE, message: writeRenderWait(waitsFor) }] : [];

async function tell({ state, record, services }: Worker, wait: RenderWait | undefined): Promise<void> {
  if (!wait || JSON.stringify(wait) === JSON.stringify(state.waitsFor)) return;
  state.waitsFor = wait;
  // It only informs, so a write that fails is not worth stopping for.
  record
    .update(({ status, ...current }) => {
      const others = status?.conditions?.filter(({ type }) => type !== TYPE) ?? [];
      const conditions = conditionsFrom(status, [...others, ...waitWarnings(state)], services.clock.now());
      return { ...current, status: { ...status, conditions } };
    })
    .catch(() => {});
  await sleep(BETWEEN_WRITES_MS);
}

/** The next comparison takes the condition off again. */
export async function telling<T>(worker: Worker, waitOf: () => RenderWait | undefined, work: Promise<T>): Promise<T> {
  let [isOver, wasSlow] = [false, false];
  const review = async (): Promise<void> => {
    wasSlow = true;
    await oneAtATime(() => tell(worker, isOver ? undefined : waitOf()));
    if (!isOver) timer.refresh();
  };
  const timer = setTimeout(() => void review(), TOLD_AFTER_MS).unref();
  try {
    return await work;
  } finally {
    isOver = true;
    clearTimeout(timer);
    if (wasSlow) worker.state.waitsFor = undefined;
  }
}
