// Which fault strikes where, as a function of the seed.
import { createHash } from "node:crypto";
import type { EventFault, Fault, ProxiedRequest } from "../support/api-proxy.ts";

/** What the run itself has to do, at a request. */
type Upheaval = "outage" | "long-outage" | "git-restart";
type Weights<Kind extends string> = Partial<Record<Kind, number>>;

// Faults that cost seconds are rarer.
const ANY_REQUEST: Weights<Fault | Upheaval> = {
  "lose-request": 3,
  "lose-reply": 4,
  "429": 2,
  "500": 4,
  "503": 2,
  "late-request": 2,
  "late-reply": 3,
  "stall-request": 0.4,
  "stall-reply": 0.4,
  outage: 0.6,
};
const WEIGHTS: Record<ProxiedRequest["kind"], Weights<Fault | Upheaval>> = {
  watch: ANY_REQUEST,
  read: { ...ANY_REQUEST, "half-reply": 2 },
  question: { ...ANY_REQUEST, "409": 3 },
  write: {
    ...ANY_REQUEST,
    "409": 3,
    "half-reply": 2,
    "500-after": 4,
    "cut-before": 1,
    "cut-after": 2,
    "git-restart": 2,
  },
};
const EVENT_WEIGHTS: Weights<EventFault> = { drop: 3, repeat: 3, replay: 3, delay: 3, expire: 2, cut: 2 };

/** The first look at an application lists every kind, which would draw most of the faults. */
const IN_USE = /^\/|^(applications|applicationsets|appprojects|configmaps|secrets|deployments|jobs|pods|\w+reviews)$/;
/** Names that hold a time, a revision or the namespace differ from run to run. */
const steady = (name: string) =>
  name.replace(/^faults-[0-9a-f]{8}-/, "").replace(/-([0-9a-f]{7,8}\b|-?predelete).*/, "");

export type Tally = Map<string, number>;

/**
 * A fault depends on the seed, on what is asked for and on how often that has been asked for, but not on what else
 * happened meanwhile. So a replay meets much the same faults, however the requests interleave. Seed 0 has none.
 */
export class Schedule {
  /** Each fault that struck, for the report of a failure. */
  readonly log: string[] = [];
  readonly tally: Tally = new Map();
  /** While set, no fault strikes. */
  calm = false;
  readonly #seed: number;
  readonly #turns = new Map<string, number>();
  readonly #startedAt = Date.now();
  #longOutageIn: number;

  /** With `patient`, some schedules take the server away for longer than any one call is retried. */
  constructor(seed: number, patient: boolean) {
    this.#seed = seed;
    this.#longOutageIn = patient && this.chance("long outage", 0.08) ? 1 + Math.floor(this.#draw("at write") * 40) : 0;
  }

  chance(what: string, probability: number) {
    return this.#seed !== 0 && this.#draw(`${what} ${this.#turn(what)}`) < probability;
  }

  atRequest({ kind, method, resource, name }: ProxiedRequest) {
    if (resource === "events") return undefined;
    const where = `${kind} ${method} ${resource} ${steady(name)}`;
    if (kind === "write" && resource !== "applications" && --this.#longOutageIn === 0)
      return this.note("long-outage", where);
    return this.#pick(WEIGHTS[kind], where, IN_USE.test(resource) ? 1 : 0.1);
  }

  atEvent({ resource, type, name }: { resource: string; type: string; name: string }) {
    return this.#pick(EVENT_WEIGHTS, `event ${type} ${resource} ${steady(name)}`, 0.7, "event ");
  }

  atGitConnection() {
    return this.#pick({ "git-restart": 1 }, "Git connection", 1.5);
  }

  note<Kind extends string>(kind: Kind, where: string, prefix = "") {
    this.tally.set(prefix + kind, (this.tally.get(prefix + kind) ?? 0) + 1);
    this.remark(`${kind} at ${where}`);
    return kind;
  }

  remark(text: string) {
    this.log.push(`${((Date.now() - this.#startedAt) / 1000).toFixed(2).padStart(7)} s  ${text}`);
  }

  /** Each schedule has a rate and some kinds of its own: a few kinds, often, find what all kinds, rarely, do not. */
  #pick<Kind extends string>(weights: Weights<Kind>, where: string, factor: number, prefix = "") {
    if (this.calm || !this.chance(where, factor * (0.05 + 0.15 * this.#draw("rate")))) return undefined;
    const all = Object.entries(weights) as [Kind, number][];
    const own = all.filter(([kind]) => this.#draw(`has ${kind}`) < 0.6);
    let left = this.#draw(`${where} ${this.#turns.get(where)} kind`) * own.reduce((sum, [, weight]) => sum + weight, 0);
    const [kind] = own.find(([, weight]) => (left -= weight) < 0) ?? [];
    return kind && this.note(kind, where, prefix);
  }

  #turn(what: string) {
    this.#turns.set(what, (this.#turns.get(what) ?? 0) + 1);
    return this.#turns.get(what);
  }

  #draw(what: string) {
    return createHash("sha256").update(`${this.#seed} ${what}`).digest().readUInt32BE() / 2 ** 32;
  }
}
