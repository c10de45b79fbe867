import { RequestRefused } from "../../../api/index.ts";
import { applyMergePatch, type JsonObject, type KubeObject, objectsAt, valueAt } from "../../../model/index.ts";
import { type BuiltInAction, childOf, icon, minuteOf, replicasIn, switches } from "./action.ts";

const ENDINGS: readonly unknown[] = ["Complete", "Failed", "FailureTarget", "SuccessCriteriaMet"];

const hasEnded = (job: KubeObject): boolean =>
  objectsAt(job, "status", "conditions").some(({ type, status }) => ENDINGS.includes(type) && status === "True");

export const KUBERNETES_ACTIONS: readonly BuiltInAction[] = [
  {
    name: "restart",
    iconClass: icon("redo"),
    kinds: ["apps/Deployment", "apps/StatefulSet", "apps/DaemonSet"],
    run({ object, now }) {
      if (valueAt(object, "spec", "paused") === true) {
        throw new RequestRefused("invalid", "A paused Deployment does not restart its pods. Resume it first.");
      }
      const annotations = { "kubectl.kubernetes.io/restartedAt": now };
      return { patch: { spec: { template: { metadata: { annotations } } } } };
    },
  },
  {
    name: "scale",
    iconClass: icon("plus-circle"),
    kinds: ["apps/Deployment", "apps/StatefulSet"],
    params: [{ name: "replicas" }],
    run: ({ parameters }) => ({ patch: { spec: { replicas: replicasIn(parameters) } } }),
  },
  ...switches(["apps/Deployment"], "paused", "pause", "resume"),
  ...switches(["batch/CronJob", "batch/Job"], "suspend", "suspend", "resume"),
  {
    name: "create-job",
    displayName: "Create Job",
    iconClass: icon("plus"),
    kinds: ["batch/CronJob"],
    run({ object, now }) {
      const job = applyMergePatch(valueAt(object, "spec", "jobTemplate"), {
        apiVersion: "batch/v1",
        kind: "Job",
        metadata: { annotations: { "cronjob.kubernetes.io/instantiate": "manual" } },
      });
      return childOf(object, job as JsonObject, minuteOf(now).slice(2));
    },
  },
  {
    name: "terminate",
    iconClass: icon("stop"),
    kinds: ["batch/Job"],
    isDisabled: hasEnded,
    // Kubernetes stops the pods of a Job with this condition, and then marks it as failed.
    run({ object, now }) {
      if (hasEnded(object)) return { patch: {} };
      const failure = {
        type: "FailureTarget",
        status: "True",
        reason: "ManuallyTerminated",
        message: "It was terminated by hand",
        lastTransitionTime: now,
      };
      return { patch: { status: { conditions: [...objectsAt(object, "status", "conditions"), failure] } } };
    },
  },
];
