import { type ApplicationSet, generatorsIn, type Settings, setting } from "../../model/index.ts";
import { SHARED_ANSWER } from "../keyed-worker.ts";

const HOSTS_MS = 30 * 60_000;

/** Git, or all else that is asked: hosts, plugins and decision resources. */
type Asked = "git" | "outside";

type Polling = "git" | "clusterDecisionResource" | "pullRequest" | "scmProvider" | "plugin";

/** The shortest period of these generators, each with its default. Zero seconds means never. */
function periodOf(set: ApplicationSet, defaults: Partial<Record<Polling, number>>): number {
  const periods = generatorsIn(set).flatMap((entry) =>
    Object.entries(defaults).flatMap(([kind, byDefault]) => {
      const generator = entry[kind as Polling];
      if (!generator) return [];
      const seconds = generator.requeueAfterSeconds;
      return typeof seconds !== "number" ? byDefault : seconds > 0 ? seconds * 1000 : [];
    }),
  );
  return Math.min(...periods);
}

/** How old the answers to a set's generators may be, and when they are asked again. */
export class Freshness {
  readonly notBefore: Record<Asked, number>;
  /** When a host that has refused takes requests again. */
  retryAt = Infinity;
  readonly #askedAt: Record<Asked, number>;

  constructor(notBefore: number, now = Date.now()) {
    this.notBefore = { git: notBefore, outside: notBefore };
    this.#askedAt = { git: now, outside: now };
  }

  renew(what: Asked | "all", notBefore: number, now = Date.now()): void {
    for (const kind of what === "all" ? (["git", "outside"] as const) : [what]) {
      this.notBefore[kind] = Math.max(notBefore, this.notBefore[kind]);
      this.#askedAt[kind] = now;
    }
  }

  /** Renews what is due, and gives the time when the next is: infinity if nothing is polled. */
  poll(set: ApplicationSet, { data }: Settings, intervalMs: number, now = Date.now()): number {
    if (now >= this.retryAt) this.renew("git", this.retryAt, now);
    const usual = setting(data, "applicationsetcontroller.requeue.after") * 1000 || intervalMs;
    const hosts = { pullRequest: HOSTS_MS, scmProvider: HOSTS_MS, plugin: HOSTS_MS };
    const next = (kind: Asked, period: number, shared: number): number => {
      const waitMs = period * (1 - shared);
      if (now >= this.#askedAt[kind] + waitMs) this.renew(kind, now - period * shared, now);
      return this.#askedAt[kind] + waitMs;
    };
    return Math.min(
      next("git", periodOf(set, { git: usual }), SHARED_ANSWER),
      next("outside", periodOf(set, { clusterDecisionResource: usual, ...hosts }), 0),
    );
  }
}
