import { clusterInputSchema, projectRequestSchema } from "../../../api/index.ts";
import { pluginList, versionInfo } from "../../../service/index.ts";
import { flag, text, texts } from "../parameters.ts";
import { route } from "../route.ts";
import { GPG_KEY_ROUTES } from "./gpg-keys.ts";
import { REPOSITORY_ROUTES } from "./repositories.ts";

const [PROJECTS, CLUSTERS] = ["/api/v1/projects", "/api/v1/clusters"];
const UPSERT = { upsert: flag };

/** What an installation is set up with. */
export const SETTINGS_ROUTES = [
  route(`GET ${PROJECTS}`, {}, ({ projects }) => projects.list()),
  route(`POST ${PROJECTS}`, { body: projectRequestSchema }, ({ projects, body }) =>
    projects.create(body.project, { upsert: body.upsert }),
  ),
  route(`GET ${PROJECTS}/:name`, {}, ({ projects, params: { name = "" } }) => projects.get(name)),
  route(`GET ${PROJECTS}/:name/detailed`, {}, ({ projects, params: { name = "" } }) => projects.detailed(name)),
  route(`GET ${PROJECTS}/:name/events`, {}, ({ projects, params: { name = "" } }) => projects.events(name)),
  route(`GET ${PROJECTS}/:name/syncwindows`, {}, ({ projects, params: { name = "" } }) => projects.syncWindows(name)),
  route(`GET ${PROJECTS}/:name/globalprojects`, {}, ({ projects, params: { name = "" } }) =>
    projects.globalProjects(name),
  ),
  route(`GET ${PROJECTS}/:name/links`, {}, ({ links, params: { name = "" } }) => links.ofProject(name)),
  route(`PUT ${PROJECTS}/:name`, { body: projectRequestSchema }, ({ projects, params: { name = "" }, body }) =>
    projects.update(name, body.project),
  ),
  route(`DELETE ${PROJECTS}/:name`, {}, ({ projects, params: { name = "" } }) => projects.delete(name)),

  route(`GET ${CLUSTERS}`, { query: { server: text, name: text } }, ({ clusters, query }) => clusters.list(query)),
  route(`POST ${CLUSTERS}`, { query: UPSERT, body: clusterInputSchema }, ({ clusters, body, query }) =>
    clusters.create(body, query),
  ),
  route(`GET ${CLUSTERS}/:id`, {}, ({ clusters, params: { id = "" } }) => clusters.get(id)),
  route(
    `PUT ${CLUSTERS}/:id`,
    { query: { updatedFields: texts }, body: clusterInputSchema },
    ({ clusters, params: { id = "" }, body, query }) => clusters.update(id, body, query.updatedFields),
  ),
  route(`DELETE ${CLUSTERS}/:id`, {}, ({ clusters, params: { id = "" } }) => clusters.delete(id)),
  route(`POST ${CLUSTERS}/:id/invalidate-cache`, {}, ({ clusters, params: { id = "" } }) =>
    clusters.invalidateCache(id),
  ),
  route(`POST ${CLUSTERS}/:id/rotate-auth`, {}, ({ clusters, params: { id = "" } }) => clusters.rotateAuth(id)),

  ...REPOSITORY_ROUTES,

  ...GPG_KEY_ROUTES,

  route("GET /api/v1/settings/plugins", {}, ({ backend }) => pluginList(backend)),
  route("GET /api/version", { public: true }, ({ backend, caller }) =>
    versionInfo(backend, { loggedIn: caller.name !== "" }),
  ),
];
