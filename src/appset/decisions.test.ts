import { describe, expect, test } from "vitest";
import { ANNOTATION, FINALIZER, readSettings } from "../model/index.ts";
import {
  changesFor,
  decideDeletion,
  farewellOf,
  nextRollout,
  rolloutOperation,
  statusAhead,
  updated,
  wantedFor,
  withOwner,
} from "./index.ts";

const NOW = Date.parse("2026-01-01T00:00:00Z");
const settings = readSettings({});
const setOf = (spec = {}, metadata = {}, status?) => ({
  metadata: { name: "s", namespace: "argocd", uid: "s1", ...metadata },
  spec: { template: {}, ...spec },
  status,
});
const app = (name: string, { spec = {}, ...metadata } = {}) => ({
  metadata: { name, namespace: "argocd", uid: name, ...metadata },
  spec: { project: "default", source: { repoURL: "r", path: name }, destination: { name: "in-cluster" }, ...spec },
});
const owned = (name: string, more = {}) => withOwner(setOf(), app(name, more));
const numbered = (count: number, from = 0) => Array.from({ length: count }, (_, index) => owned(`a${from + index}`));

describe("what is deleted", () => {
  const removed = (generated, live, { set = setOf(), data = {} } = {}) =>
    changesFor({
      set,
      settings: readSettings(data),
      generated: generated.map((application) => ({ application, origins: [] })),
      live,
      faultOf: ({ spec }) => (spec.project === "default" ? undefined : "no such project"),
    }).remove.map(({ metadata }) => metadata.name);

  test("only the set's own that it no longer generates", () => {
    const foreign = withOwner(setOf({}, { uid: "earlier" }), app("restored"));
    expect(removed([app("kept")], [owned("kept"), owned("dropped"), app("loose"), foreign])).toEqual(["dropped"]);
  });

  test("not one whose successor cannot be made", () => {
    const successor = app("new", { spec: { project: "absent", source: app("old").spec.source } });
    expect(removed([successor], [owned("old"), owned("other")])).toEqual(["other"]);
    expect(removed([app("<no value>")], [owned("old")])).toEqual([]);
  });

  test("not one that is renamed back while its old name is still being deleted", () => {
    const elsewhere = owned("other", { spec: { destination: { name: "in-cluster", namespace: "other" } } });
    const live = [owned("old", { deletionTimestamp: "t" }), owned("new"), elsewhere];
    expect(removed([app("old")], live)).toEqual(["other"]);
  });

  test.each([
    [{}, "create-update", 0],
    [{ "applicationsetcontroller.policy": "create-only" }, "sync", 0],
    [{ "applicationsetcontroller.policy": "sync" }, "create-only", 1],
    [
      { "applicationsetcontroller.policy": "create-only", "applicationsetcontroller.enable.policy.override": "true" },
      "sync",
      1,
    ],
  ])("under %j and %s", (data, applicationsSync, count) => {
    expect(removed([], [owned("a")], { data, set: setOf({ syncPolicy: { applicationsSync } }) })).toHaveLength(count);
  });

  test.each([
    [5, 5, false],
    [6, 12, false],
    [6, 11, true],
  ])("%i of %i waits: %s", (count, all, waits) => {
    const { remove, question } = decideDeletion(setOf(), { remove: numbered(count), owned: numbered(all) });
    expect([remove.length, question !== undefined]).toEqual([waits ? 0 : count, waits]);
  });

  test("a confirmation covers the Applications that were named, and new ones do not stand in for it", () => {
    const status = statusAhead(setOf(), decideDeletion(setOf(), { remove: numbered(6), owned: numbered(6) }), NOW);
    const count = (approvedAt: string, remove = numbered(6)) =>
      decideDeletion(setOf({}, { annotations: { [ANNOTATION.deletionApproved]: approvedAt } }, status), {
        remove,
        owned: numbered(30),
      }).remove.length;
    expect([count(""), count("2025-12-31T23:59:59Z"), count("2026-01-01T00:00:00Z")]).toEqual([0, 0, 6]);
    expect(count("2026-01-01T00:00:00Z", numbered(6, 1))).toBe(0);
  });
});

describe("an update", () => {
  test("is none where only empty fields, Tercet's notes or the finalizers of hooks differ", () => {
    const annotations = { [ANNOTATION.state]: "{}", "tercet.dev/freeze": "{}", [ANNOTATION.deletionApproved]: "t" };
    const spec = {
      source: { ...app("a").spec.source, directory: { jsonnet: {} }, targetRevision: "" },
      syncPolicy: {},
    };
    const live = owned("a", { annotations, finalizers: [FINALIZER.postDelete, FINALIZER.resources], spec });
    expect(updated(setOf(), settings, app("a", { finalizers: [FINALIZER.resources] }), live)).toBe(live);
  });

  test("takes back an option that the template has dropped, and turns automation on", () => {
    const live = owned("a", { annotations: { [ANNOTATION.pruneLimit]: "100%" } });
    const wanted = updated(setOf(), settings, app("a", { spec: { syncPolicy: { automated: {} } } }), live);
    expect([wanted.metadata.annotations, wanted.spec.syncPolicy]).toEqual([undefined, { automated: {} }]);
  });

  test("keeps ignored fields, also in a list that changes otherwise", async () => {
    const sources = (targetRevision: string, path: string) => [{ repoURL: "r", targetRevision, path }];
    const generated = app("a", { spec: { sources: sources("main", "new"), syncPolicy: { automated: {} } } });
    const live = app("a", { spec: { sources: sources("hotfix", "old"), info: [{ name: "n", value: "v" }] } });
    const jsonPointers = ["/spec/sources/0/targetRevision", "/spec/syncPolicy", "/spec/info/0"];
    const set = setOf({ ignoreApplicationDifferences: [{ jsonPointers }] });
    expect((await wantedFor(undefined, settings, set, generated, live)).spec).toEqual({
      ...live.spec,
      sources: sources("hotfix", "new"),
    });
  });
});

