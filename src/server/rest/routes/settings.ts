import * as z from "zod";
import { isObject, type JsonObject } from "../../../model/index.ts";
import { packageVersion } from "../../../platform/index.ts";
import { type Backend, ClustersApi, ProjectsApi, publicSettings, RepositoriesApi } from "../../../service/index.ts";
import type { Route, RouteRequest } from "../route.ts";
import { bodyAs, flag, objectBody, text, texts } from "./parameters.ts";

const anyObject = z.custom<JsonObject>(isObject, "expected an object");
const projectBody = z.object({ project: anyObject, upsert: z.boolean().optional() });
const clusterBody = z.object({
  server: z.string().default(""),
  name: z.string().optional(),
  project: z.string().optional(),
  namespaces: z.array(z.string()).optional(),
  clusterResources: z.boolean().optional(),
  labels: z.record(z.string(), z.string()).optional(),
  config: anyObject.optional(),
});

const idIn = ({ params }: RouteRequest): string => params.id ?? params.name ?? "";
const upsertIn = (request: RouteRequest): { upsert?: boolean } => ({ upsert: flag(request, "upsert") });

function projectRoutes(backend: Backend): Route[] {
  const api = ({ caller }: RouteRequest): ProjectsApi => new ProjectsApi(backend, caller);
  const path = "/api/v1/projects/:name";
  return [
    { method: "GET", path: "/api/v1/projects", reply: (request) => api(request).list() },
    {
      method: "POST",
      path: "/api/v1/projects",
      reply(request) {
        const { project, upsert } = bodyAs(request, projectBody);
        return api(request).create(project, { upsert });
      },
    },
    { method: "GET", path, reply: (request) => api(request).get(idIn(request)) },
    { method: "GET", path: `${path}/detailed`, reply: (request) => api(request).detailed(idIn(request)) },
    {
      method: "PUT",
      path,
      reply: (request) => api(request).update(idIn(request), bodyAs(request, projectBody).project),
    },
    { method: "DELETE", path, reply: (request) => api(request).delete(idIn(request)) },
  ];
}

function clusterRoutes(backend: Backend): Route[] {
  const api = ({ caller }: RouteRequest): ClustersApi => new ClustersApi(backend, caller);
  const path = "/api/v1/clusters/:id";
  return [
    {
      method: "GET",
      path: "/api/v1/clusters",
      reply: (request) => api(request).list({ server: text(request, "server"), name: text(request, "name") }),
    },
    {
      method: "POST",
      path: "/api/v1/clusters",
      reply: (request) => api(request).create(bodyAs(request, clusterBody), upsertIn(request)),
    },
    { method: "GET", path, reply: (request) => api(request).get(idIn(request)) },
    {
      method: "PUT",
      path,
      reply: (request) =>
        api(request).update(idIn(request), bodyAs(request, clusterBody), texts(request, "updatedFields")),
    },
    { method: "DELETE", path, reply: (request) => api(request).delete(idIn(request)) },
  ];
}

function repositoryRoutes(backend: Backend): Route[] {
  const api = ({ caller }: RouteRequest): RepositoriesApi => new RepositoriesApi(backend, caller);
  const keyIn = (request: RouteRequest): { url: string; project?: string } => ({
    url: idIn(request),
    project: text(request, "appProject"),
  });
  const [repositories, templates] = ["/api/v1/repositories", "/api/v1/repocreds"];
  return [
    {
      method: "GET",
      path: repositories,
      reply: (request) => api(request).list({ forceRefresh: flag(request, "forceRefresh") }),
    },
    {
      method: "POST",
      path: repositories,
      reply: (request) => api(request).create(objectBody(request), upsertIn(request)),
    },
    { method: "GET", path: `${repositories}/:id`, reply: (request) => api(request).get(keyIn(request)) },
    { method: "DELETE", path: `${repositories}/:id`, reply: (request) => api(request).delete(keyIn(request)) },
    { method: "GET", path: templates, reply: (request) => api(request).listTemplates() },
    {
      method: "POST",
      path: templates,
      reply: (request) => api(request).createTemplate(objectBody(request), upsertIn(request)),
    },
    {
      method: "DELETE",
      path: `${templates}/:id`,
      reply: (request) => api(request).delete({ url: idIn(request), template: true }),
    },
  ];
}

/** What an installation is set up with. */
export const settingsRoutes = (backend: Backend): Route[] => [
  ...projectRoutes(backend),
  ...clusterRoutes(backend),
  ...repositoryRoutes(backend),
  {
    method: "GET",
    path: "/api/v1/settings",
    public: true,
    reply: async ({ caller }) => publicSettings(await backend.home(), { loggedIn: caller.name !== "" }),
  },
  { method: "GET", path: "/api/version", public: true, reply: () => ({ Version: `v${packageVersion()}+tercet` }) },
];
