// The rules for operators' kinds, by subject. Each states what that operator's API says of its own status.
import { type GroupKind, kindId } from "../../model/index.ts";
import type { Rule, Rules } from "../conditions.ts";
import { ARGO_RULES } from "./argo.ts";
import { CROSSPLANE_RULES, crossplaneRule } from "./crossplane.ts";
import { DATABASE_RULES } from "./databases.ts";
import { DELIVERY_RULES } from "./delivery.ts";
import { configConnector, INFRASTRUCTURE_RULES } from "./infrastructure.ts";
import { KRUISE_RULES } from "./kruise.ts";
import { MESSAGING_RULES } from "./messaging.ts";
import { NETWORKING_RULES } from "./networking.ts";
import { OBSERVABILITY_RULES } from "./observability.ts";
import { SECURITY_RULES } from "./security.ts";
import { STORAGE_RULES } from "./storage.ts";
import { WORKLOAD_OPERATOR_RULES } from "./workloads.ts";

const RULES: Rules = {
  ...ARGO_RULES,
  ...CROSSPLANE_RULES,
  ...DATABASE_RULES,
  ...DELIVERY_RULES,
  ...INFRASTRUCTURE_RULES,
  ...KRUISE_RULES,
  ...MESSAGING_RULES,
  ...NETWORKING_RULES,
  ...OBSERVABILITY_RULES,
  ...SECURITY_RULES,
  ...STORAGE_RULES,
  ...WORKLOAD_OPERATOR_RULES,
};

/** The rule for exactly this kind, or for its whole group, or for a family of groups. */
export function operatorRule(groupKind: GroupKind): Rule | undefined {
  const { group } = groupKind;
  const ofFamily = group.endsWith(".cnrm.cloud.google.com") ? configConnector : crossplaneRule(group);
  return RULES[kindId(groupKind)] ?? RULES[`${group}/*`] ?? ofFamily;
}
