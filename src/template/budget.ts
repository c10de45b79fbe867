// The budget of the evaluation that is running. Evaluations are synchronous, so there is one at a time, and the
// functions that do the work need not hand it on. It counts steps, so the same input fails on every machine or on none.
import { DEFAULT_LIMITS, type Limits, overLimit } from "../model/index.ts";
import { fail } from "./errors.ts";

const STEPS_PER_SECOND = 3_000_000;
const BYTES_PER_STEP = 32;
const BYTES_PER_ITEM = 8;

let budget = { limits: DEFAULT_LIMITS as Limits, steps: Number.POSITIVE_INFINITY, bytes: Number.POSITIVE_INFINITY };

export function withBudget<T>(limits: Limits | undefined, work: () => T): T {
  const outer = budget;
  const given = limits ?? DEFAULT_LIMITS;
  budget = { limits: given, steps: given.scriptSeconds * STEPS_PER_SECOND, bytes: given.scriptBytes };
  try {
    return work();
  } finally {
    budget = outer;
  }
}

export const currentLimits = (): Limits => budget.limits;

export function spend(steps = 1): void {
  budget.steps -= steps;
  if (budget.steps < 0) throw overLimit("the work that it takes", budget.limits, "scriptSeconds");
}

/** Pays for one quick pass over text. */
export const scan = (length: number): void => spend(length / BYTES_PER_STEP);

/** Refuses text of this length before it is built. */
export function needRoom(bytes: number): void {
  // A string cannot hold much more, whatever the limit.
  if (bytes > budget.bytes || bytes > 2 ** 28)
    throw overLimit("the memory that it takes", budget.limits, "scriptBytes");
}

/** Pays for memory. Nothing is given back, so this bounds all that an evaluation ever makes. */
export function allocate(bytes: number): void {
  needRoom(bytes);
  budget.bytes -= bytes;
}

export function allocateItems(count: number): void {
  allocate(count * BYTES_PER_ITEM);
  scan(count);
}

/** The depth of the next level of a value. A map can be made to hold itself. */
export function deeper(depth: number): number {
  spend();
  if (depth > budget.limits.nesting) throw overLimit("the depth of a value", budget.limits, "nesting");
  return depth + 1;
}

/** How deep blocks, parentheses and calls of templates may nest. Fixed, since the stack sets it. */
const DEEPEST = 400;

export function checkNesting(depth: number): void {
  if (depth > DEEPEST) fail(`it nests more than ${DEEPEST} levels deep.`);
}
