import { describe, expect, test } from "vitest";
import { automatedApplication, pending, source, summaryWith } from "../../test/support/situation.ts";
import { withState } from "../model/index.ts";
import { decide } from "./decide.ts";
import { afterHealing } from "./heals.ts";
import { optionsId } from "./last-sync.ts";

const DEPLOYED = { deployed: "now" };
const differs = { status: "OutOfSync", pending: [pending("web")] };
const leftGit = { status: "OutOfSync", pending: [pending("old", { prune: true })] };
const NOON = Date.parse("2026-01-05T12:00:00Z");

const decisionOn = (application, found = {}, more = {}) =>
  decide({ application, summary: summaryWith(found), now: NOON, ...more });

/** What starts, or the gate that holds it back. */
function verdict(...situation) {
  const { due, blocker } = decisionOn(...situation);
  return blocker ? `blocked: ${blocker.gate}` : due.kind;
}
const typesOf = ({ conditions }) => conditions.map(({ type }) => type);
const annotated = (application, annotations) => ({
  ...application,
  metadata: { ...application.metadata, annotations: { ...application.metadata.annotations, ...annotations } },
});

/** One whose full sync of the revision `abc` has failed. */
function failed(automated = {}, note = {}) {
  const startedAt = "2026-01-05T11:00:00Z";
  const operationState = {
    phase: "Failed",
    message: "no",
    startedAt,
    operation: { sync: {} },
    syncResult: { revision: "abc", source },
  };
  const application = automatedApplication(automated, {}, { status: { operationState } });
  return withState(application, {
    operation: { id: "1", startedAt, fingerprint: "now", options: optionsId(application), ...note },
  });
}

describe("what is due", () => {
  test.for([
    ["a new render is synced", {}, { deployed: "before" }, differs, "sync"],
    ["one that changes no object is not", {}, { deployed: "before" }, {}, "none"],
    ["drift stays", {}, DEPLOYED, differs, "none"],
    ["drift is healed under selfHeal", { selfHeal: true }, DEPLOYED, differs, "heal"],
    ["nothing is pruned without prune", { selfHeal: true }, {}, leftGit, "none"],
    ["a prune that was put off needs no selfHeal", { prune: true }, { ...DEPLOYED, deferred: "now" }, leftGit, "heal"],
    ["any other does", { prune: true }, DEPLOYED, leftGit, "none"],
    [
      "another's object is not healed",
      { selfHeal: true },
      DEPLOYED,
      { pending: [pending("web", { shared: true })] },
      "none",
    ],
    [
      "nor is a Job that deletes itself",
      { selfHeal: true },
      DEPLOYED,
      { pending: [pending("job", { expired: true })] },
      "none",
    ],
    ["hooks alone run if they never have", {}, DEPLOYED, { onlyHooks: true }, "sync"],
  ])("%s", ([, automated, state, found, expected]) => {
    expect(verdict(automatedApplication(automated, state), found)).toBe(expected);
  });

  test.for([
    ["stays with an owner that lists it", {}, "web", "none"],
    ["is taken from one that is deleted", { deletionTimestamp: "2026-01-05T11:59:00Z" }, "web", "heal"],
    ["stays if the deleted one never had it", { deletionTimestamp: "2026-01-05T11:59:00Z" }, "other", "none"],
  ])("an object that went to another application after the sync %s", ([, metadata, listed, expected]) => {
    const owner = { metadata: { name: "owner", ...metadata }, status: { resources: [pending(listed).key] } };
    const found = { pending: [pending("web", { shared: true })] };
    expect(verdict(automatedApplication({}, DEPLOYED), found, { neighbours: () => [owner] })).toBe(expected);
  });

  test("what Argo CD has synced counts as deployed", () => {
    const syncedTo = (revision) => automatedApplication({}, {}, { status: { history: [{ id: 0, revision, source }] } });
    expect([verdict(syncedTo("abc"), differs), verdict(syncedTo("older"), differs)]).toEqual(["none", "sync"]);
    expect(decisionOn(syncedTo("abc"), differs).remember.deployed).toBe("now");
  });

  test("a heal waits its turn, and so does a prune while a write waits", () => {
    const application = automatedApplication({ selfHeal: true, prune: true }, DEPLOYED);
    const found = { pending: [...differs.pending, ...leftGit.pending] };
    const heals = afterHealing(new Map(), differs.pending, NOON);
    expect(decisionOn(application, found, { heals })).toMatchObject({ due: { kind: "none" }, until: NOON + 2000 });
    expect(decisionOn(application, found, { heals, now: NOON + 2000 }).due.operation.sync.resources).toHaveLength(2);
  });
});

