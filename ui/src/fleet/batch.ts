import pLimit from "p-limit";
import type { AppId } from "../api/types.ts";

/** A browser has six connections to a host. The list and its stream need the rest. */
export const AT_ONCE = 4;

export interface Outcome {
  /** `sending` is on its way to the server, and `running` has arrived and goes on there. */
  readonly state: "queued" | "sending" | "running" | "done" | "failed" | "skipped";
  readonly message?: string;
}

/** `skip` says why an application is left out. */
export type Job = Request | { readonly app: AppId; readonly skip: string };

interface Request {
  readonly app: AppId;
  send(): Promise<Outcome>;
  /** Asked again and again while the outcome is `running`. */
  look?(): Promise<Outcome>;
}

interface Batch {
  /** Leaves what is still queued unsent. */
  readonly stopped: AbortSignal;
  /** Nobody reads the outcomes any more. */
  readonly closed: AbortSignal;
  readonly wait: () => Promise<void>;
  readonly tell: (app: AppId, outcome: Outcome) => void;
}

const STOPPED: Outcome = { state: "skipped", message: "Stopped before its turn." };

/** Sends each job once, a few at a time. One that fails, or runs for long, holds up no other. */
export async function runBatch(jobs: readonly Job[], { stopped, closed, wait, tell }: Batch): Promise<void> {
  const limit = pLimit(AT_ONCE);
  const queued = new Set(jobs.filter((job) => !("skip" in job)));
  stopped.addEventListener("abort", () => queued.forEach(({ app }) => tell(app, STOPPED)));
  async function start(job: Request): Promise<Outcome> {
    if (stopped.aborted || closed.aborted) return STOPPED;
    queued.delete(job);
    tell(job.app, { state: "sending" });
    return job.send().catch(failure);
  }
  async function run(job: Job): Promise<void> {
    if ("skip" in job) return tell(job.app, { state: "skipped", message: job.skip });
    let outcome = await limit(start, job);
    tell(job.app, outcome);
    while (outcome.state === "running" && job.look && !closed.aborted) {
      await wait();
      outcome = (await limit(() => (closed.aborted ? undefined : job.look?.().catch(failure)))) ?? outcome;
      tell(job.app, outcome);
    }
  }
  await Promise.all(jobs.map(run));
}

const failure = ({ message }: Error): Outcome => ({ state: "failed", message });

export interface Result extends Outcome {
  readonly app: AppId;
}

const ORDER: readonly Outcome["state"][] = ["failed", "running", "sending", "queued", "skipped", "done"];

/** What needs a look comes first. */
export const sortedResults = (results: readonly Result[]): Result[] =>
  results.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state));

export const countIn = (results: readonly Outcome[], ...states: Outcome["state"][]): number =>
  results.filter(({ state }) => states.includes(state)).length;
