// Work that never waits for I/O must give way, or it would hold up requests, watches and the lease.

/** A line in which so many go on at each turn of the event loop. */
function lineOf(eachTurn: number): () => Promise<void> {
  const line: (() => void)[] = [];
  const letGo = (): void => {
    for (let count = 0; count < eachTurn; count++) line.shift()?.();
    if (line.length > 0) setImmediate(letGo);
  };
  return () =>
    new Promise((resolve) => {
      if (line.push(resolve) === 1) setImmediate(letGo);
    });
}

/** Waits for a turn of the event loop of its own, so that thousands of callers woken at once go on one by one. */
export const ownTurn = lineOf(1);

/** The same for what is soon done, such as taking in a reply. It has a line of its own, and shares its turn with a few. */
export const sharedTurn = lineOf(8);

/** Starts one item's work in each round of turns. Few are then under way at once, and nobody queues behind thousands. */
export async function startOneByOne<T>(items: readonly T[], start: (item: T) => void): Promise<void> {
  for (const item of items) {
    start(item);
    await ownTurn();
  }
}

const SLICE_MS = 10;
/** However many long computations there are, a turn has one slice. */
const nextSlice = lineOf(1);

let thisTurn: object | undefined;

function currentTurn(): object {
  if (!thisTurn) setImmediate(() => (thisTurn = undefined));
  return (thisTurn ??= {});
}

/** Gives a function to await between the parts of a long computation. It yields once that has run for 10 ms in one turn. */
export function timeSlices(): () => Promise<void> | undefined {
  let [turn, endsAt] = [currentTurn(), performance.now() + SLICE_MS];
  let pause: Promise<void> | undefined;
  const begin = (): void => {
    [turn, endsAt, pause] = [currentTurn(), performance.now() + SLICE_MS, undefined];
  };
  return () => {
    if (!pause && turn !== currentTurn()) begin();
    return pause ?? (performance.now() < endsAt ? undefined : (pause = nextSlice().then(begin)));
  };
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
