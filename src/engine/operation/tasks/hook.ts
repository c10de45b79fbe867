import type { ObjectRef } from "../../../cluster/index.ts";
import type { Subject } from "../../../diff/index.ts";
import {
  ANNOTATION,
  annotationOf,
  DELETING,
  FINALIZER,
  type KubeObject,
  TercetError,
  withAnnotations,
} from "../../../model/index.ts";
import { deletePoliciesOf, hasResult, hookPhasesOf, type Task, type TaskResult } from "../../../sync/index.ts";
import { writeObject } from "./apply.ts";
import { persist } from "../../live/persist.ts";
import { propagationOf } from "./prune.ts";
import { hasHookFinalizer, releaseFinalizer } from "./release.ts";
import type { Run } from "../run.ts";

/** Stands on the hook object. Finding it again proves that this attempt has started the hook, whatever was saved. */
const markOf = ({ options }: Run, { phase }: Task): string => `${options.attemptId}/${phase}`;
const isOurs = (run: Run, task: Task, live: KubeObject): boolean =>
  annotationOf(live, ANNOTATION.attempt) === markOf(run, task);

const isFromThisOperation = ({ options }: Run, live: KubeObject): boolean =>
  annotationOf(live, ANNOTATION.attempt)?.startsWith(`${options.attemptId.split("/")[0]}/`) ?? false;

/** Whether Argo CD made this hook in the operation that we have taken over. It marks none, so only the time tells. */
function isInherited(run: Run, live: KubeObject): boolean {
  const { inherited } = run.options;
  if (!inherited || !hookPhasesOf(live) || isFromThisOperation(run, live)) return false;
  return Date.parse(live.metadata.creationTimestamp ?? "") >= inherited.startedAt;
}

/** Argo CD may have been stopped between making a hook and saying so. Later attempts and phases need a run of their own. */
const wasStartedByArgo = (run: Run, task: Task, live: KubeObject): boolean =>
  Boolean(run.options.inherited?.isFirstAttempt) &&
  hookPhasesOf(task.object)?.[0] === task.phase &&
  isInherited(run, live);

/** Argo CD's clock may be ahead of the server's, and then its finalizer must come off all the same. */
const isLeftByArgo = (run: Run, live: KubeObject): boolean =>
  isInherited(run, live) || Boolean(run.options.inherited && !isFromThisOperation(run, live) && hasHookFinalizer(live));

/** The finalizer keeps a TTL from removing the hook before its result is read. */
export function hookSubject(run: Run, task: Task): Promise<Subject> {
  const marked = withAnnotations(task.object, { [ANNOTATION.attempt]: markOf(run, task) });
  const finalizers = [...new Set([...(marked.metadata.finalizers ?? []), FINALIZER.hook])];
  return run.subjectOf(task, { ...marked, metadata: { ...marked.metadata, finalizers } });
}

/** Whether an object of the hook's name must go before the hook can run. It throws where the hook may not touch it. */
export async function mustClear(run: Run, task: Task, leftover: KubeObject): Promise<boolean> {
  const objection = await run.objectionTo(leftover, "hook-start");
  if (objection?.kind === "keep" && objection.cause === "owner") {
    throw new TercetError(
      `an object of that name exists, and the hook would delete it, but ${objection.why}. Rename the hook, or delete that object.`,
    );
  }
  if (objection) return false;
  // Left in place, the result of an earlier sync, attempt or phase would count again.
  const hasRun = hasResult(leftover) || isFromThisOperation(run, leftover) || isInherited(run, leftover);
  const { deletionTimestamp } = leftover.metadata;
  return (
    Boolean(hasRun || deletionTimestamp || task.object.metadata.generateName) ||
    deletePoliciesOf(task.object).includes("BeforeHookCreation")
  );
}

async function remove(run: Run, ref: ObjectRef, live: KubeObject): Promise<void> {
  const { cluster } = run.context;
  await releaseFinalizer(run.context, ref, live);
  if (!live.metadata.deletionTimestamp)
    await cluster.delete(ref, { uid: live.metadata.uid, propagation: propagationOf(run.syncOptions) });
}

export async function startHook(run: Run, task: Task): Promise<TaskResult> {
  const { context } = run;
  const ref = await run.refOf(task);
  const subject = await hookSubject(run, task);
  return persist(async (tries): Promise<TaskResult> => {
    const live = await context.cluster.get(ref);
    if (live && (isOurs(run, task, live) || wasStartedByArgo(run, task, live))) {
      context.live.written(ref, live);
      return { task, state: "running", outcome: { kind: "created" }, uid: live.metadata.uid };
    }
    if (!live || !(await mustClear(run, task, live))) return writeObject(run, task, ref, subject, live, tries);
    await remove(run, ref, live);
    context.live.written(ref, live);
    return { task, state: "clearing", message: DELETING.earlier, uid: live.metadata.uid };
  }, run.options.signal);
}

/** Takes the finalizer off a hook that this attempt started, and deletes it if `shouldGo` says so. */
export async function tidyHook(
  run: Run,
  task: Task,
  shouldGo: (live: KubeObject) => Promise<boolean> | boolean,
  signal = run.options.signal,
): Promise<void> {
  const { context } = run;
  await persist(async () => {
    const type = (await context.cluster.discover()).find({ ...task.key, version: task.version });
    const ref = type && { ...task.key, type };
    const live = ref && (await context.cluster.get(ref));
    if (!ref || !live || !(isOurs(run, task, live) || isLeftByArgo(run, live))) return;
    if ((await shouldGo(live)) && !(await run.objectionTo(live, "hook-end"))) await remove(run, ref, live);
    else await releaseFinalizer(context, ref, live);
  }, signal);
}
