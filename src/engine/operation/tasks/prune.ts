import { FINALIZER, gvkOf, isNamespace, isSetKind, keyId, type KubeObject, optionValue } from "../../../model/index.ts";
import {
  guard,
  type GuardFacts,
  type KeepCause,
  pruned,
  type Task,
  type TaskResult,
  whyInUse,
} from "../../../sync/index.ts";
import { persist } from "../../live/persist.ts";
import { hasHookFinalizer, releaseFinalizer } from "./release.ts";
import type { Run } from "../run.ts";

/** In the foreground, the garbage collector would take a set's Applications before the set could spare or order them. */
function propagationFor(live: KubeObject, syncOptions: readonly string[]): ReturnType<typeof propagationOf> {
  const asked = propagationOf(syncOptions);
  const seesToThem = isSetKind(gvkOf(live)) && live.metadata.finalizers?.includes(FINALIZER.resources);
  return seesToThem && asked === "Foreground" ? "Background" : asked;
}

export function propagationOf(syncOptions: readonly string[]): "Foreground" | "Background" | "Orphan" {
  const policy = optionValue(syncOptions, "PrunePropagationPolicy");
  return policy === "background" ? "Background" : policy === "orphan" ? "Orphan" : "Foreground";
}

/** After this many conflicts the object's status is taken to change all the time, and its uid alone guards the deletion. */
const VERSION_GUARDS = 5;

/** Deletes an object only if the guard allows it for the server's latest version, and for what was found out just now. */
export async function pruneObject(run: Run, task: Task, facts: GuardFacts): Promise<TaskResult> {
  const { context, options } = run;
  const planned = task.protection;
  const skipped = (cause: KeepCause, why: string): TaskResult => ({
    task,
    state: "succeeded",
    outcome: { kind: "kept", why, cause },
  });
  if (planned?.kind === "keep") return skipped(planned.cause, planned.why);
  const ref = await run.refOf(task);
  return persist(async (tries): Promise<TaskResult> => {
    const live = await context.cluster.get(ref);
    if (!live) return pruned(task);
    const { uid, resourceVersion, deletionTimestamp } = live.metadata;
    if (uid !== task.object.metadata.uid) return skipped("owner", "another object has taken its name");
    const protection = guard(live, facts, options.deletion);
    // A confirmation covers what was known when it was asked for.
    const isConfirmed =
      protection.kind === "hold" &&
      (protection.binds === "automation"
        ? !options.automated || planned?.kind === "hold" || planned?.kind === "confirm"
        : planned?.kind === "hold" && planned.binds === "everyone");
    if (protection.kind === "hold" && !isConfirmed) {
      // A deletion that skipped it would end with its work undone, and one that fails is tried again.
      return options.deletion === "cascade" ? run.failure(task, protection.why) : skipped("confirm", protection.why);
    }
    if (protection.kind === "keep") return skipped(protection.cause, protection.why);
    if (protection.kind === "none" && protection.after) return skipped("rollout", whyInUse(protection.after));
    if (protection.kind === "confirm" && planned?.kind !== "confirm")
      return skipped("confirm", "it now needs confirmation");

    await run.saver.save([live]);
    if (isNamespace(task.key) && !deletionTimestamp)
      await run.saver.saveContents(task.key.name, facts.contents?.get(keyId(task.key))?.objects ?? []);
    await releaseFinalizer(context, ref, live);
    const precondition = {
      uid,
      resourceVersion: hasHookFinalizer(live) || tries >= VERSION_GUARDS ? undefined : resourceVersion,
    };
    if (!deletionTimestamp)
      await context.cluster.delete(ref, { ...precondition, propagation: propagationFor(live, run.syncOptions) });
    return { ...pruned(task), state: "running", uid, changedAt: context.clock.now() };
  }, options.signal);
}
