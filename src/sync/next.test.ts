import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { HealthStatus, KubeObject } from "../model/index.ts";
import { writeWait } from "../model/index.ts";
import { waveWait } from "./messages.ts";
import { next } from "./next.ts";
import { type Plan, planDeletion, planSync, type SyncWork, type Task, tasksOf } from "./plan.ts";
import { due, fromResults, type Observation, prunedMeanwhile, type TaskResult, toResults } from "./progress.ts";
import type { Protection } from "./guard/protection.ts";

const stamp = { revision: "1a2b3c4d5e6f", startedAt: 1_767_225_600_000 };

function object(name: string, marks: Record<string, string | number> = {}, kind = "Job", apiVersion = "batch/v1") {
  const annotations = Object.fromEntries(
    Object.entries(marks).map(([key, value]) => [key.includes("/") ? key : `argocd.argoproj.io/${key}`, `${value}`]),
  );
  return { apiVersion, kind, metadata: { name, namespace: "shop", annotations } } as KubeObject;
}
const inWave = (name: string, wave: number) => object(name, { "sync-wave": wave });
const hook = (name: string, phases: string, more = {}) => object(name, { hook: phases, ...more });
const dropped = (live: KubeObject, protection: Protection = { kind: "none" }) => ({ live, protection });
const planOf = (work: Partial<SyncWork>) =>
  planSync({ resources: [], hooks: [], unwanted: [], syncOptions: [], ...work }, stamp);

/** Each wave as `Sync 0: a, b > c`, where `>` separates batches. */
const outline = ({ waves }: Plan) =>
  waves.map(({ phase, number, batches }) => {
    const names = batches.map((batch) => batch.map(({ action, key }) => (action === "prune" ? "-" : "") + key.name));
    return `${phase} ${number}: ${names.map((batch) => batch.join(", ")).join(" > ")}`;
  });

const seen = (status: HealthStatus, more: Partial<Observation> = {}): Observation => ({
  uid: "one",
  generation: 1,
  deleting: false,
  finalizers: [],
  health: { status, message: status.toLowerCase() },
  lag: "current",
  ...more,
});

interface World {
  /** The outcome of a task by its name: Healthy unless given. `refused` fails the write itself. */
  fates?: Record<string, HealthStatus | "refused" | undefined>;
  /** How many waits pass before an object shows its fate. */
  delay?: (task: Task) => number;
  awaitsLastWave?: boolean;
  approved?: boolean;
  /** Whether to keep only what a stored result holds, before the step of this number. */
  restarts?: (step: number) => boolean;
  onStart?: (task: Task, progress: ReadonlyMap<string, TaskResult>) => void;
}

/** Plays a plan until it ends or can only wait, and tells what happened. */
function play(plan: Plan, { fates = {}, delay = () => 1, awaitsLastWave = false, ...world }: World = {}) {
  let progress = new Map<string, TaskResult>();
  const [story, readyAt]: [string[], Map<string, number>] = [[], new Map()];
  const observe = (task: Task, waits: number) => {
    const ready = waits >= (readyAt.get(task.id) ?? 0);
    if (task.action === "prune") return ready ? undefined : seen("Progressing", { deleting: true });
    return seen(ready ? ((fates[task.key.name] as HealthStatus) ?? "Healthy") : "Progressing");
  };
  for (let [steps, waits] = [0, 0]; steps < 2000; steps++) {
    if (world.restarts?.(steps)) progress = fromResults(toResults(progress), 0);
    const live = new Map(tasksOf(plan).map((task) => [task.id, observe(task, waits)]));
    const step = next(plan, progress, { live, now: 0, deletionApproved: world.approved ?? false, awaitsLastWave });
    if (step.kind === "finish") return [...story, step.failures.length ? "failed" : "succeeded"];
    if (step.kind === "confirm") return [...story, `confirm ${step.tasks.map(({ key }) => key.name).join(", ")}`];
    if (step.kind === "wait" && ++waits > 200) return [...story, writeWait(waveWait(step.blockedBy, progress))];
    if (step.kind === "record") for (const result of step.results) progress.set(result.task.id, result);
    for (const task of step.kind === "tidy" ? step.tasks : []) {
      progress.set(task.id, { ...progress.get(task.id)!, tidied: step.kind === "tidy" ? step.to : undefined });
      if (step.kind === "tidy" && step.to === "removed") story.push(`delete ${task.key.name}`);
    }
    for (const task of step.kind === "run" ? step.tasks : []) {
      world.onStart?.(task, progress);
      story.push(`${task.action} ${task.key.name}`);
      readyAt.set(task.id, waits + delay(task));
      const state = fates[task.key.name] === "refused" ? "failed" : "running";
      progress.set(task.id, { task, state, outcome: { kind: task.action === "prune" ? "pruned" : "created" } });
    }
  }
  throw new Error("The sync does not end");
}

