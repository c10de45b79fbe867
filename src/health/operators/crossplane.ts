import { isObject, type KubeObject, valueAt } from "../../model/index.ts";
import {
  because,
  byConditions,
  type Clause,
  conditionsIn,
  conditionsOf,
  decideOrWait,
  type Health,
  is,
  notTrue,
  type Rule,
  type Rules,
  sameRule,
  verdict,
} from "../conditions.ts";

const PROVIDER_CONFIGS = ["ProviderConfig", "ClusterProviderConfig"];
const PROVIDER_KINDS = [...PROVIDER_CONFIGS, "ProviderConfigUsage"];

/** `silentKinds` are only configuration: no controller reports on them. */
function managedResource(readyTypes: readonly string[], silentKinds: readonly string[]): Rule {
  const reported = byConditions(
    [is("Synced", "False"), "Degraded"],
    [is("LastAsyncOperation", "False"), "Degraded"],
    ...readyTypes.map((type): Clause => [is(type, "True"), "Healthy"]),
  );
  return (object) => {
    const { kind, status } = object;
    if (!isObject(status)) return verdict("Healthy");
    if (silentKinds.includes(kind) && Object.keys(status).length === 0) return verdict("Healthy");
    const inUse = PROVIDER_CONFIGS.includes(kind) && valueAt(status, "users") != null;
    return inUse && conditionsOf(object).length === 0 ? verdict("Healthy", "It is in use") : reported(object);
  };
}

const crossplane = managedResource(
  ["Ready", "Healthy", "Offered", "Established", "ValidPipeline", "RevisionHealthy"],
  ["Composition", "CompositionRevision", "DeploymentRuntimeConfig", "ControllerConfig", ...PROVIDER_KINDS],
);
const upbound = managedResource(["Ready"], PROVIDER_KINDS);

/** These are known to get a status, so a wave waits for the first one. */
const awsResource = byConditions(
  [because("Synced", "ReconcilePaused"), "Suspended"],
  [is("Synced", "False"), "Degraded"],
  [is("Ready", "True"), "Healthy"],
);

function provider(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  if (["Installed", "Healthy"].every((type) => conditions.some(is(type, "True")))) return verdict("Healthy");
  return decideOrWait(conditions, [notTrue("Installed"), "Degraded"], [notTrue("Healthy"), "Degraded"]);
}

export const CROSSPLANE_RULES: Rules = {
  "pkg.crossplane.io/Provider": provider,
  "cloudfront.aws.crossplane.io/Distribution": awsResource,
  "route53.aws.crossplane.io/ResourceRecordSet": awsResource,
  "s3.aws.crossplane.io/Bucket": awsResource,
  ...sameRule("iam.aws.crossplane.io", ["Policy", "Role", "RolePolicyAttachment"], awsResource),
  ...sameRule("rds.aws.crossplane.io", ["DBCluster", "DBInstance"], awsResource),
  "stacks.crossplane.io/ClusterStackInstall": ({ status }) =>
    decideOrWait(conditionsIn(valueAt(status, "conditionedStatus")), [is("Ready", "True"), "Healthy"]),
};

/** Crossplane's providers bring thousands of kinds, so these rules go by the group's suffix. */
export function crossplaneRule(group: string): Rule | undefined {
  if (group.endsWith(".crossplane.io")) return crossplane;
  return group.endsWith(".upbound.io") ? upbound : undefined;
}
