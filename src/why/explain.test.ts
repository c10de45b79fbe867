import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeBlocker } from "../model/index.ts";
import { conflictWarning } from "../policy/index.ts";
import { explain, headline } from "./explain.ts";

const REVISION = "a1b2c3d".padEnd(40, "0");
const WEB = { group: "apps", kind: "Deployment", namespace: "shop", name: "web" };
const AUTOMATED = { syncPolicy: { automated: {} } };
const EMPTY_RENDER = "Git renders no objects, so pruning would delete everything.";
const CONFIRM = "To confirm: kubectl annotate application shop";

const app = ({ sync = "Synced", health = "Healthy", spec = {}, metadata = {}, conditions = {}, ...status } = {}) => ({
  metadata: { name: "shop", namespace: "argocd", ...metadata },
  spec: { project: "default", destination: {}, ...spec },
  status: {
    sync: { status: sync, revision: REVISION },
    health: { status: health },
    conditions: Object.entries(conditions).map(([type, message]) => ({ type, message })),
    resources: [{ ...WEB, status: sync, health: { status: health } }],
    ...status,
  },
});
const differing = (more = {}) => app({ sync: "OutOfSync", ...more });
const operating = (message: string, state = {}, more = {}) =>
  differing({
    operationState: { operation: {}, phase: "Running", startedAt: "2030-01-01T00:00:00Z", message, ...state },
    ...more,
  });
const deleting = (conditions = {}) =>
  app({ metadata: { deletionTimestamp: "2030-01-01T00:00:00Z", finalizers: ["example.com/hold"] }, conditions });
const leftGit = { resources: [{ ...WEB, status: "OutOfSync", requiresPruning: true }] };
const WINDOW = 'The project "shop" blocks automated sync until 2030-01-01T08:00:00Z: its deny window is active.';
const replicas = { path: "/spec/replicas", detail: "autoscaled", ignoreEntry: { kind: "Deployment" } };

