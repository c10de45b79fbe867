import {
  type GroupKind,
  gvkOf,
  isCrd,
  isNamespace,
  type KubeObject,
  keyId,
  keyOf,
  kindId,
  type ObjectKey,
  type SyncPhase,
  stringAt,
} from "../model/index.ts";
import { hookName, hookPhasesOf, waveOf } from "./hooks.ts";
import { kindRank } from "./kind-order.ts";
import type { Protection } from "./guard/protection.ts";
import { exclusivesOf } from "./guard/usage.ts";
import { claimantOf, pruneGroups } from "./prune-order.ts";

export interface Task {
  /** Unique in a plan, and the same after a restart. */
  readonly id: string;
  readonly action: "apply" | "hook" | "prune";
  readonly phase: SyncPhase;
  readonly wave: number;
  readonly key: ObjectKey;
  readonly version: string;
  /** Git's object; for a prune, the live one. */
  readonly object: KubeObject;
  readonly protection?: Protection;
  /** A prune: the wave that its object names. */
  readonly ownWave?: number;
  /** A prune: the place of its group in the order of deleting. */
  readonly turn?: number;
  /** The rest of its wave needs it first: a CRD with resources in this sync, or the user of what is deleted next. */
  readonly gates?: boolean;
}

export interface Wave {
  readonly phase: SyncPhase;
  readonly number: number;
  /** One after another; the tasks of a batch run side by side. */
  readonly batches: readonly (readonly Task[])[];
}

export interface Plan {
  readonly waves: readonly Wave[];
  /** The SyncFail hooks, which start together. */
  readonly onFailure: Wave | undefined;
}

export interface Unwanted {
  readonly live: KubeObject;
  readonly protection: Protection;
}

/** The operation that generated hook names stand for. */
export interface OperationStamp {
  readonly revision: string;
  readonly startedAt: number;
}

export const taskId = (phase: string, key: ObjectKey): string => `${phase}:${keyId(key)}`;

const flattened = new WeakMap<Plan, readonly Task[]>();

export function tasksOf(plan: Plan): readonly Task[] {
  const { waves, onFailure } = plan;
  const known = flattened.get(plan);
  if (known) return known;
  const tasks = [...waves, ...(onFailure ? [onFailure] : [])].flatMap(({ batches }) => batches.flat());
  flattened.set(plan, tasks);
  return tasks;
}

function taskFor(action: Task["action"], phase: SyncPhase, object: KubeObject, wave = waveOf(object)): Task {
  const key = keyOf(object);
  return { id: taskId(phase, key), action, phase, wave, key, version: gvkOf(object).version, object };
}

function hookTasks(hooks: readonly KubeObject[], phases: readonly SyncPhase[], stamp: OperationStamp): Task[] {
  const taken = new Set<string>();
  return hooks.flatMap((hook) =>
    (hookPhasesOf(hook) ?? [])
      .filter((phase) => phases.includes(phase))
      .map((phase) => {
        const named = (name: string): Task => taskFor("hook", phase, { ...hook, metadata: { ...hook.metadata, name } });
        // Two hooks may share a generateName. The later ones count on from the operation's second.
        let task = named(hookName(hook, phase, stamp.revision, stamp.startedAt));
        for (let n = 1; taken.has(task.id) && !hook.metadata.name; n++) {
          task = named(hookName(hook, phase, stamp.revision, stamp.startedAt + n * 1000));
        }
        taken.add(task.id);
        return task;
      }),
  );
}

const PHASE_ORDER: readonly SyncPhase[] = ["PreSync", "PreDelete", "Sync", "PostSync", "PostDelete", "SyncFail"];
const byWave = (a: Task, b: Task): number =>
  PHASE_ORDER.indexOf(a.phase) - PHASE_ORDER.indexOf(b.phase) || a.wave - b.wave;
const AFTER_WRITES = 1000;
/** A prune that has no turn is kept, and only noted. */
const batchRank = ({ action, key, turn }: Task): number =>
  action !== "prune" ? kindRank(key) : turn === undefined ? -1 : AFTER_WRITES + turn;

export function groupRuns<T>(items: readonly T[], together: (a: T, b: T) => boolean): T[][] {
  const runs: T[][] = [];
  for (const item of items) {
    const run = runs.at(-1);
    if (run?.[0] && together(run[0], item)) run.push(item);
    else runs.push([item]);
  }
  return runs;
}

function intoWaves(tasks: readonly Task[]): Wave[] {
  const ranked = tasks.map((task) => ({ task, phase: PHASE_ORDER.indexOf(task.phase), rank: batchRank(task) }));
  ranked.sort(
    (a, b) => a.phase - b.phase || a.task.wave - b.task.wave || a.rank - b.rank || (a.task.id < b.task.id ? -1 : 1),
  );
  return groupRuns(ranked, (a, b) => a.phase === b.phase && a.task.wave === b.task.wave).map((wave) => ({
    phase: wave[0]?.task.phase ?? "Sync",
    number: wave[0]?.task.wave ?? 0,
    batches: groupRuns(wave, (a, b) => a.rank === b.rank).map((batch) => batch.map(({ task }) => task)),
  }));
}

