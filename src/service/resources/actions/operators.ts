import { RequestRefused } from "../../../api/index.ts";
import { annotationOf, type KubeObject, stringAt, stringsAt, valueAt } from "../../../model/index.ts";
import { annotate, type BuiltInAction, replicasIn, switches } from "./action.ts";

/** An operator acts when this annotation gets a new value. */
const nudge = (name: string, kinds: readonly string[], annotation: string): BuiltInAction => ({
  name,
  kinds,
  run: ({ now }) => annotate({ [annotation]: now }),
});

const isNeverRefreshed = (secret: KubeObject): boolean =>
  /^0[a-zµ]*$/.test(stringAt(secret, "spec", "refreshInterval") ?? "") &&
  stringAt(secret, "spec", "refreshPolicy") !== "OnChange";

const EXTERNAL_SECRETS: readonly BuiltInAction[] = [
  { ...nudge("refresh", ["external-secrets.io/ExternalSecret"], "force-sync"), isDisabled: isNeverRefreshed },
  { ...nudge("push", ["external-secrets.io/PushSecret"], "force-sync"), isDisabled: isNeverRefreshed },
];

const POSTGRES = ["postgresql.cnpg.io/Cluster"];
const LOOP = "cnpg.io/reconciliationLoop";

const standbysOf = ({ status }: KubeObject): string[] =>
  stringsAt(status, "instancesStatus", "healthy").filter((name) => name !== stringAt(status, "currentPrimary"));

const CLOUDNATIVE_PG: readonly BuiltInAction[] = [
  nudge("restart", POSTGRES, "kubectl.kubernetes.io/restartedAt"),
  nudge("reload", POSTGRES, "cnpg.io/reloadedAt"),
  {
    name: "promote",
    displayName: "Promote a replica",
    kinds: POSTGRES,
    params: [{ name: "instance" }],
    isDisabled: (cluster) => standbysOf(cluster).length === 0,
    run({ object, parameters, now }) {
      const wanted = parameters.instance || "any";
      const standbys = standbysOf(object);
      const target = standbys.find((name) => ["any", name, name.split("-").at(-1)].includes(wanted));
      if (!target) {
        const choices = standbys.join(", ") || "none";
        throw new RequestRefused("invalid", `"${wanted}" is no healthy replica of this cluster. It has: ${choices}.`);
      }
      const phase = { phase: "Switchover in progress", phaseReason: `Switching over to ${target}` };
      return { patch: { status: { targetPrimary: target, targetPrimaryTimestamp: now, ...phase } } };
    },
  },
  {
    name: "suspend",
    kinds: POSTGRES,
    isDisabled: (cluster) => annotationOf(cluster, LOOP) === "disabled",
    run: () => annotate({ [LOOP]: "disabled" }),
  },
  {
    name: "resume",
    kinds: POSTGRES,
    isDisabled: (cluster) => annotationOf(cluster, LOOP) !== "disabled",
    run: () => annotate({ [LOOP]: null }),
  },
];

const SCALED = ["keda.sh/ScaledObject", "keda.sh/ScaledJob"];
const [PAUSED, PAUSED_AT] = ["autoscaling.keda.sh/paused", "autoscaling.keda.sh/paused-replicas"];
const isPaused = (scaled: KubeObject): boolean =>
  annotationOf(scaled, PAUSED) === "true" || annotationOf(scaled, PAUSED_AT) !== undefined;

const KEDA: readonly BuiltInAction[] = [
  { name: "pause", kinds: SCALED, isDisabled: isPaused, run: () => annotate({ [PAUSED]: "true" }) },
  {
    name: "paused-replicas",
    kinds: ["keda.sh/ScaledObject"],
    params: [{ name: "replicas" }],
    isDisabled: (scaled) => annotationOf(scaled, PAUSED) === "true",
    run: ({ parameters }) => annotate({ [PAUSED_AT]: String(replicasIn(parameters)) }),
  },
  {
    name: "resume",
    kinds: SCALED,
    isDisabled: (scaled) => !isPaused(scaled),
    run: () => annotate({ [PAUSED]: null, [PAUSED_AT]: null }),
  },
];

const flux = (controller: string, ...kinds: string[]): string[] =>
  kinds.map((kind) => `${controller}.toolkit.fluxcd.io/${kind}`);

const RECONCILED = [
  ...flux("helm", "HelmRelease"),
  ...flux("kustomize", "Kustomization"),
  ...flux("image", "ImageRepository", "ImageUpdateAutomation"),
  ...flux("notification", "Receiver"),
  ...flux("source", "Bucket", "GitRepository", "HelmChart", "HelmRepository", "OCIRepository"),
];

const FLUX: readonly BuiltInAction[] = [
  {
    ...nudge("reconcile", RECONCILED, "reconcile.fluxcd.io/requestedAt"),
    isDisabled: (object) => valueAt(object, "spec", "suspend") === true,
  },
  ...switches([...RECONCILED, ...flux("notification", "Alert", "Provider")], "suspend", "suspend", "resume"),
];

const ROLLING_UPDATE = "strimzi.io/manual-rolling-update";

export const OPERATOR_ACTIONS: readonly BuiltInAction[] = [
  ...EXTERNAL_SECRETS,
  ...CLOUDNATIVE_PG,
  ...KEDA,
  ...FLUX,
  ...switches(["k8s.mariadb.com/MariaDB"], "suspend", "suspend", "resume"),
  ...switches(["psmdb.percona.com/PerconaServerMongoDB"], "pause", "pause", "unpause"),
  {
    name: "rolling-update",
    kinds: ["core.strimzi.io/StrimziPodSet"],
    isDisabled: (set) => annotationOf(set, ROLLING_UPDATE) === "true",
    run: () => annotate({ [ROLLING_UPDATE]: "true" }),
  },
];
