import { Gauge, Histogram, Registry } from "prom-client";
import type { ApplicationSet } from "../../model/index.ts";

const SET = ["namespace", "name"];

/** The series of ApplicationSets. Without any set there are none. */
export class SetMetrics {
  readonly #registry = new Registry();
  readonly #info = new Gauge(this.#family("argocd_appset_info", "One for each set.", "resource_update_status"));
  readonly #owned = new Gauge(this.#family("argocd_appset_owned_applications", "The Applications that a set has."));
  readonly #passes = new Histogram({
    ...this.#family("argocd_appset_reconcile", "The seconds that a pass over a set took."),
    buckets: [0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
  });

  countPass({ metadata: { namespace = "", name } }: ApplicationSet, ms: number): void {
    this.#passes.observe({ namespace, name }, ms / 1000);
  }

  forget(key: string): void {
    const [namespace = "", name = ""] = key.split("/");
    this.#passes.remove({ namespace, name });
  }

  snapshot(sets: readonly ApplicationSet[]): Registry[] {
    this.#info.reset();
    this.#owned.reset();
    for (const { metadata, status } of sets) {
      const labels = { namespace: metadata.namespace ?? "", name: metadata.name };
      const upToDate = status?.conditions?.find(({ type }) => type === "ResourcesUpToDate");
      this.#info.set({ ...labels, resource_update_status: upToDate?.reason ?? "Unknown" }, 1);
      this.#owned.set(labels, status?.resourcesCount ?? 0);
    }
    return sets.length > 0 ? [this.#registry] : [];
  }

  #family(name: string, help: string, ...more: string[]) {
    return { name, help, labelNames: [...SET, ...more], registers: [this.#registry] };
  }
}
