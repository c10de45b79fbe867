import { jitteredBackoff, sleep } from "../platform/index.ts";
import { isStatus } from "./errors.ts";

const TRIES = 8;

/** Repeats a step while someone else writes between its read and its write. The step must read anew each time. */
export async function retryOnConflict<T>(step: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await step();
    } catch (error) {
      if (!isStatus(error, 409) || tries === TRIES) throw error;
      await sleep(jitteredBackoff(tries, 20, 500));
    }
  }
}
