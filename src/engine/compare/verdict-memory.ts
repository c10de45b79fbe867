import type { Concessions, Settled } from "../../diff/index.ts";
import { type KubeObject, keyId, keyOf } from "../../model/index.ts";

interface Answer {
  readonly question: string;
  readonly concessions: Concessions;
  readonly settled: Settled;
}

/** What the server last said of one application's objects, so that an unchanged object costs no request. */
export class VerdictMemory {
  readonly #answers = new Map<string, readonly Answer[]>();

  recall(object: KubeObject, question: string): Answer | undefined {
    return this.#answers.get(keyId(keyOf(object)))?.find((answer) => answer.question === question);
  }

  /** Two are kept: the comparison and the write may ask differently. */
  remember(object: KubeObject, answer: Answer): void {
    const id = keyId(keyOf(object));
    this.#answers.set(id, [answer, ...(this.#answers.get(id)?.slice(0, 1) ?? [])]);
  }

  keepOnly(keyIds: ReadonlySet<string>): void {
    for (const id of this.#answers.keys()) if (!keyIds.has(id)) this.#answers.delete(id);
  }
}
