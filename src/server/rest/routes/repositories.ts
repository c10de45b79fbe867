import * as z from "zod";
import { certificateSchema, loginRequestSchema, RequestRefused } from "../../../api/index.ts";
import { flag, objectIn, queryAs, text } from "../parameters.ts";
import { type Route, route } from "../route.ts";

const [ALL, TEMPLATES, CERTIFICATES] = ["/api/v1/repositories", "/api/v1/repocreds", "/api/v1/certificates"];
const [UPSERT, IN_PROJECT] = [{ upsert: flag }, { appProject: text }];
const PURPOSE = { ...IN_PROJECT, appName: text };
const HOSTS = { hostNamePattern: text, certType: text, certSubType: text };
const SWITCHES = {
  insecure: flag,
  enableOci: flag,
  forceHttpBasicAuth: flag,
  insecureOciForceHttp: flag,
  useAzureWorkloadIdentity: flag,
};

/** Argo CD's hydrator pushes with credentials of its own. Tercet has no hydrator, so it stores none. */
function withoutHydrator(address: Parameters<typeof route>[0]): Route {
  return route(address, {}, () => {
    throw new RequestRefused(
      "unsupported",
      "hydrator is disabled: Tercet has none, and so stores no write credentials.",
    );
  });
}

const [WRITE, WRITE_TEMPLATES] = ["/api/v1/write-repositories", "/api/v1/write-repocreds"];

/** Repositories, their credentials, and the keys and certificates of their hosts. */
export const REPOSITORY_ROUTES = [
  route(`GET ${ALL}`, { query: { forceRefresh: flag } }, ({ repositories, query }) => repositories.list(query)),
  route(`POST ${ALL}`, { query: UPSERT }, ({ repositories, json, query }) =>
    repositories.create(objectIn(json), query),
  ),
  route(`GET ${ALL}/:id`, { query: IN_PROJECT }, ({ repositories, params: { id = "" }, query }) =>
    repositories.get({ url: id, project: query.appProject }),
  ),
  route(`PUT ${ALL}/:id`, {}, ({ repositories, params: { id = "" }, json }) => repositories.update(id, objectIn(json))),
  route(
    "PUT /api/tercet/v1/repositories/:id/credentials",
    { summary: "Replace a repository's credentials, and keep its other settings", body: loginRequestSchema },
    ({ repositories, params: { id = "" }, body }) => repositories.changeLogin(id, body),
  ),
  route(`DELETE ${ALL}/:id`, { query: IN_PROJECT }, ({ repositories, params: { id = "" }, query }) =>
    repositories.delete({ url: id, project: query.appProject }),
  ),
  route(`POST ${ALL}/:id/validate`, {}, ({ repositories, params: { id = "" }, search }) =>
    repositories.validate({ ...Object.fromEntries(search), ...queryAs(search, SWITCHES), repo: id }),
  ),

  route(`GET ${ALL}/:id/refs`, { query: IN_PROJECT }, ({ contents, params: { id = "" }, query }) =>
    contents.refs(id, query.appProject),
  ),
  route(`GET ${ALL}/:id/oci-tags`, { query: IN_PROJECT }, ({ contents, params: { id = "" }, query }) =>
    contents.ociTags(id, query.appProject),
  ),
  route(`GET ${ALL}/:id/helmcharts`, { query: IN_PROJECT }, ({ contents, params: { id = "" }, query }) =>
    contents.charts(id, query.appProject),
  ),
  route(
    `GET ${ALL}/:id/apps`,
    { query: { ...PURPOSE, revision: text, directories: flag } },
    ({ contents, params: { id = "" }, query }) => contents.apps(id, query.revision ?? "", query),
  ),
  route(
    `POST ${ALL}/:id/appdetails`,
    { safe: true, body: z.object({ ...PURPOSE, source: z.looseObject({}).default({}) }) },
    ({ contents, params: { id = "" }, body }) => contents.details(id, body.source, body),
  ),

  route(`GET ${TEMPLATES}`, {}, ({ repositories }) => repositories.listTemplates()),
  route(`POST ${TEMPLATES}`, { query: UPSERT }, ({ repositories, json, query }) =>
    repositories.createTemplate(objectIn(json), query),
  ),
  route(`PUT ${TEMPLATES}/:id`, {}, ({ repositories, params: { id = "" }, json }) =>
    repositories.updateTemplate(id, objectIn(json)),
  ),
  route(`DELETE ${TEMPLATES}/:id`, {}, ({ repositories, params: { id = "" } }) =>
    repositories.delete({ url: id, template: true }),
  ),

  route(`GET ${CERTIFICATES}`, { query: HOSTS }, ({ certificates, query }) => certificates.list(query)),
  route(
    `POST ${CERTIFICATES}`,
    { query: UPSERT, body: z.object({ items: z.array(certificateSchema).default([]) }) },
    ({ certificates, body, query }) => certificates.create(body.items, query),
  ),
  route(`DELETE ${CERTIFICATES}`, { query: HOSTS }, ({ certificates, query }) => certificates.delete(query)),

  route(`GET ${WRITE_TEMPLATES}`, {}, () => ({ metadata: {}, items: [] })),
  ...(
    [
      `GET ${WRITE}`,
      `POST ${WRITE}`,
      `GET ${WRITE}/:id`,
      `PUT ${WRITE}/:id`,
      `DELETE ${WRITE}/:id`,
      `POST ${WRITE}/:id/validate`,
      `POST ${WRITE_TEMPLATES}`,
      `PUT ${WRITE_TEMPLATES}/:id`,
      `DELETE ${WRITE_TEMPLATES}/:id`,
    ] as const
  ).map(withoutHydrator),
];