describe("the plan", () => {
  test("goes by phase, wave, kind and name", () => {
    const resources = [
      inWave("late", 10),
      inWave("b", 2),
      inWave("a", 2),
      object("config", { "sync-wave": 2 }, "ConfigMap", "v1"),
    ];
    const hooks = [
      hook("both", "PostSync, PreSync", { "sync-wave": 50 }),
      hook("among", "Sync"),
      hook("gone", "PreDelete"),
    ];
    expect(outline(planOf({ resources: [...resources, inWave("early", -1)], hooks }))).toEqual([
      "PreSync 50: both",
      "Sync -1: early",
      "Sync 0: among",
      "Sync 2: config > a, b",
      "Sync 10: late",
      "PostSync 50: both",
    ]);
  });

  test("takes Helm's annotations only where Argo CD's say nothing valid", () => {
    const helm = { "helm.sh/hook": "post-install", "helm.sh/hook-weight": 7 };
    const hooks = [
      object("helm", helm),
      hook("argo", "PreSync", { ...helm, "sync-wave": 1 }),
      hook("typo", "presync", { ...helm, "sync-wave": "x" }),
      hook("skip", "Skip", helm),
    ];
    expect(outline(planOf({ hooks }))).toEqual(["PreSync 1: argo", "PostSync 7: helm, typo"]);
  });

  test("gives generated hooks names that are fixed, distinct and short enough for a Job", () => {
    const named = (generateName: string) => {
      const { metadata, ...rest } = hook("", "PreSync");
      return { ...rest, metadata: { ...metadata, generateName } };
    };
    const names = tasksOf(planOf({ hooks: ["migrate-", "migrate-", "x".repeat(60)].map(named) })).map(
      ({ key }) => key.name,
    );
    expect(names.slice(0, 2)).toEqual(["migrate-1a2b3c4-presync-1767225600", "migrate-1a2b3c4-presync-1767225601"]);
    expect(names[2]).toHaveLength(63);
  });

  const namespace = { ...object("shop", {}, "Namespace", "v1"), metadata: { name: "shop" } };
  const crd = {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "crd", annotations: { "argocd.argoproj.io/sync-wave": "9" } },
    spec: { group: "example.com", names: { kind: "NetworkPolicy" } },
  };
  const policy = object("policy", { "sync-wave": 1 }, "NetworkPolicy", "example.com/v1");

  test("moves a namespace and a CRD up to the first task that needs them", () => {
    expect(outline(planOf({ resources: [policy, crd, namespace], hooks: [hook("migrate", "PreSync")] }))).toEqual([
      "PreSync 0: shop > migrate",
      "Sync 1: crd > policy",
    ]);
  });

  test("holds a CRD's resources until it is Established, also in the last wave", () => {
    const plan = planOf({ resources: [policy, crd] });
    expect(play(plan, { fates: { crd: "Progressing" } })).toEqual([
      "apply crd",
      expect.stringMatching(/^waiting .* crd/),
    ]);
    expect(play(plan, { fates: { crd: "refused" } })).toEqual(["apply crd", "failed"]);
  });

  const old = [inWave("base", -1), inWave("middle", 0), inWave("top", 5)].map((live) => dropped(live));

  test("prunes after its writes, from the highest wave down", () => {
    expect(outline(planOf({ resources: [inWave("new", 0)], unwanted: old }))).toEqual([
      "Sync 0: new > -top > -middle > -base",
    ]);
  });

  test("deletes users before what they use, then PruneLast, then projects, then Namespaces", () => {
    const unwanted = [
      object("namespace", {}, "Namespace", "v1"),
      object("project", {}, "AppProject", "argoproj.io/v1alpha1"),
      object("operator", { "sync-options": "PruneLast=true", "sync-wave": 9 }, "Deployment", "apps/v1"),
      object("settings", {}, "ConfigMap", "v1"),
      object("web", {}, "Deployment", "apps/v1"),
      object("database", {}, "Cluster", "postgresql.cnpg.io/v1"),
    ].map((live) => dropped(live));
    expect(outline(planDeletion([], unwanted, stamp))).toEqual([
      "Sync 0: -database > -web > -settings",
      "Sync 1: -operator > -project > -namespace",
    ]);
  });

  test.for([{ "sync-options": "PruneLast=true" }, { "sync-wave": -1 }])(
    "keeps what a workload with %j uses until that is gone",
    (mark) => {
      const volumes = [{ persistentVolumeClaim: { claimName: "data" } }, { secret: { secretName: "key" } }];
      const spec = { template: { spec: { containers: [{}], volumes } } };
      const unwanted = [
        { apiVersion: "v1", kind: "PersistentVolume", metadata: { name: "disk" } },
        { ...object("data", {}, "PersistentVolumeClaim", "v1"), spec: { volumeName: "disk" } },
        object("key", {}, "Secret", "v1"),
        object("unused", {}, "Secret", "v1"),
        { ...object("operator", mark, "Deployment", "apps/v1"), spec },
      ].map((live) => dropped(live));
      const steps = outline(planDeletion([], unwanted, stamp)).flatMap((wave) => wave.split(/: | > /).slice(1));
      expect(steps).toEqual(["-unused", "-operator", "-disk, -data, -key"]);
    },
  );

  test("deletes a custom resource that has a pod template before its operator", () => {
    const spec = { template: { spec: { containers: [{}] } } };
    const unwanted = [
      object("operator", {}, "Deployment", "apps/v1"),
      object("web", {}, "Service", "serving.knative.dev/v1"),
    ];
    const plan = planDeletion(
      [],
      unwanted.map((live) => dropped({ ...live, spec })),
      stamp,
    );
    expect(outline(plan)).toEqual(["Sync 0: -web > -operator"]);
  });

  test("of a deletion keeps a Namespace until its PostDelete hooks have run", () => {
    const unwanted = [dropped(object("shop", {}, "Namespace", "v1")), dropped(object("web"))];
    expect(outline(planDeletion([hook("after", "PostDelete")], unwanted, stamp))).toEqual([
      "Sync 0: -web",
      "PostDelete 0: after",
      "PostDelete 1: -shop",
    ]);
  });

  test("puts PruneLast after every Sync wave and before PostSync", () => {
    const last = dropped(object("last", { "sync-options": "PruneLast=true" }));
    const work = {
      resources: [inWave("new", 3)],
      hooks: [hook("smoke", "PostSync")],
      unwanted: [last, dropped(object("now"))],
    };
    expect(outline(planOf(work))).toEqual(["Sync 3: new > -now", "Sync 4: -last", "PostSync 0: smoke"]);
    expect(outline(planOf({ ...work, syncOptions: ["PruneLast=true"] }))).toContain("Sync 4: -now > -last");
  });

  test("gives an object that is kept no wave of its own", () => {
    const kept = dropped(inWave("kept", 7), { kind: "keep", cause: "mark", why: "" });
    expect(outline(planOf({ resources: [object("web")], unwanted: [kept] }))).toEqual(["Sync 0: -kept > web"]);
  });

  test("of a deletion has its hooks around the waves in reverse, and does not prune those hooks", () => {
    const hooks = [hook("after", "PostDelete"), hook("before", "PreDelete"), hook("migrate", "PreSync")];
    expect(outline(planDeletion(hooks, [...old, dropped(hook("after", "PostDelete"))], stamp))).toEqual([
      "PreDelete 0: before",
      "Sync 0: -top > -middle > -base",
      "PostDelete 0: after",
    ]);
  });

  test("keeps its order and its results when a restart finds the first prune done", () => {
    const announced = new Map(tasksOf(planOf({ unwanted: old })).map((task) => [task.id, due(task)]));
    const stored = fromResults(toResults(announced), 0);
    const plan = planOf({ unwanted: old.slice(0, 2) });
    expect(outline(plan)).toEqual(["Sync 0: -middle > -base"]);
    expect(prunedMeanwhile(plan, stored)).toMatchObject([
      { task: { key: { name: "top" } }, outcome: { kind: "pruned" } },
    ]);
  });
});

