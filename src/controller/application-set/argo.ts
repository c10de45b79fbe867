import { jsonEqual, type KubeObject } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import { COPIER, STATUS_MANAGER } from "../stores/second-writer.ts";

/** How long a controller that runs may take to do a set's work, or to answer a refresh. */
const ANSWER_MS = 5000;
/** A status that is merely out of date can wait longer. */
const LEISURE_MS = 60_000;
const TRUST_MS = { first: 20_000, longest: 3_600_000 };

/** Times are whole seconds. Within one, the other controller may have been the last to write the status. */
function isLastWrittenByOther({ metadata }: KubeObject): boolean {
  const writes = (metadata.managedFields ?? []).filter(
    ({ manager = "", subresource }) => subresource === "status" && !COPIER.test(manager),
  );
  const ours = writes.find(({ manager }) => manager === STATUS_MANAGER)?.time ?? "";
  return writes.some(({ manager, time = "" }) => manager !== STATUS_MANAGER && time >= ours);
}

/** What one set's worker knows of its wait for the other controller. */
export interface Deference {
  since?: number;
  probedAt?: number;
}

/**
 * Whether Argo CD's ApplicationSet controller runs, in which case the sets are left to it. Its Deployment tells, and
 * where there is none to see, its writes do. An idle one writes nothing: so work is first left to it for a while, then it
 * is asked for a refresh, and only if that goes unanswered is it taken to be gone.
 */
export class ArgoSetController {
  readonly #isDeployed: () => boolean;
  readonly #log: Log;
  #isSuspected = false;
  #seenAt = 0;
  #trustMs = TRUST_MS.first;
  #isTold = false;

  constructor(isDeployed: () => boolean, log: Log) {
    this.#isDeployed = isDeployed;
    this.#log = log;
  }

  get isDeployed(): boolean {
    const isDeployed = this.#isDeployed();
    if (isDeployed) this.#tell();
    return isDeployed;
  }

  get mayRun(): boolean {
    return this.#isSuspected;
  }

  /** Sees each version of a set in the home namespace, with its `managedFields`. */
  notice(held: KubeObject | undefined, arrived: KubeObject): void {
    if (held && jsonEqual(held.status, arrived.status)) return;
    if (!isLastWrittenByOther(arrived)) return;
    this.#isSuspected = true;
    if (held) this.#seen();
  }

  /** What a worker with work to do does next. `isRefreshAsked` is whether its set has the refresh annotation. */
  next(
    wait: Deference,
    { isUrgent, isRefreshAsked }: { isUrgent: boolean; isRefreshAsked: boolean },
    now = Date.now(),
  ): { readonly step: "go" | "probe" | "wait"; readonly ms: number } {
    if (wait.probedAt !== undefined) {
      const isAnswered = !isRefreshAsked || this.#seenAt >= wait.probedAt;
      if (!isAnswered && now < wait.probedAt + ANSWER_MS) return { step: "wait", ms: wait.probedAt + ANSWER_MS - now };
      [wait.since, wait.probedAt] = [undefined, undefined];
      if (!isAnswered) return this.#gone();
      this.#seen();
      this.#trustMs = Math.min(2 * this.#trustMs, TRUST_MS.longest);
    }
    wait.since ??= now;
    const due = Math.max(wait.since + (isUrgent ? ANSWER_MS : LEISURE_MS), this.#seenAt + this.#trustMs);
    if (now < due) return { step: "wait", ms: due - now };
    wait.probedAt = now;
    return { step: "probe", ms: ANSWER_MS };
  }

  #seen(): void {
    this.#seenAt = Date.now();
    this.#tell();
  }

  #gone(): { step: "go"; ms: 0 } {
    this.#log.info({}, "No other controller answers for the ApplicationSets, so Tercet takes them over");
    [this.#isSuspected, this.#isTold, this.#trustMs] = [false, false, TRUST_MS.first];
    return { step: "go", ms: 0 };
  }

  #tell(): void {
    if (!this.#isTold) this.#log.info({}, "Argo CD's ApplicationSet controller runs, so Tercet leaves the sets to it");
    this.#isTold = true;
  }
}
