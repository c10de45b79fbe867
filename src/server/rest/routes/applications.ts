import * as z from "zod";
import { type ApplicationFilter, rollbackRequestSchema, syncRequestSchema } from "../../../api/index.ts";
import { stringAt } from "../../../model/index.ts";
import { applicationIn, flag, integer, objectIn, REVISIONS, text, texts } from "../parameters.ts";
import { route, streamRoute } from "../route.ts";

const rollbackBody = rollbackRequestSchema.extend({ id: z.int().default(0) });
const patchBody = z.object({ patch: z.string(), patchType: z.enum(["", "json", "merge"]).optional() });

const uploadBody = z.object({
  query: z.object({ name: z.string(), appNamespace: text, project: text, checksum: text }),
  chunk: z.object({ chunk: z.string() }),
});

const FILTER = { name: text, appNamespace: text, projects: texts, project: texts, repo: text, selector: text };

const filterOf = <Query extends z.infer<z.ZodObject<typeof FILTER>>>(query: Query): Query & ApplicationFilter => ({
  ...query,
  projects: [...query.projects, ...query.project],
});

const ALL = "/api/v1/applications";
export const ONE = `${ALL}/:name`;

export const APPLICATION_ROUTES = [
  route(`GET ${ALL}`, { query: FILTER }, ({ applications, query }) => applications.list(filterOf(query))),
  streamRoute(
    "GET /api/v1/stream/applications",
    { query: { ...FILTER, resourceVersion: text } },
    ({ applications, query, signal }) => applications.watch(filterOf(query), signal),
  ),
  route(`POST ${ALL}`, { query: { upsert: flag, validate: flag } }, ({ applications, json, query }) =>
    applications.create(objectIn(json), query),
  ),
  route(
    `POST ${ALL}/manifestsWithFiles`,
    { safe: true, body: uploadBody },
    ({ applications, body: { query, chunk } }) =>
      applications.manifestsWithFiles(query, Buffer.from(chunk.chunk, "base64"), query.checksum),
  ),
  route(`GET ${ONE}`, { query: { refresh: text } }, ({ applications, ref, query: { refresh }, signal }) =>
    applications.get(ref, { refresh: refresh === undefined || refresh === "hard" ? refresh : "normal", signal }),
  ),
  route(`PUT ${ONE}`, { query: { validate: flag } }, ({ applications, ref, json, query }) => {
    const appNamespace = ref.appNamespace ?? stringAt(json, "metadata", "namespace");
    return applications.update({ ...ref, appNamespace }, objectIn(json), query);
  }),
  // The body's `project` is the new one, and does not say where the application is now.
  route(`PUT ${ONE}/spec`, { query: { validate: flag } }, ({ applications, params, search, json, query }) =>
    applications.updateSpec(applicationIn(params, search), objectIn(json), query),
  ),
  route(`PATCH ${ONE}`, { body: patchBody }, ({ applications, ref, body }) =>
    applications.patch(ref, body.patch, body.patchType || "json"),
  ),
  route(
    `DELETE ${ONE}`,
    { query: { cascade: flag, propagationPolicy: text, digest: text } },
    ({ applications, ref, query }) => applications.delete(ref, query),
  ),
  route(`POST ${ONE}/sync`, { body: syncRequestSchema }, ({ applications, ref, body }) => applications.sync(ref, body)),
  route(`POST ${ONE}/rollback`, { body: rollbackBody }, ({ applications, ref, body }) =>
    applications.rollback(ref, body),
  ),
  // Here alone, Argo CD calls the Application's namespace `namespace`.
  route(`GET ${ONE}/links`, { query: { namespace: text } }, ({ links, ref, query }) =>
    links.ofApplication({ ...ref, appNamespace: ref.appNamespace ?? query.namespace }),
  ),
  route(`GET ${ONE}/syncwindows`, {}, ({ applications, ref }) => applications.syncWindows(ref)),
  route(`DELETE ${ONE}/operation`, {}, ({ applications, ref }) => applications.terminate(ref)),
  route(`GET ${ONE}/manifests`, { query: { ...REVISIONS, noCache: flag } }, ({ applications, ref, query }) =>
    applications.manifests(ref, query),
  ),
  ...(["metadata", "chartdetails", "ocimetadata"] as const).map((topic) =>
    route(
      `GET ${ONE}/revisions/:revision/${topic}`,
      { query: { sourceIndex: integer, versionId: integer } },
      ({ applications, ref, query, params: { revision = "" } }) =>
        applications.revision(ref, { ...query, revision }, topic),
    ),
  ),
];
