// Work that never waits for I/O must give way, or it would hold up requests, watches and the lease.
import { setImmediate as nextTurn } from "node:timers/promises";
import pLimit from "p-limit";

const inLine = pLimit(1);

/** Waits for a turn of the event loop of its own, so that thousands of callers woken at once go on one by one. */
export const ownTurn = (): Promise<void> => inLine(() => nextTurn());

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
