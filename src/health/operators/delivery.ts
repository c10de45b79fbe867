import { type KubeObject, objectsAt, stringAt } from "../../model/index.ts";
import {
  anyItem,
  byState,
  type Check,
  firstOf,
  healthy,
  healthyWith,
  observedIn,
  state,
  suspendedBy,
  trueOrFalse,
  when,
} from "../checks.ts";
import {
  because,
  conditionsOf,
  type Health,
  is,
  present,
  type Rule,
  type Rules,
  sameRule,
  verdict,
  waiting,
} from "../conditions.ts";

// Flux sets Reconciling beside Ready=False while it retries a failure, so only the reason tells work from a fault.
const flux = firstOf(
  suspendedBy("spec.suspend"),
  observedIn("Ready"),
  when(
    [is("Stalled", "True"), "Degraded"],
    [because("Ready", "Progressing", "DependencyNotReady"), "Progressing"],
    ...trueOrFalse("Ready"),
  ),
);

const FLUX_SOURCES = ["Bucket", "GitRepository", "HelmChart", "OCIRepository"];

const keptnStates = { Healthy: ["Succeeded"], Degraded: ["Failed"] };
const KEPTN_KINDS = ["KeptnAppVersion", "KeptnTask", "KeptnWorkloadInstance", "KeptnWorkloadVersion"];

/** Every kind of the GitOps Promoter has a Ready condition. Some have more to check once that is True. */
const promoter = (...more: Check[]): Rule =>
  firstOf(
    observedIn("Ready"),
    when([is("Ready", "False"), "Degraded"]),
    (object) => (conditionsOf(object).some(is("Ready", "True")) ? undefined : waiting(conditionsOf(object))),
    ...more,
    healthy,
  );

const needsItems =
  (field: string, message: string): Check =>
  (object) =>
    objectsAt(object, "status", field).length === 0 ? verdict("Degraded", message) : undefined;

/** An environment has arrived once the commit that runs there is the one that was last proposed. */
function promotion(environment: unknown): Health | undefined {
  const active = stringAt(environment, "active", "dry", "sha");
  const hasArrived = active && active === stringAt(environment, "proposed", "dry", "sha");
  const place = stringAt(environment, "branch") ?? "its environment";
  return hasArrived ? undefined : verdict("Progressing", `A commit is being promoted to ${place}`);
}

function promotions(object: KubeObject): Health | undefined {
  const environments = objectsAt(object, "status", "environments");
  const hydrated = environments.map(
    (each) => stringAt(each, "proposed", "note", "drySha") || stringAt(each, "proposed", "dry", "sha"),
  );
  if (new Set(hydrated).size > 1) return verdict("Progressing", "Its environments are offered different commits");
  return environments.map(promotion).find(Boolean);
}

const commitGate = promoter(
  anyItem("status.environments", "phase", { Degraded: ["failure"] }),
  anyItem("status.environments", "phase", { Progressing: [/^(?!success$)/] }),
);

export const DELIVERY_RULES: Rules = {
  "kustomize.toolkit.fluxcd.io/Kustomization": flux,
  "helm.toolkit.fluxcd.io/HelmRelease": flux,
  "notification.toolkit.fluxcd.io/Receiver": flux,
  ...sameRule("image.toolkit.fluxcd.io", ["ImagePolicy", "ImageRepository", "ImageUpdateAutomation"], flux),
  ...sameRule("source.toolkit.fluxcd.io", FLUX_SOURCES, flux),
  // No controller reports on a repository of type oci.
  "source.toolkit.fluxcd.io/HelmRepository": firstOf(
    suspendedBy("spec.suspend"),
    state("spec.type", { Healthy: ["oci"] }),
    flux,
  ),
  "flagger.app/Canary": byState("status.phase", { Healthy: ["Initialized", "Succeeded"], Degraded: ["Failed"] }),
  "spot.io/SpotDeployment": firstOf(
    when(
      [present("InvalidSpec"), "Degraded"],
      [because("Progressing", "RolloutAborted", "ProgressDeadlineExceeded"), "Degraded"],
      [is("Paused", "True"), "Suspended"],
    ),
    state("status.phase", { Progressing: ["Progressing"] }),
    healthyWith("status.conditions"),
  ),
  ...sameRule("lifecycle.keptn.sh", KEPTN_KINDS, byState("status.status", keptnStates)),
  "lifecycle.keptn.sh/KeptnEvaluation": byState("status.overallStatus", keptnStates),
  "metrics.keptn.sh/Analysis": firstOf(
    state("status.warning", { Healthy: ["true"] }),
    state("status.pass", { Healthy: ["true"], Degraded: ["false"] }),
  ),
  "metrics.keptn.sh/KeptnMetric": firstOf(state("status.errMsg", {}, "Degraded"), healthyWith("status.value")),
  "tower.ansible.com/AnsibleJob": byState("status.ansibleJobResult.status", {
    Healthy: ["successful"],
    Degraded: ["failed", "error", "canceled"],
  }),
  ...sameRule(
    "promoter.argoproj.io",
    ["ClusterScmProvider", "CommitStatus", "GitRepository", "PullRequest", "ScmProvider"],
    promoter(),
  ),
  ...sameRule("promoter.argoproj.io", ["GitCommitStatus", "TimedCommitStatus", "WebRequestCommitStatus"], commitGate),
  "promoter.argoproj.io/ArgoCDCommitStatus": promoter(needsItems("applicationsSelected", "It selects no application")),
  "promoter.argoproj.io/ChangeTransferPolicy": promoter(({ status }) => promotion(status)),
  "promoter.argoproj.io/PromotionStrategy": promoter(needsItems("environments", "It has no environment"), promotions),
};
