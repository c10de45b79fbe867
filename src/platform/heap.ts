import { setFlagsFromString } from "node:v8";

const REVIEW_MS = 2000;
/** The process counts as busy while its event loop works for more than this share of the time. */
const BUSY_SHARE = 0.3;
// Polling alone would make the young generation grow back to 32 MiB.
const QUIET_FLAGS = "--optimize-for-size --semi-space-growth-factor=1 --heap-growing-percent=10";
const BUSY_FLAGS = "--no-optimize-for-size --semi-space-growth-factor=2 --heap-growing-percent=60";

/**
 * On a machine with much memory, V8 lets the heap grow to four times what is alive, and gives memory back only when the
 * process is all but idle, which one that polls never is. `--optimize-for-size` does give it back, and costs a third
 * more processor time, so it is off while the process is busy.
 */
export function keepHeapSmall(): void {
  setFlagsFromString(BUSY_FLAGS);
  let [before, wasQuiet] = [performance.eventLoopUtilization(), false];
  setInterval(() => {
    const isQuiet = performance.eventLoopUtilization(before).utilization < BUSY_SHARE;
    if (isQuiet !== wasQuiet) setFlagsFromString(isQuiet ? QUIET_FLAGS : BUSY_FLAGS);
    [before, wasQuiet] = [performance.eventLoopUtilization(), isQuiet];
  }, REVIEW_MS).unref();
}

/** The controller's time is spread over thousands of small functions. To optimise them eagerly costs more than it saves. */
export function compileLess(): void {
  setFlagsFromString("--no-turbo-inlining");
}