describe("the next step", () => {
  const resources = [inWave("db", 0), inWave("web", 1)];
  const alert = hook("alert", "SyncFail");

  test("waiting for every wave but the last", () => {
    const plan = planOf({ resources });
    expect(play(plan, { fates: { db: "Suspended" } })).toEqual(["apply db", "waiting for wave 0: Job db: suspended"]);
    expect(play(plan, { fates: { web: "Degraded" } })).toEqual(["apply db", "apply web", "succeeded"]);
  });

  test("waiting for the last wave too on request, or before a PostSync hook", () => {
    const fates = { web: "Degraded" } as const;
    const ending = ["apply db", "apply web", "failed"];
    expect(play(planOf({ resources }), { fates, awaitsLastWave: true })).toEqual(ending);
    expect(play(planOf({ resources, hooks: [hook("smoke", "PostSync")] }), { fates })).toEqual(ending);
  });

  test("in a single wave, waits only for the hooks", () => {
    const plan = planOf({ resources: [object("web")], hooks: [hook("seed", "Sync")] });
    expect(play(plan, { fates: { web: "Progressing" } }).at(-1)).toBe("succeeded");
    expect(play(plan, { fates: { seed: "Progressing" } }).at(-1)).toMatch(/^waiting for wave 0: hook Job seed/);
  });

  test("Unknown health fails a hook and holds a resource", () => {
    const plan = planOf({ resources, hooks: [hook("migrate", "PreSync")] });
    expect(play(plan, { fates: { migrate: "Unknown" } })).toEqual(["hook migrate", "failed"]);
    expect(play(plan, { fates: { db: "Unknown" } }).at(-1)).toMatch(/^waiting/);
  });

  test("a script's Missing passes a hook and holds a resource", () => {
    const plan = planOf({ resources, hooks: [hook("migrate", "PreSync")] });
    expect(play(plan, { fates: { migrate: "Missing" } }).at(-1)).toBe("succeeded");
    expect(play(plan, { fates: { db: "Missing" } }).at(-1)).toMatch(/^waiting/);
  });

  test("a refused apply lets its wave's applies go on, but no hook and no later wave", () => {
    const config = object("config", {}, "ConfigMap", "v1");
    const plan = planOf({ resources: [config, ...resources], hooks: [hook("seed", "Sync"), alert] });
    expect(play(plan, { fates: { config: "refused" } })).toEqual(["apply config", "apply db", "hook alert", "failed"]);
  });

  test("nothing is pruned once a write has failed, and a failed prune fails the sync", () => {
    const plan = planOf({ resources, unwanted: [dropped(object("old"))] });
    expect(play(plan, { fates: { old: "refused" } })).toEqual(["apply db", "apply web", "prune old", "failed"]);
    expect(play(plan, { fates: { web: "refused" } })).toEqual(["apply db", "apply web", "failed"]);
    expect(play(plan, { fates: { db: "Degraded" } })).toEqual(["apply db", "failed"]);
  });

  test("SyncFail hooks start together, once the other hooks have ended", () => {
    const hooks = [
      hook("bad", "PreSync"),
      hook("slow", "PreSync"),
      alert,
      hook("page", "SyncFail", { "sync-wave": 9 }),
    ];
    const plan = planOf({ resources, hooks });
    expect(play(plan, { fates: { bad: "Degraded", slow: "Progressing" } }).at(-1)).toMatch(/^waiting .* slow/);
    expect(play(plan, { fates: { bad: "Degraded", alert: "Progressing" } }).slice(2, 4)).toEqual([
      "hook alert",
      "hook page",
    ]);
  });

  test("delete policies go by how the whole sync ends", () => {
    const withPolicy = (policy: string) => hook(policy, "PreSync", { "hook-delete-policy": policy });
    const plan = planOf({ resources, hooks: ["HookSucceeded", "HookFailed", "BeforeHookCreation"].map(withPolicy) });
    expect(play(plan).slice(-3)).toEqual(["apply web", "delete HookSucceeded", "succeeded"]);
    expect(play(plan, { fates: { db: "Degraded" } }).slice(-3)).toEqual(["apply db", "delete HookFailed", "failed"]);
  });

  test("a prune that needs confirmation holds the prunes of its wave that go before it, and no later wave's", () => {
    const child = { apiVersion: "argoproj.io/v1alpha1", kind: "Application", metadata: { name: "child" } };
    const unwanted = [dropped(inWave("asks", 0), { kind: "confirm" }), dropped(child), dropped(inWave("late", 1))];
    expect(play(planOf({ unwanted }))).toEqual(["prune late", "confirm asks"]);
    expect(play(planOf({ unwanted }), { approved: true })).toEqual([
      "prune late",
      "prune child",
      "prune asks",
      "succeeded",
    ]);
  });

  test("a prune that needs confirmation holds the sync at its turn", () => {
    const plan = planOf({ resources, unwanted: [dropped(inWave("old", 1), { kind: "confirm" })] });
    expect(play(plan)).toEqual(["apply db", "apply web", "confirm old"]);
    expect(play(plan, { approved: true })).toEqual(["apply db", "apply web", "prune old", "succeeded"]);
  });
});

