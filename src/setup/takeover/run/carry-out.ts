import type { Finding } from "../../../api/index.ts";
import { ApiError, type Cluster, isStatus, unlessStatus } from "../../../cluster/index.ts";
import { messageOf, TercetError } from "../../../model/index.ts";
import { servedRef } from "../../install/crds.ts";
import { type Found, inRoles, partsOf } from "../found.ts";
import { type Change, targetOf, type Verdicts, withChange } from "../record.ts";
import { blocker, type Stage, type Step, type TakeoverPlan } from "../steps.ts";
import { uncheckedAmong, type VerdictDifference, verdictsOf } from "../verdicts.ts";
import { Estate } from "./applications.ts";
import { Journal, WRITER } from "./journal.ts";
import { awaitWorkload, refOf } from "./workloads.ts";

export interface RunOptions {
  /** For each wait. */
  readonly timeoutMs: number;
  readonly onStage?: (stage: Stage) => void;
  readonly onStep?: (step: Step) => void;
}

export interface Outcome {
  /** How many applications were compared. */
  readonly compared: number;
  readonly differences: readonly VerdictDifference[];
  /** The applications that had a sync running, and so no verdict to compare. */
  readonly unchecked: readonly string[];
  /** The check has failed. The later steps were not made, and the applications are still frozen. */
  readonly isStopped: boolean;
}

type Write = Extract<Step, { kind: "create" | "patch" | "apply" }>;

const NOTHING_COMPARED: Outcome = { compared: 0, differences: [], unchecked: [], isStopped: false };

async function write(cluster: Cluster, step: Write, dryRun = false): Promise<void> {
  const ref = await (step.kind === "patch" ? refOf(cluster, step.target) : servedRef(cluster, step.object));
  if (step.kind === "patch") await cluster.patch(ref, "merge", step.patch, { ...WRITER, dryRun });
  else if (step.kind === "apply") await cluster.patch(ref, "apply", step.object, { ...WRITER, dryRun });
  // As "tercet install" writes it, which will upgrade it.
  else
    await cluster.patch(ref, "apply", step.object, {
      fieldManager: step.stays ? WRITER.fieldManager : "tercet-install",
      dryRun,
    });
}

function changeOf(step: Write): Change | undefined {
  if (step.kind === "create") return step.stays ? undefined : { object: targetOf(step.object), created: true };
  if (step.kind === "apply") return { object: targetOf(step.object), restore: step.restore };
  return step.restore && { object: step.target, set: step.patch, restore: step.restore };
}

/** The writes that the server would refuse, by dry runs. Those that build on an earlier step cannot be tried. */
export async function refusalsOf(cluster: Cluster, { stages }: TakeoverPlan): Promise<Finding[]> {
  const writes = stages.flatMap(({ steps }) => steps).filter((step) => step.kind === "create" || step.kind === "patch");
  const refusals = await Promise.all(
    writes.map((step) =>
      write(cluster, step, true).then(
        () => [],
        (error: unknown) => {
          if (!(error instanceof ApiError)) throw error;
          const message = `${step.says}: ${error.message}`;
          return isStatus(error, 404)
            ? []
            : [blocker(message, "Use credentials that may do this, or lift what forbids it.", { check: "access" })];
        },
      ),
    ),
  );
  return refusals.flat();
}

class Run {
  readonly #cluster: Cluster;
  readonly #found: Found;
  readonly #options: RunOptions;
  readonly #journal: Journal;
  readonly #estate: Estate;

  constructor(cluster: Cluster, found: Found, options: RunOptions) {
    this.#cluster = cluster;
    this.#found = found;
    this.#options = options;
    this.#journal = new Journal(cluster, found);
    this.#estate = new Estate(cluster, found.home);
  }

