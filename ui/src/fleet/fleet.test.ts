import { expect, test } from "vitest";
import { AT_ONCE, runBatch } from "./batch.ts";
import { combined, holdOf, jobsOf, tallyOf } from "./combined.ts";
import { refreshOutcome, syncOutcome } from "./jobs.ts";

const app = (name: string) => ({ namespace: "argocd", name });

function started(jobs) {
  const [stopped, closed, states] = [new AbortController(), new AbortController(), {}];
  const ended = runBatch(jobs, {
    stopped: stopped.signal,
    closed: closed.signal,
    wait: async () => {},
    tell: ({ name }, { state, message }) => (states[name] = message ? `${state}: ${message}` : state),
  });
  return { stopped, closed, states, ended };
}

test("each job has its own result, and is sent once", async () => {
  const sent = [];
  const job = (name: string, send, look?) => ({ app: app(name), send: () => (sent.push(name), send()), look });
  const looks = [{ state: "running" }, { state: "done" }];
  const { states, ended } = started([
    job("refused", () => Promise.reject(new Error("The plan has changed."))),
    job(
      "slow",
      async () => ({ state: "running" }),
      async () => looks.shift(),
    ),
    { app: app("held"), skip: "It is frozen." },
  ]);
  await ended;
  expect(states).toEqual({ refused: "failed: The plan has changed.", slow: "done", held: "skipped: It is frozen." });
  expect(sent).toEqual(["refused", "slow"]);
});

test.each(["stopped", "closed"])("once it is %s, what is on its way ends and nothing more is sent", async (end) => {
  let sent = 0;
  async function send() {
    if (++sent === AT_ONCE) batch[end].abort();
    return { state: "done" };
  }
  const batch = started(Array.from({ length: 20 }, (_, index) => ({ app: app(`app-${index}`), send })));
  await batch.ended;
  expect([sent, Object.values(batch.states).filter((state) => state === "done").length]).toEqual([AT_ONCE, AT_ONCE]);
  expect(batch.states["app-19"]).toBe("skipped: Stopped before its turn.");
});

test.each([
  [{}, "Succeeded", "running"],
  [{}, "Failed", "running"],
  [undefined, "Terminating", "running"],
  [undefined, "Succeeded", "done"],
  [undefined, "Error", "failed"],
  [undefined, undefined, "failed"],
])("with the operation %j and the phase %s, a sync is %s", (operation, phase, state) => {
  expect(syncOutcome({ operation, status: { operationState: { phase } } }).state).toBe(state);
});

test("a refresh that could not compare has failed", () => {
  const conditions = [{ type: "ComparisonError", message: "Git does not answer." }];
  expect(refreshOutcome({ sync: { status: "Unknown" }, conditions })).toEqual({
    state: "failed",
    message: "Git does not answer.",
  });
});

const plan = (action: string, more = {}) => ({
  digest: "abc",
  revisions: ["1"],
  waves: [{ tasks: [{ kind: "ConfigMap", name: "notes", action }] }],
  ...more,
});

test("what is held, refused or not planned is left out, and says why", () => {
  const parts = [
    { app: app("ready"), plan: plan("create") },
    { app: app("frozen"), plan: plan("create"), hold: holdOf({ freeze: { reason: "incident" } }) },
    { app: app("refused"), plan: { waves: [], refused: true, message: "It would prune everything." } },
    { app: app("broken"), error: "Git does not answer." },
  ];
  const skips = (includesHeld: boolean) => jobsOf(parts, { prune: false, includesHeld }).map(({ skip }) => skip);
  expect(skips(false)).toEqual([
    undefined,
    "It is frozen: incident",
    "It would prune everything.",
    "Git does not answer.",
  ]);
  expect(skips(true).slice(0, 2)).toEqual([undefined, undefined]);
  expect([holdOf({ rollback: { revisions: [] } }), holdOf()]).toEqual([
    expect.stringMatching(/rolled back/),
    undefined,
  ]);
});

test("the combined plan names whose each deletion is", () => {
  const {
    plan: all,
    prunes,
    tasks,
  } = combined([
    { app: app("east"), plan: plan("prune", { children: [{ name: "child" }] }) },
    { app: app("west"), plan: plan("update", { replaced: [{ name: "notes" }] }) },
  ]);
  expect([prunes, all.replaced, all.children]).toMatchObject([
    [{ name: "notes (of east)" }],
    [{ name: "notes (of west)" }],
    [{ name: "child" }],
  ]);
  expect([tallyOf(tasks), tallyOf([])]).toEqual(["1 to update, 1 to prune", "nothing to change"]);
});
