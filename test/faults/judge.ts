import { HOOKS } from "./lifecycle-story.ts";

/**
 * What is wrong with the writes that the server has carried out, given the steps that were called for. A write that
 * stands in several steps may come in any of them, once. A server that is killed loses the last entries of its audit
 * log, so with `gaps` a missing write is no fault.
 */
export function wrongWrites(steps: readonly string[][], writes: readonly string[], gaps = false) {
  const left = new Set(steps.flat());
  const problems: string[] = [];
  let reached = 0;
  for (const write of writes) {
    const [verb, name = ""] = write.split(" ");
    if (left.delete(write)) {
      const turn = steps.findIndex((step, index) => index >= reached && step.includes(write));
      if (turn < 0) problems.push(`out of order: ${write}`);
      reached = Math.max(reached, turn);
    } else if (verb === "delete") problems.push(`wrongly deleted: ${name}`);
    else if (verb === "create" && HOOKS.test(name)) problems.push(`a hook ran twice: ${name}`);
    else problems.push(`a needless write: ${write}`);
  }
  return gaps ? problems : [...problems, ...[...left].map((write) => `never happened: ${write}`)];
}