describe("a status", () => {
  /** The step after the first task of a plan was carried out at second 100, giving generation 2. */
  function stepAfter(plan: Plan, live: Observation | undefined, now: number, state: TaskResult["state"] = "running") {
    const task = tasksOf(plan)[0]!;
    const progress = new Map([[task.id, { task, state, message: "", uid: "one", generation: 2, changedAt: 100_000 }]]);
    return next(plan, progress, {
      live: new Map([[task.id, live]]),
      now,
      deletionApproved: false,
      awaitsLastWave: false,
    });
  }
  const plan = planOf({ resources: [inWave("db", 0), inWave("web", 1)] });
  const recorded = (state: string) => ({ kind: "record", results: [{ state }] });

  test.for(["Healthy", "Degraded"] as const)("%s from before the write counts for nothing", (status) => {
    expect(stepAfter(plan, seen(status, { generation: 1 }), 900_000).kind).toBe("wait");
    expect(stepAfter(plan, seen(status, { generation: 2, lag: "stale" }), 900_000).kind).toBe("wait");
  });

  test("that names the new generation counts at once", () => {
    expect(stepAfter(plan, seen("Healthy", { generation: 2 }), 100_000)).toMatchObject(recorded("succeeded"));
  });

  test("that names no generation gets two seconds to catch up", () => {
    const live = seen("Healthy", { generation: 2, lag: "unknown" });
    expect(stepAfter(plan, live, 101_999)).toMatchObject({ kind: "wait", until: 102_000 });
    expect(stepAfter(plan, live, 102_000)).toMatchObject(recorded("succeeded"));
  });

  test("is not needed from a kind without health, but the object is", () => {
    expect(stepAfter(plan, seen("Healthy", { health: undefined }), 100_000)).toMatchObject(recorded("succeeded"));
    expect(stepAfter(plan, undefined, 100_000)).toMatchObject(recorded("failed"));
  });

  test("of an object that is being replaced is never its successor's", () => {
    expect(stepAfter(plan, seen("Healthy", { deleting: true }), 900_000, "clearing").kind).toBe("wait");
    expect(stepAfter(plan, undefined, 900_000, "clearing")).toMatchObject(recorded("due"));
  });

  test("of a prune in the last wave is waited for only half a minute", () => {
    const [pruning, held] = [planOf({ unwanted: [dropped(object("old"))] }), seen("Progressing", { deleting: true })];
    expect(stepAfter(pruning, held, 129_000)).toMatchObject({ kind: "wait", until: 130_000 });
    expect(stepAfter(pruning, held, 130_000)).toMatchObject(recorded("succeeded"));
  });
});

