import { type ApiError, isStatus, type ObjectRef } from "../../../cluster/index.ts";
import { type Ignored, NOTHING_IGNORED, type Subject } from "../../../diff/index.ts";
import { ANNOTATION, annotationList, isRefusedFor, type KubeObject, TercetError } from "../../../model/index.ts";
import { childFreezeOf, holdsOthers, type Task, type TaskResult } from "../../../sync/index.ts";
import { newHolderOf } from "../../guard/sharing.ts";
import { childNotes, ignoredIn } from "../../compare/ignored.ts";
import { persist } from "../../live/persist.ts";
import type { Run } from "../run.ts";
import { optionFor } from "../../compare/subject.ts";
import { judge, rememberWrite, type Verdict } from "../../compare/verdict.ts";
import { create, update } from "./write.ts";

/** What it takes to bring one object to what Git says. */
export type Intent =
  | { readonly kind: "create" }
  | { readonly kind: "none"; readonly live: KubeObject }
  | { readonly kind: "update"; readonly verdict: Verdict; readonly ignored: Ignored }
  | { readonly kind: "recreate"; readonly live: KubeObject }
  | { readonly kind: "refused"; readonly error: ApiError };

/** An object cannot be changed in place, and the guard forbids replacing it. */
export class NotReplaceable extends TercetError {}

const changesRoleRef = ({ key }: Task, error: ApiError): boolean =>
  key.group === "rbac.authorization.k8s.io" && error.causes.some(({ field }) => field === "roleRef");

export async function intentFor(
  run: Run,
  task: Task,
  ref: ObjectRef,
  subject: Subject,
  live: KubeObject | undefined,
): Promise<Intent> {
  if (!live) return { kind: "create" };
  const { context, syncOptions } = run;
  // It may have been frozen since the plan was made.
  if (childFreezeOf(live, context.clock.now())) return { kind: "none", live };
  const ignored = await ignoredIn(context, subject.desired, live);
  // The server may still go by the CRD as it was before this sync, and call a new field no change.
  const cannotAsk = run.targetOf(task)?.awaitsCrd ? "its CRD has just changed" : undefined;
  const question = { ref, subject, live, ignored, cannotAsk };
  let verdict = await judge(context, question);
  if (!verdict.differs)
    return verdict.prediction.recordCurrent ? { kind: "none", live } : { kind: "update", verdict, ignored };
  // A new mark is no reason to replace an object, which would run a Job again.
  if (run.targetOf(task)?.labelOnly && !verdict.rejection) return { kind: "update", verdict, ignored };

  const has = (option: string): boolean =>
    [task.object, live].some((object) => annotationList(object, ANNOTATION.syncOptions).includes(option));
  const replace = has("Replace=true") || optionFor(task.object, syncOptions, "Replace") === "true";
  const force = (run.options.force || has("Force=true")) && !holdsOthers(task.key);
  const recreation = async (isAsked: boolean): Promise<Intent> => {
    const objection = await run.objectionTo(live, isAsked ? "replace-asked" : "replace");
    if (!objection) return { kind: "recreate", live };
    const way = objection.kind === "hold" ? "sync by hand" : "delete it by hand";
    throw new NotReplaceable(
      `only a deletion could change it, and it is spared: ${objection.why}. Undo the change in Git, or ${way}.`,
    );
  };
  if (replace && force) return recreation(has("Force=true"));
  const overwrites = syncOptions.includes("RespectIgnoreDifferences=false");
  if (replace || overwrites) {
    const { paths, managers } = overwrites ? NOTHING_IGNORED : ignored;
    verdict = await judge(context, {
      ...question,
      subject: { ...subject, replace },
      ignored: { paths: [...childNotes(subject.desired, replace), ...paths], managers },
    });
  }
  const { rejection } = verdict;
  if (!rejection) return { kind: "update", verdict, ignored };
  if (changesRoleRef(task, rejection)) return recreation(true);
  return force && rejection.code === 422 ? recreation(has("Force=true")) : { kind: "refused", error: rejection };
}

/** Throws unless the server would take the object once the present one is gone. */
export async function checkCreation(
  { context }: Run,
  ref: ObjectRef,
  subject: Subject,
  replacing: boolean,
): Promise<void> {
  try {
    await create(context, ref, subject, { dryRun: true });
  } catch (error) {
    const isInItsOwnWay = replacing && isStatus(error) && isRefusedFor(error, "allocated", "quota");
    if (!isStatus(error, 409) && !isInItsOwnWay) throw error;
  }
}

/** After this many conflicts in a row, the object's version is given up as the guard. */
const VERSION_GUARDS = 3;

export async function writeObject(
  run: Run,
  task: Task,
  ref: ObjectRef,
  subject: Subject,
  live: KubeObject | undefined,
  tries: number,
): Promise<TaskResult> {
  const { context } = run;
  // Strict, so that a server which still has the old CRD refuses a new field where it would drop it.
  const options = {
    fieldValidation: run.targetOf(task)?.awaitsCrd && subject.schema ? ("Strict" as const) : undefined,
  };
  const done = (
    { metadata: { uid, generation } }: KubeObject,
    kind: "created" | "configured" | "unchanged",
    changed: boolean,
  ): TaskResult => {
    const changedAt = changed ? context.clock.now() : undefined;
    return { task, state: "running", outcome: { kind }, uid, generation, changedAt };
  };
  const keep = (latest: KubeObject, stored: KubeObject | undefined, ignored: Ignored): void => {
    context.live.written(ref, latest);
    if (stored && task.action === "apply") rememberWrite(context, subject, stored, ignored);
  };

  const intent = await intentFor(run, task, ref, subject, live);
  switch (intent.kind) {
    case "refused":
      throw intent.error;
    case "none":
      // An earlier try may have written it, and lost its reply.
      if (tries > 0) context.live.written(ref, intent.live);
      return done(intent.live, "unchanged", tries > 0 && intent.live.metadata.generation !== undefined);
    case "create": {
      const created = await create(context, ref, subject, options);
      keep(created, created, NOTHING_IGNORED);
      return done(created, "created", false);
    }
    case "update": {
      const { verdict, ignored } = intent;
      const { latest, stored } = await update(context, ref, verdict, {
        ...options,
        keepsChanging: tries >= VERSION_GUARDS,
      });
      keep(latest, stored, ignored);
      const changed = latest.metadata.generation !== live?.metadata.generation;
      if (verdict.differs) return done(latest, "configured", changed);
      return { ...done(latest, "unchanged", false), message: "unchanged, its record refreshed" };
    }
    case "recreate": {
      const { uid, resourceVersion, deletionTimestamp } = intent.live.metadata;
      if (!deletionTimestamp) {
        await checkCreation(run, ref, subject, true);
        // The version that the guard has judged, unless its status never rests.
        const precondition = { uid, resourceVersion: tries < VERSION_GUARDS ? resourceVersion : undefined };
        await context.cluster.delete(ref, { ...precondition, propagation: "Foreground" });
      }
      return { task, state: "clearing", message: "being replaced", uid };
    }
  }
}

export async function applyResource(run: Run, task: Task): Promise<TaskResult> {
  const { cluster, live } = run.context;
  const ref = await run.refOf(task);
  const subject = await run.subjectOf(task);
  const target = run.targetOf(task);
  return persist(async (tries): Promise<TaskResult> => {
    const object = await (tries > 0 ? cluster : live).get(ref);
    const holder = object && target && (await newHolderOf(run.context, target, object));
    if (holder) return { task, state: "succeeded", outcome: { kind: "taken", by: holder } };
    return writeObject(run, task, ref, subject, object, tries);
  }, run.options.signal);
}
