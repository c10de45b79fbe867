// Work that never waits for I/O must give way, or it would hold up requests, watches and the lease.
import { setImmediate as nextTurn } from "node:timers/promises";

const line: (() => void)[] = [];

function letNextGo(): void {
  line.shift()?.();
  if (line.length > 0) setImmediate(letNextGo);
}

/** Waits for a turn of the event loop of its own, so that thousands of callers woken at once go on one by one. */
export const ownTurn = (): Promise<void> =>
  new Promise((resolve) => {
    if (line.push(resolve) === 1) setImmediate(letNextGo);
  });

/** Starts one item's work in each round of turns. Few are then under way at once, and nobody queues behind thousands. */
export async function startOneByOne<T>(items: readonly T[], start: (item: T) => void): Promise<void> {
  for (const item of items) {
    start(item);
    await ownTurn();
  }
}

const SLICE_MS = 20;

/** Gives a function to await between the parts of a long computation. It yields to the event loop every 20 ms. */
export function timeSlices(): () => Promise<void> | undefined {
  let endsAt = performance.now() + SLICE_MS;
  let pause: Promise<void> | undefined;
  const resume = (): void => {
    [endsAt, pause] = [performance.now() + SLICE_MS, undefined];
  };
  return () => (performance.now() < endsAt ? undefined : (pause ??= nextTurn().then(resume)));
}

/** `items.map(make)`, in such slices. */
export async function mapInSlices<T, U>(items: readonly T[], make: (item: T) => U): Promise<U[]> {
  const [made, slice] = [[] as U[], timeSlices()];
  for (const item of items) {
    const pause = slice();
    if (pause) await pause;
    made.push(make(item));
  }
  return made;
}

export async function filterInSlices<T>(items: readonly T[], keeps: (item: T) => boolean): Promise<T[]> {
  const kept = await mapInSlices(items, keeps);
  return items.filter((_, index) => kept[index]);
}
