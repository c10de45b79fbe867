import { expect, test } from "vitest";
import { builtInActionsOf } from "./built-in.ts";

const now = "2026-03-09T08:07:06Z";
const make = (type, fields = {}) => ({
  apiVersion: `${type.split("/")[0]}/v1`,
  kind: type.split("/")[1],
  metadata: { name: "web", namespace: "shop", uid: "u" },
  ...fields,
});
const run = (object, name, parameters = {}) =>
  builtInActionsOf(object)
    .find((each) => each.name === name)
    .run({ object, parameters, now });
const annotated = (annotations) => ({ metadata: { annotations } });

const canary = { strategy: { canary: { steps: [{ setWeight: 10 }, { pause: {} }] } } };
const rollout = (status, spec = canary) =>
  make("argoproj.io/Rollout", { spec, status: { currentPodHash: "new", stableRS: "old", ...status } });
const postgres = make("postgresql.cnpg.io/Cluster", {
  status: { currentPrimary: "web-1", instancesStatus: { healthy: ["web-1", "web-2", "web-3"] } },
});
const keda = (annotations) => make("keda.sh/ScaledObject", annotated(annotations));
const flux = (spec) => make("helm.toolkit.fluxcd.io/HelmRelease", { spec });

test.each([
  [rollout({ stableRS: "new", currentStepIndex: 2 }), "restart"],
  [rollout({ pauseConditions: [{}] }), "restart resume pause promote-full skip-current-step abort"],
  [rollout({ abort: true }, { strategy: { blueGreen: {} } }), "restart promote-full retry"],
  [postgres, "restart reload promote suspend"],
  [make("postgresql.cnpg.io/Cluster"), "restart reload suspend"],
  [keda({}), "pause paused-replicas"],
  [keda({ "autoscaling.keda.sh/paused-replicas": "0" }), "paused-replicas resume"],
  [flux({}), "reconcile suspend"],
  [flux({ suspend: true }), "resume"],
  [make("external-secrets.io/ExternalSecret", { spec: { refreshInterval: "0s" } }), ""],
  [
    make("external-secrets.io/ExternalSecret", { spec: { refreshInterval: "0", refreshPolicy: "OnChange" } }),
    "refresh",
  ],
  [make("batch/Job", { status: { conditions: [{ type: "Complete", status: "True" }] } }), "suspend"],
  [make("example.com/Rollout"), ""],
])("the actions that can run: %$", (object, names) => {
  const enabled = builtInActionsOf(object).filter(({ isDisabled }) => !isDisabled?.(object));
  expect(enabled.map(({ name }) => name).join(" ")).toBe(names);
});

test.each([
  [rollout({}), "abort", { status: { abort: true } }],
  [rollout({}), "retry", { status: { abort: null } }],
  [rollout({}), "promote-full", { status: { promoteFull: true } }],
  [rollout({}), "restart", { spec: { restartAt: now } }],
  [rollout({}, { paused: true }), "resume", { spec: { paused: false }, status: { pauseConditions: null } }],
  [rollout({ currentStepIndex: 1 }), "skip-current-step", { status: { currentStepIndex: 2, pauseConditions: null } }],
  [rollout({ currentStepIndex: 2 }), "skip-current-step", {}],
  [make("external-secrets.io/ExternalSecret"), "refresh", annotated({ "force-sync": now })],
  [flux({}), "reconcile", annotated({ "reconcile.fluxcd.io/requestedAt": now })],
  [postgres, "resume", annotated({ "cnpg.io/reconciliationLoop": null })],
  [keda({}), "resume", annotated({ "autoscaling.keda.sh/paused": null, "autoscaling.keda.sh/paused-replicas": null })],
  [make("argoproj.io/Application"), "toggle-auto-sync", { spec: { syncPolicy: { automated: { enabled: true } } } }],
])("the patch of action %$", (object, name, patch) => {
  expect(run(object, name)).toEqual({ patch });
});

test("only a healthy replica is promoted, by its name or its number", () => {
  const target = (instance) => run(postgres, "promote", { instance }).patch.status.targetPrimary;
  expect([undefined, "any", "3", "web-3"].map(target)).toEqual(["web-2", "web-2", "web-3", "web-3"]);
  expect(() => target("web-1")).toThrow("It has: web-2, web-3");
});

test("a paused Deployment is not restarted in silence", () => {
  expect(() => run(make("apps/Deployment", { spec: { paused: true } }), "restart")).toThrow("Resume it first");
});

test("a Workflow gets its CronWorkflow's spec and labels, and a name that fits a label", () => {
  const spec = { workflowSpec: { entrypoint: "main" }, workflowMetadata: { labels: { team: "a" } } };
  const name = "n".repeat(52);
  const { create } = run(make("argoproj.io/CronWorkflow", { spec, metadata: { name, uid: "u" } }), "create-workflow");
  expect(create).toMatchObject({
    kind: "Workflow",
    metadata: {
      name: `${"n".repeat(50)}-202603090807`,
      labels: { team: "a", "workflows.argoproj.io/cron-workflow": name },
      ownerReferences: [{ kind: "CronWorkflow", name, uid: "u" }],
    },
    spec: { entrypoint: "main" },
  });
});
