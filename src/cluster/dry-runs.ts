import { LRUCache } from "lru-cache";
import { apiVersionOf, type GroupVersionKind, valueAt } from "../model/index.ts";
import { remembered } from "../platform/index.ts";
import { isStatus } from "./errors.ts";
import type { Requester } from "./transport/requester.ts";
import type { Schemas } from "./schemas.ts";

/** The groups that the API server itself serves. Others that end in k8s.io, such as metrics.k8s.io, need not be. */
const BUILT_IN =
  /^(?:|apps|autoscaling|batch|policy|(?:admissionregistration|apiextensions|apiregistration|certificates|coordination|discovery|events|flowcontrol\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage)\.k8s\.io)$/;

const KEPT_MS = 30_000;
const APISERVICES = { group: "apiregistration.k8s.io", resource: "apiservices" };

type Server = "local" | "aggregated" | "unknown";

export type WhyNoDryRun = (gvk: GroupVersionKind) => Promise<string | undefined>;

async function serverOf(requester: Requester, name: string): Promise<Server> {
  try {
    // A narrow role is the normal case, and should leave no refusals in the audit log.
    const spec = { resourceAttributes: { ...APISERVICES, verb: "get", name } };
    if ((await requester.review("SelfSubjectAccessReview", spec)).allowed !== true) return "unknown";
    const path = `/apis/${APISERVICES.group}/v1/${APISERVICES.resource}/${encodeURIComponent(name)}`;
    return valueAt(await requester.object({ path }), "spec", "service") ? "aggregated" : "local";
  } catch (error) {
    if (isStatus(error, 401, 403, 404)) return "unknown";
    throw error;
  }
}

/** Knows which APIs may be sent a dry run. An aggregated one is free to ignore `dryRun`, and to make the change. */
export function dryRunCheck(requester: Requester, schemas: Schemas): WhyNoDryRun {
  const servers = new LRUCache<string, Promise<Server>>({ max: 1000, ttl: KEPT_MS });
  return async (gvk) => {
    if (BUILT_IN.test(gvk.group)) return undefined;
    const name = `${gvk.version}.${gvk.group}`;
    const server = await remembered<Server>(servers, name, () => serverOf(requester, name));
    if (server === "local") return undefined;
    if (server === "aggregated") return `${apiVersionOf(gvk)} is an aggregated API, which may carry out a dry run`;
    if (await schemas.isFromCrd(gvk)) return undefined;
    return `${apiVersionOf(gvk)} may be an aggregated API that carries out a dry run, and its APIService cannot be read`;
  };
}
