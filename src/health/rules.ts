import { FINALIZER, gvkOf, kindId, type KubeObject } from "../model/index.ts";
import { isApplicationKind } from "./application.ts";
import { childApplicationHealth } from "./child-application.ts";
import { type Health, type Rules, verdict } from "./conditions.ts";
import { GATEWAY_RULES } from "./gateway.ts";
import { KUBERNETES_RULES } from "./kubernetes.ts";
import { operatorRule } from "./operators/index.ts";
import { usualHealth } from "./usual-conditions.ts";
import { WORKLOAD_RULES } from "./workloads.ts";

const RULES: Rules = { ...WORKLOAD_RULES, ...KUBERNETES_RULES, ...GATEWAY_RULES };

/** Progressing for an object of any kind that is being deleted, unless it is a hook held for its result. */
export function deletionHealth({ metadata }: KubeObject): Health | undefined {
  const finalizers = Array.isArray(metadata.finalizers) ? metadata.finalizers : [];
  if (!metadata.deletionTimestamp || finalizers.includes(FINALIZER.hook)) return undefined;
  const held = finalizers.length > 0 ? `, and waits for ${finalizers.join(", ")}` : "";
  return verdict("Progressing", `It is being deleted${held}`);
}

interface HealthOptions {
  readonly childApplications?: boolean;
  /** Globs of the kinds that are judged by the usual conditions where they have no rule. */
  readonly usualConditions?: readonly string[];
}

/** An object's health by the built-in rules. A kind with no rule has none, which is not the same as Unknown. */
export function healthOf(object: KubeObject, options: HealthOptions = {}): Health | undefined {
  const groupKind = gvkOf(object);
  const isChild = options.childApplications && isApplicationKind(groupKind);
  const rule = isChild ? childApplicationHealth : (RULES[kindId(groupKind)] ?? operatorRule(groupKind));
  return deletionHealth(object) ?? rule?.(object) ?? usualHealth(object, options.usualConditions ?? []);
}
