import { Counter, Gauge, Histogram, Registry } from "prom-client";
import { displayUrl } from "../../model/index.ts";
import type { GitRequest } from "../../source/index.ts";

/** A repository that is no longer used loses its series after this long. */
const IDLE_MS = 3_600_000;
const REQUEST_TYPES: readonly GitRequest["type"][] = ["ls-remote", "fetch"];

/** The series of each repository. */
export class RepositoryMetrics {
  readonly registry = new Registry();
  readonly #usedAt = new Map<string, number>();
  readonly #requests = new Counter(this.#family("argocd_git_request_total", "Requests to Git.", "request_type"));
  readonly #failures = new Counter(this.#family("argocd_git_fetch_fail_total", "Fetches that failed."));
  readonly #pending = new Gauge(this.#family("argocd_repo_pending_request_total", "Renders waiting or running."));
  readonly #durations = new Histogram({
    ...this.#family("argocd_git_request_duration_seconds", "The duration of requests to Git.", "request_type"),
    buckets: [0.1, 0.25, 0.5, 1, 2, 4, 10, 20],
  });

  countRequest({ url: repo, type, durationMs, failed }: GitRequest): void {
    this.#usedAt.set(repo, Date.now());
    this.#requests.inc({ repo, request_type: type });
    this.#durations.observe({ repo, request_type: type }, durationMs / 1000);
    if (failed && type === "fetch") this.#failures.inc({ repo });
  }

  countPending(repoURLs: readonly string[], by: number): void {
    for (const repo of repoURLs.map(displayUrl)) {
      this.#usedAt.set(repo, Date.now());
      this.#pending.inc({ repo }, by);
    }
  }

  forgetIdle(now: number): void {
    for (const [repo, usedAt] of this.#usedAt) {
      if (now - usedAt < IDLE_MS) continue;
      this.#usedAt.delete(repo);
      for (const family of [this.#failures, this.#pending]) family.remove({ repo });
      for (const family of [this.#requests, this.#durations])
        for (const type of REQUEST_TYPES) family.remove({ repo, request_type: type });
    }
  }

  #family(name: string, help: string, ...labels: string[]) {
    return { name, help, labelNames: ["repo", ...labels], registers: [this.registry] };
  }
}
