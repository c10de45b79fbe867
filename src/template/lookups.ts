// Functions whose answer takes I/O, such as a commit's author. The evaluation stops where it needs one, the answer is
// fetched outside it, and it starts again. So nothing is fetched that the template does not reach.
import { fail } from "./errors.ts";
import { toJson } from "./functions/encodings.ts";
import { defineFunction, type GoFunction } from "./values/functions.ts";
import type { Value } from "./values/values.ts";

const MOST_LOOKUPS = 100;

class Pending extends Error {
  constructor(readonly fetch: () => Promise<void>) {
    super("An evaluation that uses a lookup must run inside withLookups.");
  }
}

/** A function of `count` strings. It keeps its answers and failures, so make a new one for each message. */
export function defineLookup(count: number, fetch: (...args: string[]) => Promise<Value>): GoFunction {
  const answers = new Map<string, () => Value>();
  return defineFunction("...string", (args) => {
    if (args.length !== count) fail(`it takes ${count} argument${count === 1 ? "" : "s"}, and got ${args.length}.`);
    const key = toJson(args);
    const answer = answers.get(key);
    if (answer) return answer();
    if (answers.size >= MOST_LOOKUPS) fail(`it may be asked for ${MOST_LOOKUPS} different things.`);
    throw new Pending(async () => {
      try {
        const value = await fetch(...args);
        answers.set(key, () => value);
      } catch (error) {
        answers.set(key, () => {
          throw error;
        });
      }
    });
  });
}

/** Repeats an evaluation until it has the answers of all lookups that it reaches. */
export async function withLookups<T>(evaluate: () => T): Promise<T> {
  for (;;) {
    try {
      return evaluate();
    } catch (error) {
      if (!(error instanceof Pending)) throw error;
      await error.fetch();
    }
  }
}