  async take(step: Step): Promise<Outcome | void> {
    const [cluster, estate, { timeoutMs, onStep }] = [this.#cluster, this.#estate, this.#options];
    onStep?.(step);
    switch (step.kind) {
      case "create":
      case "patch":
      case "apply":
        return this.#write(step);
      case "delete":
        // Another object has taken its name, if that fails.
        await cluster.delete(await refOf(cluster, step.target), { uid: step.uid }).catch(unlessStatus(409));
        return;
      case "await-ready":
        return awaitWorkload(cluster, step.target, "ready", timeoutMs).catch((error: unknown) =>
          this.#retreat(error, step.otherwise),
        );
      case "await-stopped":
        return awaitWorkload(cluster, step.target, "stopped", timeoutMs);
      case "await-syncs":
        return estate.awaitSyncs(timeoutMs);
      case "freeze":
        return this.#freeze(step.anew, step.held);
      case "check":
        return this.#check(step.held);
      case "unfreeze":
        return estate.unfreeze();
      case "hand-back":
        return estate.handBack(step.refresh);
      case "forget":
        return this.#journal.remove();
      case "compare":
        return {
          ...NOTHING_COMPARED,
          compared: Object.keys(step.verdicts).length,
          differences: await estate.differences(step.verdicts, timeoutMs),
        };
    }
  }

  async #write(step: Write): Promise<void> {
    const change = changeOf(step);
    if (change) await this.#journal.save(withChange(this.#journal.record, change));
    await write(this.#cluster, step);
  }

  async #retreat(error: unknown, steps: readonly Step[] = []): Promise<never> {
    if (steps.length === 0) throw error;
    for (const step of steps) await this.take(step);
    throw new TercetError(`${messageOf(error)} It was stopped again, and Tercet stays in charge.`);
  }

  async #freeze(anew: boolean, held: readonly string[]): Promise<void> {
    const { record } = this.#journal;
    const verdicts = (!anew && record.verdicts) || verdictsOf(await this.#estate.list(), this.#found.home);
    await this.#journal.save({ ...record, checked: false, verdicts });
    await this.#estate.freeze(held);
  }

  async #differences(verdicts: Verdicts): Promise<VerdictDifference[]> {
    await this.#estate.refresh(new Set(Object.keys(verdicts)));
    return this.#estate.differences(verdicts, this.#options.timeoutMs);
  }

  async #check(held: readonly string[]): Promise<Outcome> {
    const only = (wanted: (key: string) => boolean): Verdicts =>
      Object.fromEntries(Object.entries(this.#journal.record.verdicts ?? {}).filter(([key]) => wanted(key)));
    const verdicts = only((key) => !held.includes(key));
    const first = await this.#differences(verdicts);
    // One failed call to Git or to a cluster is no reason to go back.
    const doubted = new Set(first.filter(({ isPassing }) => isPassing).map(({ application }) => application));
    const second = doubted.size > 0 ? await this.#differences(only((key) => doubted.has(key))) : [];
    const differences = [...first.filter(({ isPassing }) => !isPassing), ...second];
    // Otherwise the answers may be Argo CD's own.
    for (const { workload } of inRoles(partsOf(this.#found), "controller"))
      await awaitWorkload(this.#cluster, targetOf(workload), "stopped", this.#options.timeoutMs);
    const differing = differences.filter(({ grave }) => grave).map(({ application }) => application);
    const isStopped = differing.length > 0;
    if (isStopped) await this.#estate.keepFrozen(differing);
    else await this.#journal.save({ ...this.#journal.record, checked: true });
    const unchecked = uncheckedAmong(await this.#estate.list(), verdicts, this.#found.home);
    const compared = Object.keys(verdicts).filter((key) => !unchecked.includes(key)).length;
    return { compared, differences, unchecked: unchecked.filter((key) => !held.includes(key)), isStopped };
  }
}

/** Takes a plan's steps in order. `found` is what it was made from. */
export async function carryOut(
  cluster: Cluster,
  found: Found,
  plan: TakeoverPlan,
  options: RunOptions,
): Promise<Outcome> {
  const run = new Run(cluster, found, options);
  let outcome = NOTHING_COMPARED;
  for (const stage of plan.stages) {
    options.onStage?.(stage);
    for (const step of stage.steps) {
      outcome = (await run.take(step)) ?? outcome;
      if (outcome.isStopped) return outcome;
    }
  }
  return outcome;
}