/** An application, the state and summary that it gets, and a part of its next step. */
const CASES = [
  [app(), "well", "It is Synced and Healthy.", undefined],
  [
    app({
      conditions: {
        ComparisonError:
          'Deployment shop/web: deployments.apps "web" is forbidden: User "system:serviceaccount:argocd:tercet" cannot get it',
      },
    }),
    "problem",
    "is forbidden",
    "tercet rbac shop --service-account argocd/tercet",
  ],
  [{ ...app(), status: undefined }, "working", "No controller has compared it yet.", "tercet serve"],
  [
    app({ metadata: { annotations: { "argocd.argoproj.io/skip-reconcile": "true" } } }),
    "problem",
    "The controller leaves it alone",
    "skip-reconcile-",
  ],
  [
    app({ conditions: { InvalidSpecError: 'The project "x" does not exist. Create it.' } }),
    "problem",
    'The project "x" does not exist.',
    "Create it.",
  ],
  [
    app({ conditions: { ComparisonError: "The path web does not exist. Check spec.source.path." } }),
    "problem",
    "The path web does not exist.",
    "Check spec.source.path.",
  ],
  [
    app({ conditions: { DependencyError: "a -> b -> a is a cycle. Remove one." } }),
    "problem",
    "a -> b -> a is a cycle.",
    "Remove one.",
  ],
  [
    differing({ conditions: { DependencyWarning: "waiting for the application db, which is syncing" } }),
    "working",
    "It is waiting for the application db, which is syncing.",
    "tercet why db",
  ],
  [
    operating("waiting for the application db, which does not exist"),
    "problem",
    "It is waiting for the application db",
    "Create db",
  ],
  [
    differing({ conditions: { SyncWindowWarning: `${WINDOW} A sync by hand is allowed.` } }),
    "working",
    WINDOW,
    "tercet app sync shop",
  ],
  [operating(`${WINDOW} To sync by hand, set manualSync on the window.`), "working", WINDOW, "set manualSync"],
  [
    operating(`Deleting Deployment shop/web needs confirmation. ${CONFIRM}`),
    "problem",
    "The sync waits for confirmation. Deleting Deployment shop/web needs confirmation.",
    "tercet app confirm-deletion shop",
  ],
  [
    operating("waiting for wave 0: Deployment web: 0 of 1 ready"),
    "working",
    "The sync is waiting for wave 0: Deployment web: 0 of 1 ready.",
    "tercet app wait shop",
  ],
  [
    operating("Job a failed: exit code 1\nRetry 1 of 5 starts at noon.", { finishedAt: "now" }),
    "problem",
    "The sync failed, and will be retried. Job a failed: exit code 1.",
    "terminate-op",
  ],
  [operating("syncing", { phase: "Terminating" }), "working", "The sync is being terminated.", "wait"],
  [{ ...differing(), operation: {} }, "working", "A sync has been asked for", "wait"],
  [
    operating(
      "Job a failed: exit code 1",
      { phase: "Failed" },
      { conditions: { SyncError: "Automated sync has stopped" } },
    ),
    "problem",
    "The last sync failed. Job a failed: exit code 1.",
    "sync again",
  ],
  [
    operating("Job a failed", { phase: "Failed", syncResult: { revision: "older" } }),
    "problem",
    "Deployment web differs from Git. It syncs only by hand.",
    "tercet app sync shop",
  ],
  [
    differing({ conditions: { SyncError: `${EMPTY_RENDER} If that is meant, allow it.` } }),
    "problem",
    EMPTY_RENDER,
    "allowEmpty: true",
  ],
  [
    differing({
      conditions: {
        RollbackWarning: "Revision bad turned Degraded (x). It was rolled back to good, which is held until Git moves.",
      },
    }),
    "problem",
    "Revision bad did not work, so it is held at good.",
    "Push a fix",
  ],
  [
    differing({
      conditions: { UnsyncableResourceWarning: "Deployment shop/web: the selector is immutable. Undo it." },
    }),
    "problem",
    "Deployment shop/web: the selector is immutable.",
    "Undo it.",
  ],
  [
    differing({ conditions: { SharedResourceWarning: "Deployment shop/web belongs to the application old." } }),
    "problem",
    "belongs to the application old.",
    "Remove it from one",
  ],
  [
    differing({ spec: AUTOMATED, conditions: { FieldConflictWarning: conflictWarning(WEB, replicas).message } }),
    "problem",
    "an autoscaler sets /spec/replicas, and so does Git.",
    "ignoreDifferences:",
  ],
  [
    differing({ spec: AUTOMATED, ...leftGit }),
    "problem",
    "Deployment web has left Git. Automated sync does not prune.",
    "prune: true",
  ],
  [differing(leftGit), "problem", "Only a sync with pruning deletes objects.", "tercet app sync shop --prune"],
  [differing({ spec: AUTOMATED }), "problem", "Self-heal is off", "selfHeal: true"],
  [
    differing({ spec: { syncPolicy: { automated: { selfHeal: true } } } }),
    "working",
    "Automated sync is about to put it right.",
    "wait",
  ],
  [
    differing({ health: "Degraded" }),
    "problem",
    "Deployment web is Degraded. Deployment web differs from Git.",
    "Sync it.",
  ],
  [app({ health: "Progressing" }), "working", "Deployment web is Progressing.", "wait"],
  [app({ health: "Suspended" }), "problem", "Deployment web is Suspended.", "Resume it"],
  [deleting(), "working", "It is being deleted, and is waiting for the finalizer example.com/hold.", "--delete"],
  [
    deleting({ DeletionWarning: `Deleting Namespace shop needs confirmation. ${CONFIRM}` }),
    "problem",
    "Deleting Namespace shop needs confirmation.",
    "tercet app confirm-deletion shop",
  ],
  [
    deleting({ DeletionError: "The cluster is away.\nThe deletion is tried again." }),
    "problem",
    "The deletion is stuck. The cluster is away.",
    "--cascade=false",
  ],
];

test.each(CASES.map((row) => [row[2], ...row]))("%s", (_name, application, state, summary, next) => {
  const why = explain({ application });
  expect([why.state, why.summary]).toEqual([state, expect.stringContaining(summary)]);
  expect(JSON.stringify(why.next)).toEqual(next && expect.stringContaining(next));
  expect(headline(application)).toBe(state === "problem" ? why.summary : undefined);
});