describe("any sync", () => {
  const item = fc.record({
    role: fc.constantFrom("apply", "apply", "prune", "PreSync", "Sync", "PostSync", "SyncFail", "PreSync,PostSync"),
    kind: fc.constantFrom("ConfigMap", "Job", "Widget"),
    wave: fc.integer({ min: -2, max: 2 }),
    fate: fc.constantFrom(...Array(8).fill("Healthy"), "Degraded", "refused"),
    delay: fc.nat(3),
  });
  const situations = fc.array(item, { maxLength: 10 }).map((items) => {
    const having = (wanted: (role: string) => boolean) =>
      items.flatMap(({ role, kind, wave }, index) => {
        const marks = { "sync-wave": wave, ...(/Sync/.test(role) && { hook: role }) };
        return wanted(role) ? [object(`${index}`, marks, kind)] : [];
      });
    const plan = planOf({
      resources: having((role) => role === "apply"),
      hooks: having((role) => /Sync/.test(role)),
      unwanted: having((role) => role === "prune").map((live) => dropped(live)),
    });
    const fates = Object.fromEntries(items.map(({ fate }, index) => [index, fate]));
    return { plan, fates, delay: ({ key }: Task) => items[Number(key.name)]!.delay };
  });
  const SEEDED = { seed: 4, numRuns: 500 };

  test("ends, starts no task twice, and starts no wave before all earlier ones have succeeded", () => {
    const holds = fc.property(situations, ({ plan, ...world }) => {
      const onStart: World["onStart"] = (task, progress) => {
        expect(progress.has(task.id)).toBe(false);
        const index = plan.waves.findIndex(({ batches }) => batches.flat().includes(task));
        const states = [...progress.values()].map(({ state }) => state);
        if (index < 0) return expect(states).toContain("failed");
        const earlier = plan.waves.slice(0, index).flatMap(({ batches }) => batches.flat());
        expect(earlier.filter(({ id }) => progress.get(id)?.state !== "succeeded")).toEqual([]);
      };
      expect(play(plan, { ...world, onStart }).at(-1)).toMatch(/^(succeeded|failed)$/);
    });
    fc.assert(holds, SEEDED);
  });

  test("goes the same way when it is resumed from its stored results", () => {
    const holds = fc.property(situations, fc.array(fc.nat(30)), ({ plan, ...world }, restarts) => {
      expect(play(plan, { ...world, restarts: (step) => restarts.includes(step) })).toEqual(play(plan, world));
    });
    fc.assert(holds, SEEDED);
  });
});
