import type { ApplicationRef, Paused } from "../../api/index.ts";
import type { Client } from "./calls.ts";
import { Http, type Query } from "./http.ts";
import type { Server } from "./login.ts";

const ARGO = "/api/v1/applications";
const OWN = "/api/tercet/v1/applications";
const SETS = "/api/v1/applicationsets";
const OWN_SETS = "/api/tercet/v1/applicationsets";
const PROJECTS = "/api/v1/projects";

const at = (base: string, name: string, rest = ""): string => `${base}/${encodeURIComponent(name)}${rest}`;

/** The same calls as in process, over Argo CD's routes and Tercet's own. */
export function remoteClient(server: Server): Client {
  const http = new Http(server);
  const on = <T>(
    method: string,
    base: string,
    { name, appNamespace }: ApplicationRef,
    rest: string,
    query: Query = {},
    body?: object,
  ): Promise<T> => http.call(method, at(base, name, rest), { ...query, appNamespace }, body);
  return {
    address: server.url,
    applications: {
      list: (filter = {}) => http.call("GET", ARGO, { ...filter }),
      get: (ref, { refresh } = {}) => on("GET", ARGO, ref, "", { refresh }),
      create: (application, options) => http.call("POST", ARGO, options, application),
      updateSpec: (ref, spec, options) => on("PUT", ARGO, ref, "/spec", options, spec),
      patch: (ref, patch, patchType) => on("PATCH", ARGO, ref, "", {}, { ...ref, patch, patchType }),
      delete: (ref, options) => on("DELETE", ARGO, ref, "", { ...options }),
      sync: (ref, request) => on("POST", ARGO, ref, "/sync", {}, { ...ref, ...request }),
      terminate: (ref) => on("DELETE", ARGO, ref, "/operation"),
      manifests: (ref, choice) => on("GET", ARGO, ref, "/manifests", { ...choice }),
      managedResources: (ref) => on("GET", ARGO, ref, "/managed-resources"),
      confirm: (ref) => on("POST", OWN, ref, "/confirm"),
      rollbackAndHold: (ref, request) => on("POST", OWN, ref, "/rollback", {}, { ...request }),
      freeze: (ref, request) => on("POST", OWN, ref, "/freeze", {}, request),
      unfreeze: (ref) => on("DELETE", OWN, ref, "/freeze"),
      checkEdit: (ref, request) => on("POST", OWN, ref, "/check-edit", {}, request),
      // The commands that ask this also work with a server that has only Argo CD's routes.
      paused: () => http.call<Paused>("GET", "/api/tercet/v1/paused").catch(() => ({ applications: [] })),
      plan: (ref) => on("GET", OWN, ref, "/plan"),
      deletion: (ref, options) => on("GET", OWN, ref, "/deletion", { ...options }),
      activity: (ref) => on("GET", OWN, ref, "/activity"),
      saved: (ref) => on("GET", OWN, ref, "/restore"),
      restore: (ref, request) => on("POST", OWN, ref, "/restore", {}, { ...request }),
      why: (ref) => on("GET", OWN, ref, "/why"),
      diff: (ref, options) => on("GET", OWN, ref, "/diff", { ...options }),
    },
    resources: {
      tree: (ref) => on("GET", ARGO, ref, "/resource-tree"),
      logs: ({ name, appNamespace }, query, signal) =>
        http.stream(at(ARGO, name, "/logs"), { ...query, appNamespace }, signal),
    },
    sets: {
      list: (filter) => http.call("GET", SETS, { ...filter }),
      summaries: (filter) => http.call("GET", OWN_SETS, { ...filter }),
      get: ({ name, ...place }) => http.call("GET", at(SETS, name), place),
      view: ({ name, ...place }) => http.call("GET", at(OWN_SETS, name), place),
      why: ({ name, ...place }) => http.call("GET", at(OWN_SETS, name, "/why"), place),
      create: (set, options) => http.call("POST", SETS, options, set),
      generate: (applicationSet) => http.call("POST", `${SETS}/generate`, {}, { applicationSet }),
      delete: ({ name, ...place }) => http.call("DELETE", at(SETS, name), place),
      confirm: ({ name, ...place }, body = {}) => http.call("POST", at(OWN_SETS, name, "/confirm"), place, body),
    },
    notifications: {
      test: (ref, { trigger, send }) =>
        send
          ? on("POST", OWN, ref, "/notifications", {}, { ...ref, trigger })
          : on("GET", OWN, ref, "/notifications", { trigger }),
    },
    doctor: (query, signal) => http.stream("/api/tercet/v1/stream/doctor", { ...query }, signal),
    projects: {
      list: () => http.call("GET", PROJECTS),
      get: (name) => http.call("GET", at(PROJECTS, name)),
      create: (project, options) => http.call("POST", PROJECTS, {}, { project, ...options }),
      update: (name, project) => http.call("PUT", at(PROJECTS, name), {}, { project }),
      delete: (name) => http.call("DELETE", at(PROJECTS, name)),
    },
  };
}
