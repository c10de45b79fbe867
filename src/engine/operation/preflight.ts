import pLimit from "p-limit";
import { isStatus, type ObjectRef } from "../../cluster/index.ts";
import { isCrd, type KubeObject, kindId, TercetError } from "../../model/index.ts";
import { blocksSync, definedKind, type Task, type TaskResult } from "../../sync/index.ts";
import { checkCreation, intentFor } from "./tasks/apply.ts";
import { hookSubject, mustClear } from "./tasks/hook.ts";
import { servedVersions, whyUnserved } from "../compare/kinds.ts";
import { isTransient, PARALLEL_REQUESTS } from "../live/persist.ts";
import type { Run } from "./run.ts";
import { optionFor } from "../compare/subject.ts";
import { requireValid } from "../compare/warnings/unknown-fields.ts";

async function dryRun(run: Run, task: Task, ref: ObjectRef): Promise<void> {
  const { cluster } = run.context;
  const tryDeleting = async ({ metadata }: KubeObject): Promise<void> => {
    if (await cluster.whyNoDryRun(ref.type)) return;
    await cluster.delete(ref, { uid: metadata.uid, dryRun: true });
  };
  if (task.action === "prune") return tryDeleting(task.object);

  const isHook = task.action === "hook";
  const subject = await (isHook ? hookSubject(run, task) : run.subjectOf(task));
  const live = isHook ? await cluster.get(ref) : run.targetOf(task)?.live;
  const clears = isHook && live && (await mustClear(run, task, live));
  const intent = clears ? ({ kind: "recreate", live } as const) : await intentFor(run, task, ref, subject, live);
  if (intent.kind === "refused") throw intent.error;
  if (intent.kind === "update" && isStatus(intent.verdict.unconfirmed)) throw intent.verdict.unconfirmed;
  if (intent.kind === "recreate") await tryDeleting(intent.live);
  if (intent.kind === "create" || intent.kind === "recreate")
    await checkCreation(run, ref, subject, intent.kind === "recreate");
}

function whyUndefined({ version }: Task, crd: KubeObject): string {
  const served = servedVersions(crd);
  return `the CRD in Git does not serve ${version}, only ${served.join(", ") || "no version"}. Change the manifest's apiVersion, or the CRD.`;
}

/** Has the server check types, immutable fields and permissions before the first write. */
export class Preflight {
  readonly #run: Run;
  readonly #writes: readonly Task[];
  /** The CRDs that this sync writes, by the kind id that each defines. */
  readonly #crds: ReadonlyMap<string, KubeObject>;

  constructor(run: Run, tasks: readonly Task[]) {
    this.#run = run;
    this.#writes = tasks.filter((task) => run.willWrite(task));
    const crds = this.#writes.filter(({ key }) => isCrd(key));
    this.#crds = new Map(crds.map(({ object }) => [kindId(definedKind(object)), object]));
  }

  /** A lone write is its own check. */
  get isNeeded(): boolean {
    const targets = this.#writes.map((task) => this.#run.targetOf(task));
    return targets.length > 1 || targets.some((target) => !target?.ref || target.problem);
  }

  /** The refusals that stop the sync. That `comingNamespace` is missing is none of them. */
  async failures({ comingNamespace, onlyIn }: { comingNamespace?: string; onlyIn?: string }): Promise<TaskResult[]> {
    const tasks = this.#writes.filter(({ key }) => onlyIn === undefined || key.namespace === onlyIn);
    const failures = await pLimit(PARALLEL_REQUESTS).map(tasks, async (task) => {
      try {
        await this.#check(task);
        return [];
      } catch (error) {
        if (isStatus(error, 404) && task.key.namespace === comingNamespace) return [];
        const earlier = this.#writes.slice(0, this.#writes.indexOf(task));
        const blocks = isStatus(error) ? blocksSync(task, error, earlier) : !isTransient(error);
        return blocks ? [this.#run.failure(task, error)] : [];
      }
    });
    return failures.flat();
  }

  async #check(task: Task): Promise<void> {
    const run = this.#run;
    const gvk = { ...task.key, version: task.version };
    const target = run.targetOf(task);
    const crd = task.action === "prune" ? undefined : this.#crds.get(kindId(gvk));
    if (crd && !servedVersions(crd).includes(task.version)) throw new TercetError(whyUndefined(task, crd));
    if (target?.problem) throw new TercetError(target.problem, { code: target.problemCode });
    const type = run.comparison.discovery.find(gvk);
    const mayCome = crd || optionFor(task.object, run.syncOptions, "SkipDryRunOnMissingResource") === "true";
    if (!type && !mayCome) throw new TercetError(whyUnserved(gvk, run.comparison.discovery));
    const awaitsCrd = task.action === "hook" ? crd : target?.awaitsCrd;
    if (task.action !== "prune") requireValid(await run.subjectOf(task));
    if (type && !awaitsCrd) await dryRun(run, task, { ...task.key, type });
  }
}
