import { type JsonObject, type KubeObject, objectsAt, stringAt } from "../model/index.ts";
import {
  type Condition,
  conditionsIn,
  conditionsOf,
  decide,
  decideOrWait,
  type Health,
  is,
  isFromOtherGeneration,
  NOT_OBSERVED,
  notTrue,
  type Rules,
  verdict,
  waiting,
} from "./conditions.ts";

/** What is wrong with a Gateway, one of its listeners or one parent of a route. `part` names it in the message. */
function fault(conditions: readonly Condition[], part?: string): Health | undefined {
  const health = decide(
    conditions,
    [is("ResolvedRefs", "False"), "Degraded"],
    [is("Accepted", "False"), "Degraded"],
    [notTrue("Programmed"), "Progressing"],
  );
  return health && part ? verdict(health.status, `${part}: ${health.message}`) : health;
}

function gatewayClass(object: KubeObject): Health {
  const all = conditionsOf(object);
  const current = all.filter((condition) => !isFromOtherGeneration(object, condition));
  return (
    decide(current, [is("Accepted", "True"), "Healthy"], [is("Accepted", "False"), "Degraded"]) ??
    (current.length < all.length ? NOT_OBSERVED : waiting(current))
  );
}

function gateway(object: KubeObject): Health {
  const conditions = conditionsOf(object);
  const listeners = objectsAt(object, "status", "listeners");
  if (conditions.length === 0 && listeners.length === 0) return waiting();
  const listenerFault = (listener: JsonObject): Health | undefined =>
    fault(conditionsIn(listener), `Listener ${stringAt(listener, "name") ?? "without a name"}`);
  return fault(conditions) ?? listeners.map(listenerFault).find(Boolean) ?? verdict("Healthy");
}

const parentsOf = (route: KubeObject): JsonObject[] => objectsAt(route, "status", "parents");

function route(parents: readonly JsonObject[]): Health {
  if (parents.every((parent) => conditionsIn(parent).length === 0)) {
    return verdict("Progressing", "No Gateway has reported on this version of it yet");
  }
  const parentFault = (parent: JsonObject): Health | undefined =>
    fault(conditionsIn(parent), `Parent ${stringAt(parent, "parentRef", "name") ?? "without a name"}`);
  return parents.map(parentFault).find(Boolean) ?? verdict("Healthy");
}

function httpRoute(object: KubeObject): Health {
  const isCurrent = (parent: JsonObject): boolean =>
    !conditionsIn(parent).some((condition) => isFromOtherGeneration(object, condition));
  return route(parentsOf(object).filter(isCurrent));
}

function backendTlsPolicy(object: KubeObject): Health {
  const conditions = objectsAt(object, "status", "ancestors").flatMap(conditionsIn);
  if (conditions.some((condition) => isFromOtherGeneration(object, condition))) return NOT_OBSERVED;
  return decideOrWait(
    conditions,
    [notTrue("Accepted"), "Degraded"],
    [notTrue("ResolvedRefs"), "Degraded"],
    [is("Accepted", "True"), "Healthy"],
  );
}

export const GATEWAY_RULES: Rules = {
  "gateway.networking.k8s.io/GatewayClass": gatewayClass,
  "gateway.networking.k8s.io/Gateway": gateway,
  "gateway.networking.k8s.io/HTTPRoute": httpRoute,
  "gateway.networking.k8s.io/GRPCRoute": (object) => route(parentsOf(object)),
  "gateway.networking.k8s.io/BackendTLSPolicy": backendTlsPolicy,
};
