// The texts here are those that release 11498f4 and Argo CD store. They must stay readable whatever is written today.
import { expect, test } from "vitest";
import { readCondition } from "./conditions.ts";
import { withoutLogTail } from "./operation.ts";
import { readResult } from "./results.ts";
import { readWait, waitOf } from "./waits.ts";

const CONFIRM =
  "To confirm: kubectl -n argocd annotate --overwrite application shop argocd.argoproj.io/deletion-approved=$(date -u +%FT%TZ)";
const WINDOW =
  'The project "shop" blocks automated sync until 2030-01-01T08:00:00Z: its deny window (0 22 * * * for 10h, UTC) is active.';
const ENTRY = "ignoreDifferences:\n  - group: apps\n    kind: Deployment";

test.each([
  [
    "waiting for wave 0: Deployment db: pod db-x: ImagePullBackOff: Back-off pulling image; Service old: being deleted; and 2 more",
    {
      kind: "wave",
      phase: "Sync",
      wave: 0,
      more: 2,
      objects: [
        { for: "health", name: "db", pod: "db-x", why: "ImagePullBackOff: Back-off pulling image" },
        { for: "deletion" },
      ],
    },
  ],
  [
    "waiting for PreSync wave -1: hook Job migrate: Progressing",
    { phase: "PreSync", wave: -1, objects: [{ for: "hook", kind: "Job", name: "migrate" }] },
  ],
  [
    `Deleting Namespace shop needs confirmation. ${CONFIRM}`,
    { kind: "confirmation", question: "Deleting Namespace shop needs confirmation." },
  ],
  [
    `${WINDOW} A sync by hand is allowed.`,
    { window: { kind: "closed", until: "2030-01-01T08:00:00Z", byHand: "allowed" } },
  ],
  [
    `waiting for a sync window. ${WINDOW} To sync by hand, set manualSync on the window.`,
    { window: { kind: "closed", byHand: "blocked" } },
  ],
  ["waiting for the application db, which does not exist", { name: "db", state: { kind: "missing" } }],
  [
    "waiting for the application db, which is OutOfSync and Degraded",
    { state: { sync: "OutOfSync", health: "Degraded" } },
  ],
  ["waiting for the cluster: The cluster at https://a did not answer in 30s.", { kind: "cluster" }],
  ["waiting to resume: the server cannot be reached.", { kind: "resume" }],
  ["waiting for healthy state of apps/Deployment/web", { kind: "unknown" }],
])("the wait %j", (message, wait) => expect(readWait(message)).toMatchObject(wait));

test("only an operation that is under way waits", () => {
  const message = "Job a failed: exit code 1\nRetry 1 of 5 starts at 2030-01-01T00:00:05Z, after 5s.";
  const state = { phase: "Running", finishedAt: "2030-01-01T00:00:00Z", message };
  expect(waitOf(state)).toEqual({
    kind: "retry",
    failure: "Job a failed: exit code 1",
    next: { count: "1 of 5", at: "2030-01-01T00:00:05Z", delay: "5s" },
  });
  expect([waitOf({ ...state, phase: "Failed" }), waitOf({ phase: "Running", message: "syncing" })]).toEqual([
    undefined,
    undefined,
  ]);
});

test.each([
  [
    "Automated sync has stopped for this revision. Push a commit, or sync by hand. The last sync failed: Job a failed",
    { kind: "sync-stopped", failure: "Job a failed" },
  ],
  ["The last sync failed: Job a failed", { kind: "sync-failed" }],
  [
    "Git renders no objects, so pruning would delete everything. If that is meant, set syncPolicy.automated.allowEmpty.",
    { kind: "empty-render" },
  ],
  [
    "Revision 1a2b3c4 failed to sync (Job a failed (pod a-1: exit code 1)). It was rolled back to 5d6e7f8, which is held until Git moves.",
    { kind: "rolled-back-failed", bad: "1a2b3c4", good: "5d6e7f8" },
  ],
  [
    "Revision 1a2b3c4, 1.2.0 turned Degraded (Deployment web). It was rolled back to 5d6e7f8, 1.1.0, which is held until Git moves.",
    { bad: "1a2b3c4, 1.2.0", good: "5d6e7f8, 1.1.0" },
  ],
  [
    `Deployment shop/web: an autoscaler sets /spec/replicas (manager hpa), and so does Git. No automated sync reverts it. Remove replicas from Git, or add this to the Application's spec:\n${ENTRY}`,
    { kind: "autoscaled", entry: ENTRY },
  ],
  [
    `Deployment shop/web: tuner keeps changing /spec/paused back, so it is healed less and less often. Make Git agree with it, or add this to the Application's spec:\n${ENTRY}`,
    { kind: "contested", manager: "tuner", entry: ENTRY },
  ],
])("the condition %j", (message, condition) => expect(readCondition(message)).toMatchObject(condition));

test.each([
  [undefined, "to be applied", { action: "apply", outcome: undefined }],
  [undefined, "to be pruned (sync-wave -3)", { action: "prune", ownWave: -3, outcome: undefined }],
  ["Pruned", "pruned (sync-wave 3)", { action: "prune", ownWave: 3, outcome: { kind: "pruned" } }],
  ["PruneSkipped", "not pruned: this sync does not prune", { outcome: { kind: "kept", cause: "unasked" } }],
  ["PruneSkipped", "not pruned: it has the option Prune=false", { outcome: { why: "it has the option Prune=false" } }],
  ["PruneSkipped", "ignored (requires pruning)", { action: "prune", outcome: { kind: "kept" } }],
  ["Synced", "unchanged, its record refreshed", { outcome: { kind: "unchanged" } }],
  ["Synced", "would be created (dry run)", { outcome: { kind: "created" } }],
  ["Synced", "configmap/unchanged created", { outcome: { kind: "created" } }],
  ["Synced", "configmap/created configured", { outcome: { kind: "configured" } }],
  ["SyncFailed", "spec.replicas: Invalid value.", { outcome: { kind: "refused" } }],
])("the result %s, %j", (status, message, result) => expect(readResult({ status, message })).toMatchObject(result));

test("a stored log is taken out", () => {
  expect(withoutLogTail("Job a failed: exit code 1\nThe end of its log:\n  one\n  two\nIt was retried once.")).toBe(
    "Job a failed: exit code 1\nIt was retried once.",
  );
});