const spared = (cause: string, more = {}) => ({
  ...WEB,
  status: "OutOfSync",
  action: "keep",
  fields: [],
  message: describeBlocker({ cause, why: cause }),
  blocker: { cause, why: cause },
  ...more,
});
const whyOf = (...resources: object[]) => explain({ application: differing(leftGit), diff: { resources } });

test.each([
  ["mark", "problem", "Delete it by hand"],
  ["handover", "working", "Sync the application that declares it"],
  ["rollout", "working", "until the rollout has ended"],
  ["terminating", "working", "finalizer"],
  ["slip", "problem", "Correct the slip in Git"],
  ["contents", "problem", "move out what it holds"],
  ["forbidden", "problem", "permit it again"],
  ["unseen", "problem", "Restore the controller's access"],
  ["uncertain", "problem", "tercet app sync shop --prune --resource apps:Deployment:shop/web"],
])("an object that is spared for the cause %s gets advice of its own", (cause, state, advice) => {
  const why = whyOf(spared(cause));
  const rule =
    {
      terminating: "Terminating.",
      unseen: "It cannot be looked for: unseen.",
      uncertain: "It is pruned only once that is confirmed: uncertain.",
    }[cause] ?? `It is not pruned: ${cause}.`;
  expect(why).toMatchObject({ state, summary: `Deployment web has left Git. ${rule}` });
  expect(JSON.stringify(why.next)).toContain(advice);
});

test("nobody is told to delete a spared Namespace by hand", () => {
  expect(whyOf(spared("mark", { group: "", kind: "Namespace", namespace: "" })).next.text).toMatch(
    /^Put it back in Git, or annotate/,
  );
});

test("among spared objects, one that needs someone comes first, unless it does not count", () => {
  expect(whyOf(spared("handover"), spared("slip", { name: "db" })).summary).toMatch(/^Deployment db has left.*slip/);
  expect(whyOf(spared("handover"), spared("mark", { extraneous: true })).state).toBe("working");
});

test("it runs from the commit to the pod and its event", () => {
  const key = { group: "", kind: "Pod", namespace: "shop", name: "web-1" };
  const why = explain({
    application: app({ health: "Degraded" }),
    homeNamespace: "gitops",
    commit: { author: "Ada <ada@example.invalid>", date: "2030-01-01T00:00:00Z", message: "Ship it\n\nAt last." },
    evidence: {
      pod: { key, trouble: "CrashLoopBackOff", log: "no database" },
      event: { object: key, reason: "BackOff", message: "restarting" },
    },
  });
  expect(why.steps.map(({ text }) => text)).toEqual([
    'The revision is a1b2c3d, "Ship it", by Ada at 2030-01-01T00:00:00Z.',
    "Deployment shop/web is Degraded.",
    "Pod web-1: CrashLoopBackOff.",
    "BackOff: restarting.",
  ]);
  expect(why.next).toEqual({
    text: "Read the log, and push a fix.",
    command: "tercet app logs shop -N argocd --kind Pod --name web-1",
  });
});

test("every condition that the controller can raise shows in the answer", () => {
  const root = new URL("../", import.meta.url);
  // A set's reasons look alike, but are never an application's conditions.
  const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) =>
    /^(?!controller\/application-set)(?:controller|engine|source|access|policy|model\/stored)\/.*(?<!\.test)\.ts$/.test(
      file,
    ),
  );
  const types = new Set(
    files.flatMap(
      (file) => readFileSync(new URL(file, root), "utf8").match(/(?<=")[A-Z]\w+(?:Warning|Error)(?=")/g) ?? [],
    ),
  );
  const shows = (type: string) => {
    const conditions = { [type]: "waiting for the application marker, which is late" };
    return JSON.stringify(
      explain({ application: type.startsWith("Deletion") ? deleting(conditions) : differing({ conditions }) }),
    ).includes("marker");
  };
  expect(types.size).toBeGreaterThan(20);
  expect([...types].filter((type) => !shows(type))).toEqual([]);
});
