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

/** Knows which APIs may be sent a dry run. An aggregated one is free to ignore `dryRun`, and to make the change. */
export class DryRuns {
  readonly #requester: Requester;
  readonly #schemas: Schemas;
  readonly #servers = new LRUCache<string, Promise<Server>>({ max: 1000, ttl: KEPT_MS });

  constructor(requester: Requester, schemas: Schemas) {
    this.#requester = requester;
    this.#schemas = schemas;
  }

  async whyNot(gvk: GroupVersionKind): Promise<string | undefined> {
    if (BUILT_IN.test(gvk.group)) return undefined;
    const name = `${gvk.version}.${gvk.group}`;
    const server = await remembered<Server>(this.#servers, name, () => this.#read(name));
    if (server === "local") return undefined;
    if (server === "aggregated") return `${apiVersionOf(gvk)} is an aggregated API, which may carry out a dry run`;
    if (await this.#schemas.isFromCrd(gvk)) return undefined;
    return `${apiVersionOf(gvk)} may be an aggregated API that carries out a dry run, and its APIService cannot be read`;
  }

  async #read(name: string): Promise<Server> {
    try {
      if (!(await this.#mayRead(name))) return "unknown";
      const path = `/apis/${APISERVICES.group}/v1/${APISERVICES.resource}/${encodeURIComponent(name)}`;
      return valueAt(await this.#requester.object({ path }), "spec", "service") ? "aggregated" : "local";
    } catch (error) {
      if (isStatus(error, 401, 403, 404)) return "unknown";
      throw error;
    }
  }

  /** A narrow role is the normal case, and should leave no refusals in the audit log. */
  async #mayRead(name: string): Promise<boolean> {
    const apiVersion = "authorization.k8s.io/v1";
    const spec = { resourceAttributes: { ...APISERVICES, verb: "get", name } };
    const body = { apiVersion, kind: "SelfSubjectAccessReview", spec };
    const path = `/apis/${apiVersion}/selfsubjectaccessreviews`;
    return valueAt(await this.#requester.json({ method: "POST", path, body }), "status", "allowed") === true;
  }
}