export const definedKind = (crd: KubeObject): GroupKind => ({
  group: stringAt(crd, "spec", "group") ?? "",
  kind: stringAt(crd, "spec", "names", "kind") ?? "",
});

/** Moves each Namespace and CRD up to the first wave that needs it. */
function hoisted(tasks: readonly Task[]): readonly Task[] {
  if (!tasks.some(({ key }) => isCrd(key) || isNamespace(key))) return tasks;
  const firstUse = new Map<string, Task>();
  for (const task of tasks.toSorted(byWave).toReversed()) {
    firstUse.set(task.key.namespace, task).set(kindId(task.key), task);
  }
  return tasks.map((task) => {
    const provides = isCrd(task.key) ? kindId(definedKind(task.object)) : isNamespace(task.key) && task.key.name;
    const user = provides ? firstUse.get(provides) : undefined;
    if (!user) return task;
    const moved = byWave(user, task) < 0 && task.action === "apply" ? { phase: user.phase, wave: user.wave } : {};
    return { ...task, ...moved, gates: isCrd(task.key) };
  });
}

/** What is kept is noted in the first wave. The rest goes in the last, or for `PruneLast` in one more. */
function pruneTasks(unwanted: readonly Unwanted[], syncOptions: readonly string[], waves: readonly number[]): Task[] {
  const [first = 0, last = 0] = [waves[0], waves.at(-1)];
  const tasks = unwanted.map(({ live, protection }) => ({
    ...taskFor("prune", "Sync", live, first),
    protection,
    ownWave: waveOf(live),
  }));
  const going = tasks.filter(({ protection }) => protection.kind !== "keep");
  return [
    ...tasks.filter(({ protection }) => protection.kind === "keep"),
    ...pruneGroups(going, syncOptions).flatMap(({ items, isLast, gates }, turn) =>
      items.map((task) => ({ ...task, wave: last + Number(isLast), turn, gates })),
    ),
  ];
}

/** A workload cannot become Healthy while an old one has its claim or host port, so that goes once it is written. */
function makingRoom(prunes: readonly Task[], writes: readonly Task[], last: number): Task[] {
  if (prunes.length === 0) return [];
  const successors = writes.filter(({ action, phase }) => action === "apply" && phase === "Sync");
  const neededIn = new Map(
    successors
      .toSorted((a, b) => b.wave - a.wave)
      .flatMap((task) => exclusivesOf(task.object).map((each) => [each, task.wave] as const)),
  );
  return prunes.map((task) => {
    if (task.turn === undefined || task.wave !== last) return task;
    return { ...task, wave: Math.min(last, ...exclusivesOf(task.object).flatMap((each) => neededIn.get(each) ?? [])) };
  });
}

export interface SyncWork {
  readonly resources: readonly KubeObject[];
  readonly hooks: readonly KubeObject[];
  readonly unwanted: readonly Unwanted[];
  readonly syncOptions: readonly string[];
}

/** Prunes come after the writes, so that nothing is deleted whose successor could not be created. */
export function planSync({ resources, hooks, unwanted, syncOptions }: SyncWork, stamp: OperationStamp): Plan {
  const writes = hoisted([
    ...resources.map((object) => taskFor("apply", "Sync", object)),
    ...hookTasks(hooks, ["PreSync", "Sync", "PostSync", "SyncFail"], stamp),
  ]);
  const waves = [...new Set(writes.filter(({ phase }) => phase === "Sync").map(({ wave }) => wave))].sort(
    (a, b) => a - b,
  );
  const prunes = makingRoom(pruneTasks(unwanted, syncOptions, waves), writes, waves.at(-1) ?? 0);
  const onFailure = writes.filter(({ phase }) => phase === "SyncFail").map((task) => ({ ...task, wave: 0 }));
  return {
    waves: intoWaves([...writes.filter(({ phase }) => phase !== "SyncFail"), ...prunes]),
    onFailure: intoWaves(onFailure)[0],
  };
}

/** PreDelete hooks, the objects, PostDelete hooks, and then the Namespaces that those have run in. */
export function planDeletion(hooks: readonly KubeObject[], unwanted: readonly Unwanted[], stamp: OperationStamp): Plan {
  const runs = hookTasks(hooks, ["PreDelete", "PostDelete"], stamp);
  // After a restart, the hooks that this deletion has started are among the application's objects.
  const started = new Set(runs.map(({ key }) => keyId(key)));
  const after = runs.filter(({ phase }) => phase === "PostDelete");
  const lastWave = Math.max(...after.map(({ wave }) => wave));
  const others = unwanted.filter(({ live }) => !started.has(keyId(keyOf(live))));
  const prunes = pruneTasks(others, [], []);
  const isNeeded = (task: Task): boolean =>
    isNamespace(task.key) && after.some(({ key }) => key.namespace === task.key.name);
  const needed = new Set(prunes.filter(isNeeded).map(({ key }) => key.name));
  const placed = prunes.map(
    (task): Task =>
      isNeeded(task) || needed.has(claimantOf(task.object) ?? "")
        ? { ...task, phase: "PostDelete", wave: lastWave + 1 }
        : task,
  );
  return { waves: intoWaves([...runs, ...placed]), onFailure: undefined };
}
