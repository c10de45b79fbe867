import * as z from "zod";
import type { ApplicationFilter } from "../../../api/index.ts";
import { stringAt } from "../../../model/index.ts";
import { ApplicationsApi, type Backend } from "../../../service/index.ts";
import type { Route, RouteRequest } from "../route.ts";
import { applicationIn, bodyAs, flag, integer, objectBody, revisionChoice, text, texts } from "./parameters.ts";

const [word, words, yes] = [z.string().optional(), z.array(z.string()), z.boolean().optional()];
const strategy = z.object({ force: yes }).optional();

const syncBody = z.object({
  revision: word,
  revisions: words.optional(),
  sourcePositions: z.array(z.int()).optional(),
  prune: yes,
  dryRun: yes,
  strategy: z.object({ apply: strategy, hook: strategy }).optional(),
  resources: z.array(z.object({ group: word, kind: z.string(), name: z.string(), namespace: word })).optional(),
  // argocd-mcp sends the bare list.
  syncOptions: z.union([words.transform((items) => ({ items })), z.object({ items: words.optional() })]).optional(),
  retryStrategy: z
    .object({
      limit: z.int().optional(),
      refresh: yes,
      backoff: z.object({ duration: word, factor: z.int().optional(), maxDuration: word }).optional(),
    })
    .optional(),
  infos: z.array(z.object({ name: z.string(), value: z.string() })).optional(),
  manifests: words.optional(),
});
const rollbackBody = z.object({ id: z.int().default(0), prune: yes, dryRun: yes });
const patchBody = z.object({ patch: z.string(), patchType: z.enum(["", "json", "merge"]).optional() });

const filterIn = (request: RouteRequest): ApplicationFilter => ({
  name: text(request, "name"),
  appNamespace: text(request, "appNamespace"),
  projects: [...texts(request, "projects"), ...texts(request, "project")],
  repo: text(request, "repo"),
  selector: text(request, "selector"),
});

function refreshIn(request: RouteRequest): "normal" | "hard" | undefined {
  const given = text(request, "refresh");
  return given === undefined || given === "hard" ? given : "normal";
}

export const ONE = "/api/v1/applications/:name";

export function applicationRoutes(backend: Backend): Route[] {
  const api = ({ caller }: RouteRequest): ApplicationsApi => new ApplicationsApi(backend, caller);
  const validate = (request: RouteRequest): { validate?: boolean } => ({ validate: flag(request, "validate") });
  const revision = (last: string, handler: "revisionMetadata" | "chartDetails" | "artifactDetails"): Route => ({
    method: "GET",
    path: `${ONE}/revisions/:revision/${last}`,
    reply: (request) =>
      api(request)[handler](applicationIn(request), {
        revision: request.params.revision ?? "",
        sourceIndex: integer(request, "sourceIndex"),
        versionId: integer(request, "versionId"),
      }),
  });
  return [
    { method: "GET", path: "/api/v1/applications", reply: (request) => api(request).list(filterIn(request)) },
    {
      method: "GET",
      path: "/api/v1/stream/applications",
      stream: (request) =>
        api(request).watch({ ...filterIn(request), resourceVersion: text(request, "resourceVersion") }, request.signal),
    },
    {
      method: "POST",
      path: "/api/v1/applications",
      reply: (request) =>
        api(request).create(objectBody(request), { upsert: flag(request, "upsert"), ...validate(request) }),
    },
    {
      method: "GET",
      path: ONE,
      reply: (request) =>
        api(request).get(applicationIn(request), { refresh: refreshIn(request), signal: request.signal }),
    },
    {
      method: "PUT",
      path: ONE,
      reply(request) {
        const ref = applicationIn(request);
        const appNamespace = ref.appNamespace ?? stringAt(request.body, "metadata", "namespace");
        return api(request).update({ ...ref, appNamespace }, objectBody(request), validate(request));
      },
    },
    {
      method: "PUT",
      path: `${ONE}/spec`,
      // The body's `project` is the new one, and does not say where the application is now.
      reply: (request) =>
        api(request).updateSpec(applicationIn({ ...request, body: undefined }), objectBody(request), validate(request)),
    },
    {
      method: "PATCH",
      path: ONE,
      reply(request) {
        const { patch, patchType } = bodyAs(request, patchBody);
        return api(request).patch(applicationIn(request), patch, patchType || "json");
      },
    },
    {
      method: "DELETE",
      path: ONE,
      reply: (request) =>
        api(request).delete(applicationIn(request), {
          cascade: flag(request, "cascade"),
          propagationPolicy: text(request, "propagationPolicy"),
        }),
    },
    {
      method: "POST",
      path: `${ONE}/sync`,
      reply: (request) => api(request).sync(applicationIn(request), bodyAs(request, syncBody)),
    },
    {
      method: "POST",
      path: `${ONE}/rollback`,
      reply: (request) => api(request).rollback(applicationIn(request), bodyAs(request, rollbackBody)),
    },
    { method: "DELETE", path: `${ONE}/operation`, reply: (request) => api(request).terminate(applicationIn(request)) },
    {
      method: "GET",
      path: `${ONE}/manifests`,
      reply: (request) =>
        api(request).manifests(applicationIn(request), {
          ...revisionChoice(request),
          noCache: flag(request, "noCache"),
        }),
    },
    revision("metadata", "revisionMetadata"),
    revision("chartdetails", "chartDetails"),
    revision("ocimetadata", "artifactDetails"),
  ];
}
