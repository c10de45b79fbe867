import {
  applyMergePatch,
  type JsonObject,
  type KubeObject,
  numberAt,
  objectsAt,
  stringAt,
  valueAt,
} from "../../../model/index.ts";
import { type BuiltInAction, childOf, icon, minuteOf } from "./action.ts";

const ROLLOUT = ["argoproj.io/Rollout"];

const isPromoted = ({ status }: KubeObject): boolean =>
  stringAt(status, "currentPodHash") === stringAt(status, "stableRS");
const isAborted = ({ status }: KubeObject): boolean => valueAt(status, "abort") === true;
const isPausedByHand = (rollout: KubeObject): boolean => valueAt(rollout, "spec", "paused") === true;
const stepOf = ({ status }: KubeObject): number => numberAt(status, "currentStepIndex") ?? 0;
const hasNoStepLeft = (rollout: KubeObject): boolean =>
  stepOf(rollout) >= objectsAt(rollout, "spec", "strategy", "canary", "steps").length;

const ROLLOUT_ACTIONS: readonly BuiltInAction[] = [
  {
    name: "restart",
    displayName: "Restart Pods",
    kinds: ROLLOUT,
    run: ({ now }) => ({ patch: { spec: { restartAt: now } } }),
  },
  {
    name: "resume",
    kinds: ROLLOUT,
    isDisabled: (rollout) => !isPausedByHand(rollout) && objectsAt(rollout, "status", "pauseConditions").length === 0,
    run: ({ object }) => ({
      patch: { status: { pauseConditions: null }, ...(isPausedByHand(object) && { spec: { paused: false } }) },
    }),
  },
  {
    name: "pause",
    kinds: ROLLOUT,
    isDisabled: (rollout) => isPromoted(rollout) || isAborted(rollout) || isPausedByHand(rollout),
    run: () => ({ patch: { spec: { paused: true } } }),
  },
  {
    name: "promote-full",
    kinds: ROLLOUT,
    isDisabled: isPromoted,
    run: () => ({ patch: { status: { promoteFull: true } } }),
  },
  {
    name: "skip-current-step",
    kinds: ROLLOUT,
    isDisabled: hasNoStepLeft,
    run: ({ object }) => ({
      patch: hasNoStepLeft(object) ? {} : { status: { pauseConditions: null, currentStepIndex: stepOf(object) + 1 } },
    }),
  },
  {
    name: "abort",
    kinds: ROLLOUT,
    isDisabled: (rollout) => isPromoted(rollout) || isAborted(rollout),
    run: () => ({ patch: { status: { abort: true } } }),
  },
  {
    name: "retry",
    kinds: ROLLOUT,
    isDisabled: (rollout) => isPromoted(rollout) || !isAborted(rollout),
    run: () => ({ patch: { status: { abort: null } } }),
  },
];

const INSTANCE_ID = "workflows.argoproj.io/controller-instanceid";

function workflowOf(owner: KubeObject, now: string): JsonObject {
  const { name } = owner.metadata;
  const type = { apiVersion: owner.apiVersion, kind: "Workflow" };
  const instance = { [INSTANCE_ID]: owner.metadata.labels?.[INSTANCE_ID] };
  if (owner.kind === "WorkflowTemplate") {
    const labels = { "workflows.argoproj.io/workflow-template": name, ...instance };
    return { ...type, metadata: { labels }, spec: { workflowTemplateRef: { name } } };
  }
  const metadata = applyMergePatch(valueAt(owner, "spec", "workflowMetadata"), {
    labels: { "workflows.argoproj.io/cron-workflow": name, ...instance },
    annotations: { "workflows.argoproj.io/scheduled-time": now },
  });
  return { ...type, metadata, spec: valueAt(owner, "spec", "workflowSpec") };
}

export const ARGO_ACTIONS: readonly BuiltInAction[] = [
  ...ROLLOUT_ACTIONS,
  {
    name: "terminate",
    kinds: ["argoproj.io/AnalysisRun"],
    isDisabled: (run) =>
      valueAt(run, "spec", "terminate") === true ||
      ["Successful", "Failed", "Error", "Inconclusive"].includes(stringAt(run, "status", "phase") ?? ""),
    run: () => ({ patch: { spec: { terminate: true } } }),
  },
  {
    name: "create-workflow",
    displayName: "Create Workflow",
    iconClass: icon("plus"),
    kinds: ["argoproj.io/CronWorkflow", "argoproj.io/WorkflowTemplate"],
    run: ({ object, now }) => childOf(object, workflowOf(object, now), minuteOf(now)),
  },
  {
    name: "toggle-auto-sync",
    kinds: ["argoproj.io/Application"],
    run({ object }) {
      const automated = valueAt(object, "spec", "syncPolicy", "automated");
      const enabled = !automated || valueAt(automated, "enabled") === false;
      return { patch: { spec: { syncPolicy: { automated: { enabled } } } } };
    },
  },
];
