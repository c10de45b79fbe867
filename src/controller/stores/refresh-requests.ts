import pLimit from "p-limit";
import type { Cluster } from "../../cluster/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import { ANNOTATION, annotationOf, messageOf } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import type { Applications } from "./applications.ts";
import { STATUS_MANAGER } from "./second-writer.ts";

/** Asks the replica that leads an application for a refresh, through its annotation. Requests that wait coalesce. */
export class RefreshRequests {
  readonly #cluster: Cluster;
  readonly #applications: Applications;
  readonly #log: Log;
  readonly #waiting = new Set<string>();
  readonly #limit = pLimit(8);

  constructor(cluster: Cluster, applications: Applications, log: Log) {
    this.#cluster = cluster;
    this.#applications = applications;
    this.#log = log;
  }

  add(key: string): void {
    if (this.#waiting.has(key)) return;
    this.#waiting.add(key);
    this.#limit(() => this.#send(key)).catch((error: unknown) =>
      this.#log.warn({ application: key }, `A refresh could not be passed on: ${messageOf(error)}`),
    );
  }

  stop(): void {
    this.#waiting.clear();
  }

  async #send(key: string): Promise<void> {
    const application = this.#applications.get(key);
    if (!this.#waiting.delete(key) || !application) return;
    const { namespace = "", name } = application.metadata;
    const annotations = {
      [ANNOTATION.refresh]: annotationOf(application, ANNOTATION.refresh) ?? "normal",
      [ANNOTATION.refreshTimestamp]: new Date().toISOString(),
    };
    const ref = { type: APPLICATIONS, namespace, name };
    await this.#cluster.patch(ref, "merge", { metadata: { annotations } }, { fieldManager: STATUS_MANAGER });
  }
}
