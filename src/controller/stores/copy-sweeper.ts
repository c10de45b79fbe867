import { type Cluster, isStatus } from "../../cluster/index.ts";
import { sweepCopies } from "../../home/index.ts";
import { type Limits, messageOf } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";

const RETRY_MS = 3600_000;

/** Keeps the copies of deleted objects within their limits. It asks nothing until one is saved or expires. */
export class CopySweeper {
  readonly #cluster: Cluster;
  readonly #namespace: string;
  readonly #limits: () => Limits;
  readonly #log: Log;
  #timer: NodeJS.Timeout | undefined;
  #state: "idle" | "sweeping" | "again" | "stopped";

  constructor(cluster: Cluster, namespace: string, limits: () => Limits, log: Log) {
    this.#cluster = cluster;
    this.#namespace = namespace;
    this.#limits = limits;
    this.#log = log;
    this.#state = cluster.readOnly ? "stopped" : "idle";
  }

  /** Calls that come during a sweep share the next one. */
  sweep(): void {
    if (this.#state === "idle") void this.#run();
    else if (this.#state === "sweeping") this.#state = "again";
  }

  stop(): void {
    this.#state = "stopped";
    clearTimeout(this.#timer);
  }

  async #run(): Promise<void> {
    this.#state = "sweeping";
    clearTimeout(this.#timer);
    this.#schedule(await this.#nextAfterSweep());
  }

  async #nextAfterSweep(): Promise<number | undefined> {
    try {
      return await sweepCopies(this.#cluster, this.#namespace, this.#limits());
    } catch (error) {
      this.#log.debug({}, `The copies of deleted objects were not cleaned up: ${messageOf(error)}`);
      return isStatus(error, 403) ? undefined : Date.now() + RETRY_MS;
    }
  }

  #schedule(at: number | undefined): void {
    if (this.#state === "stopped") return;
    const isDue = this.#state === "again";
    this.#state = "idle";
    if (isDue) this.sweep();
    else if (at !== undefined) this.#timer = setTimeout(() => this.sweep(), at - Date.now()).unref();
  }
}