describe("the gates", () => {
  const due = automatedApplication({ prune: true });
  const project = {
    name: "default",
    spec: { syncWindows: [{ kind: "deny", schedule: "0 11 * * *", duration: "2h", applications: ["*"] }] },
  };
  const dependent = annotated(due, { "tercet.dev/depends-on": "db" });

  test.for([
    ["skipped", annotated(due, { "argocd.argoproj.io/skip-reconcile": "true" }), {}, {}, []],
    ["skipped", due, {}, { cluster: { skipReconcile: true } }, []],
    ["busy", { ...due, operation: { sync: {} } }, {}, {}, []],
    ["manual", automatedApplication(undefined), {}, {}, []],
    ["rollback", withState(due, { held: { fingerprint: "now", message: "held" } }), {}, {}, ["RollbackWarning"]],
    ["failure", failed(), {}, {}, ["SyncError"]],
    ["empty", due, { empty: true }, {}, ["SyncError"]],
    ["window", due, {}, { project }, ["SyncWindowWarning"]],
    ["forbidden", due, { forbidden: true }, {}, []],
    ["read-only", due, {}, { readOnly: true }, []],
    ["dependency", dependent, {}, { find: () => undefined }, ["DependencyWarning"]],
  ])("%s holds a sync back, and nothing counts as deployed", ([gate, application, found, more, conditions]) => {
    const decision = decisionOn(application, { ...differs, ...found }, more);
    expect([decision.blocker.gate, typesOf(decision), decision.remember.deployed]).toEqual([
      gate,
      conditions,
      undefined,
    ]);
  });

  test("a window says when it opens, and keeps even records from being written", () => {
    expect(decisionOn(due, {}, { project })).toMatchObject({
      until: NOON + 3_600_000,
      conditions: [],
      refreshesRecords: false,
    });
    expect(decisionOn(due).refreshesRecords).toBe(true);
  });

  test("a failed sync is tried again for another render, other options or another commit", () => {
    expect(verdict(failed({}, { fingerprint: "before" }))).toBe("sync");
    expect(verdict(failed({}, { options: "before" }), differs)).toBe("sync");
    expect(verdict(failed(), { ...differs, revisions: ["def"] })).toBe("sync");
  });

  test("a heal waits for no dependency", () => {
    const healing = annotated(automatedApplication({ selfHeal: true }, DEPLOYED), { "tercet.dev/depends-on": "db" });
    expect(verdict(healing, differs, { find: () => undefined })).toBe("heal");
  });
});

describe("a rollback's hold", () => {
  const rolledBack = automatedApplication({ prune: true }, { held: { fingerprint: "now", message: "held" } });
  const holding = withState(rolledBack, decisionOn(rolledBack, differs).remember);
  const changed = { ...differs, fingerprint: "other" };

  test("lasts while Git stands still, though the render is random or the sync policy is edited", () => {
    expect(verdict(holding, changed)).toBe("blocked: rollback");
  });

  test("lasts through a commit that renders the same, and ends with one that does not", () => {
    expect(verdict(holding, { ...differs, revisions: ["def"] })).toBe("blocked: rollback");
    expect(verdict(holding, { ...changed, revisions: ["def"] })).toBe("sync");
  });

  test("ends with another destination", () => {
    const startedAt = "2026-01-05T11:00:00Z";
    const status = { operationState: { phase: "Succeeded", startedAt, operation: { sync: {} } } };
    const moved = withState({ ...holding, status }, { operation: { id: "1", startedAt, destination: "before" } });
    expect(verdict(moved, changed)).toBe("sync");
  });
});

describe("a held prune", () => {
  const holding = (uid) => ({ status: "OutOfSync", heldPrunes: [{ ...pending("data"), uid, why: "it is Bound" }] });
  const approvedAt = (application, time) => annotated(application, { "argocd.argoproj.io/deletion-approved": time });
  const after = (application, found) => withState(application, decisionOn(application, found).remember);
  const application = automatedApplication({ prune: true }, DEPLOYED);
  const asking = after(application, holding("one"));

  test("goes once it is confirmed, which is then used up", () => {
    expect(typesOf(decisionOn(application, holding("one")))).toEqual(["PruneConfirmationWarning"]);
    const confirmed = approvedAt(asking, "2026-01-05T12:00:00Z");
    expect(verdict(confirmed, holding("one"))).toBe("prune");
    expect(verdict(after(confirmed, holding("one")), holding("one"))).toBe("none");
  });

  test("is not confirmed by an earlier time, by one that was there before, or for another object", () => {
    expect(verdict(approvedAt(asking, "2026-01-05T11:59:59Z"), holding("one"))).toBe("none");
    expect(verdict(after(approvedAt(application, "2999-01-01T00:00:00Z"), holding("one")), holding("one"))).toBe(
      "none",
    );
    expect(verdict(approvedAt(asking, "2026-01-05T12:00:00Z"), holding("another"))).toBe("none");
  });
});
