import { ANNOTATION, annotationOf, type KubeObject, valueAt } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";

const MANAGER = "argocd-notifications-controller";
/** How long a controller that runs may take to send a message and record it. */
const ANSWER_MS = 15_000;
const RECHECK_MS = 5000;

/**
 * Whether Argo CD's notifications controller runs. Its Deployment tells, and where there is none to see, its writes of the
 * record do. An idle one writes nothing, so a message is first left to it, and it is taken to be gone if it stays silent.
 */
export class ArgoNotifier {
  readonly #isDeployed: () => boolean;
  readonly #log: Log;
  #isSuspected = false;
  #seenAt = 0;
  #isTold = false;

  constructor(isDeployed: () => boolean, log: Log) {
    this.#isDeployed = isDeployed;
    this.#log = log;
  }

  get isDeployed(): boolean {
    return this.#isDeployed();
  }

  get mayRun(): boolean {
    return this.#isSuspected || this.#isDeployed();
  }

  /** Sees each version of an Application, with its `managedFields`. */
  notice(held: KubeObject | undefined, arrived: KubeObject, now = Date.now()): void {
    const record = annotationOf(arrived, ANNOTATION.notified);
    if (record === undefined || (held && record === annotationOf(held, ANNOTATION.notified))) return;
    const isTheirs = arrived.metadata.managedFields?.some(
      (entry) =>
        entry.manager === MANAGER &&
        valueAt(entry, "fieldsV1", "f:metadata", "f:annotations", `f:${ANNOTATION.notified}`),
    );
    if (!isTheirs) return;
    this.#isSuspected = true;
    if (held) this.#seenAt = now;
  }

  /** How much longer a message that has been due since then is left to it. */
  waitMs(dueSince: number, now = Date.now()): number {
    const left = this.#isSuspected ? Math.max(dueSince, this.#seenAt) + ANSWER_MS - now : 0;
    const waitMs = this.#isDeployed() ? RECHECK_MS : Math.max(0, left);
    if (waitMs === 0) this.#isSuspected = false;
    if (waitMs > 0 && !this.#isTold)
      this.#log.info({}, "Argo CD's notifications controller seems to run, so Tercet leaves notifications to it");
    if (waitMs === 0 && this.#isTold)
      this.#log.info({}, "Argo CD's notifications controller is gone, so Tercet sends notifications");
    this.#isTold = waitMs > 0;
    return waitMs;
  }
}
