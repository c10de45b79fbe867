import { expect, test } from "vitest";
import { inputsOf } from "./inputs.ts";
import { askGit, askGitAtRest, resolvedFor } from "./resolve.ts";
import { forget, initialState } from "./state.ts";

const application = { metadata: {}, spec: { source: { repoURL: "https://git.example.invalid/shop" } } };

/** A worker that has compared the application, and whose every question to Git gets a new revision. */
async function atRest(summary = {}) {
  let commits = 0;
  const connection = { live: { changes: 0 }, render: async () => ({ revisions: [`commit ${++commits}`] }) };
  const state = { ...initialState(), spec: { inputs: inputsOf(application), spec: application.spec } };
  const worker = { state, connection, record: { current: application }, invalidate: (cause) => forget(state, cause) };
  const ask = () => {
    askGit(worker, application);
    return state.asking?.answered;
  };
  await ask();
  state.compared = { summary: { claims: [], ...summary }, spec: state.spec, changes: 0 };
  return { worker, state, ask, resolved: () => resolvedFor(state, application) };
}

test("a refresh is answered by the next question to Git, whoever asks it, and by none that began before", async () => {
  const { worker, ask, resolved } = await atRest();
  worker.invalidate({ kind: "git", notBefore: 1 });
  const earlier = ask();
  worker.invalidate({ kind: "refresh", notBefore: 2 });
  await earlier;
  expect(resolved()).toMatchObject({ revisions: ["commit 2"], precedesRefresh: true });
  worker.invalidate({ kind: "sources", notBefore: 3 });
  expect(resolved()).toBeUndefined();
  await ask();
  expect([resolved().revisions, resolved().precedesRefresh]).toEqual([["commit 3"], undefined]);
});

test.for([
  { cause: { kind: "poll", notBefore: 1 }, asksGit: true, compares: false },
  { cause: { kind: "poll", notBefore: 1 }, volatile: true, asksGit: true, compares: true },
  { cause: { kind: "refresh", notBefore: 1 }, asksGit: true, compares: true },
  { cause: { kind: "refresh", notBefore: 1, hard: true }, asksGit: true, compares: true, asksServer: true },
  { cause: { kind: "rules" }, asksGit: false, compares: true, asksServer: true },
  { cause: { kind: "connection" }, asksGit: true, compares: true },
  { cause: { kind: "input" }, volatile: true, asksGit: false, compares: false },
])(
  "what is forgotten after $cause, volatile: $volatile",
  async ({ cause, volatile, asksGit, compares, asksServer = false }) => {
    const { worker, state } = await atRest({ volatile });
    const { verdicts } = state;
    worker.invalidate(cause);
    expect([Boolean(state.wanted), !state.compared, state.verdicts !== verdicts]).toEqual([
      asksGit,
      compares,
      asksServer,
    ]);
  },
);

test("a poll needs no pass at rest, but leaves a spec that has turned invalid to one", async () => {
  const { worker } = await atRest();
  expect(askGitAtRest(worker)).toBe(true);
  worker.record.current = { ...application, spec: { destination: "nowhere" } };
  expect(askGitAtRest(worker)).toBe(false);
});