describe("RollingSync", () => {
  const step = (stage: string, maxUpdate?: string | number) => ({
    matchExpressions: [{ key: "stage", operator: "In", values: [stage] }],
    maxUpdate,
  });
  const strategyOf = (maxUpdate?: string | number) => ({
    type: "RollingSync",
    deletionOrder: "Reverse",
    rollingSync: { steps: [step("1"), step("2", maxUpdate)] },
  });
  /** Its name starts with its stage. */
  const at = (name: string, revision: string, status: string, more = {}) => {
    const { metadata, spec } = owned(name, { labels: { stage: name[0] } });
    return {
      metadata,
      spec,
      status: { sync: { status, revision, comparedTo: spec }, health: { status: "Healthy" }, ...more },
    };
  };
  const next = (applications, { before, latest = "new", maxUpdate } = {}) =>
    nextRollout({
      set: setOf({ strategy: strategyOf(maxUpdate) }, {}, { applicationStatus: before?.entries }),
      members: applications.map((application) => ({ application, isChanging: false })),
      now: NOW,
      hasSeenLatest: ({ status }) => status.sync.revision === latest,
    });
  const states = ({ entries }) => entries.map(({ status }) => status).join(" ");

  test.each([
    ["frozen", "OutOfSync", { [ANNOTATION.freeze]: "unreadable" }],
    [
      "rolled back",
      "Synced",
      {
        [ANNOTATION.state]: JSON.stringify({
          version: 1,
          held: { fingerprint: "f", message: "", restored: { revisions: ["old"] } },
        }),
      },
    ],
  ])("one that is %s gets no turn, and the later steps wait", (words, status, annotations) => {
    const first = at("1", "new", status);
    const rollout = next([{ ...first, metadata: { ...first.metadata, annotations } }, at("2", "new", "OutOfSync")]);
    expect([states(rollout), rollout.entries[0].message]).toEqual(["Waiting Waiting", expect.stringContaining(words)]);
  });

  test("a later step that sees a commit first waits for the earlier one to see it", () => {
    const rollout = next([at("1", "old", "Synced"), at("2", "new", "OutOfSync")]);
    expect([states(rollout), rollout.behind.map(({ metadata }) => metadata.name)]).toEqual(["Healthy Waiting", ["1"]]);
    expect(states(next([at("1", "new", "Synced"), at("2", "skipped", "OutOfSync")]))).toBe("Healthy Waiting");
    expect(states(next([at("1", "new", "OutOfSync"), at("2", "new", "OutOfSync")], { before: rollout }))).toBe(
      "Pending Waiting",
    );
  });

  test.each([
    ["Running", "Progressing Waiting"],
    ["Failed", "Progressing Waiting"],
    ["Succeeded", "Healthy Pending"],
  ])("a sync within the same second that is %s is not asked for again", (phase, expected) => {
    const [first, second] = [at("1", "new", "OutOfSync"), at("2", "new", "OutOfSync")];
    const before = next([first, second]);
    const operation = rolloutOperation(before.entries[0], first, false);
    const operationState = { operation, phase, startedAt: "2025-01-01T00:00:00Z", syncResult: { revision: "new" } };
    expect(operation.sync.revision).toBe("new");
    expect(states(next([at("1", "new", "Synced", { operationState }), second], { before }))).toBe(expected);
  });

  test.each([
    [0, 0],
    ["0%", 0],
    ["10%", 1],
    ["70%", 2],
    [undefined, 3],
  ])("maxUpdate %s starts %i of three", (maxUpdate, count) => {
    const rollout = next(
      ["2a", "2b", "2c", "none"].map((name) => at(name, "new", "OutOfSync")),
      { maxUpdate },
    );
    expect(rollout.entries.filter(({ status }) => status === "Pending")).toHaveLength(count);
  });

  test("a deleted set takes the last step first, one at a time, unless it is to leave them", () => {
    const [set, members] = [setOf({ strategy: strategyOf() }), [at("1", "", ""), at("2", "", "")]];
    expect(farewellOf(set, settings, members)).toEqual({ kind: "delete", application: members[1] });
    expect(farewellOf(set, settings, [members[0], owned("2", { deletionTimestamp: "t" })])).toEqual({ kind: "wait" });
    expect(farewellOf(setOf(set.spec, { finalizers: ["orphan"] }), settings, members)).toEqual({ kind: "release" });
  });
});
