import { z } from "zod";
import type { ApplicationFilter } from "../../../api/index.ts";
import { stringAt } from "../../../model/index.ts";
import { applicationIn, flag, integer, objectIn, REVISIONS, text, texts } from "../parameters.ts";
import { type Route, route, streamRoute } from "../route.ts";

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

const FILTER = { name: text, appNamespace: text, projects: texts, project: texts, repo: text, selector: text };

const filterOf = <Query extends z.infer<z.ZodObject<typeof FILTER>>>(query: Query): Query & ApplicationFilter => ({
  ...query,
  projects: [...query.projects, ...query.project],
});

const ALL = "/api/v1/applications";
export const ONE = `${ALL}/:name`;

const revisionRoute = (last: string, service: "revisionMetadata" | "chartDetails" | "artifactDetails"): Route =>
  route(
    `GET ${ONE}/revisions/:revision/${last}`,
    { query: { sourceIndex: integer, versionId: integer } },
    ({ applications, ref, query, params }) => applications[service](ref, { ...query, revision: params.revision ?? "" }),
  );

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
  route(`DELETE ${ONE}`, { query: { cascade: flag, propagationPolicy: text } }, ({ applications, ref, query }) =>
    applications.delete(ref, query),
  ),
  route(`POST ${ONE}/sync`, { body: syncBody }, ({ applications, ref, body }) => applications.sync(ref, body)),
  route(`POST ${ONE}/rollback`, { body: rollbackBody }, ({ applications, ref, body }) =>
    applications.rollback(ref, body),
  ),
  route(`DELETE ${ONE}/operation`, {}, ({ applications, ref }) => applications.terminate(ref)),
  route(`GET ${ONE}/manifests`, { query: { ...REVISIONS, noCache: flag } }, ({ applications, ref, query }) =>
    applications.manifests(ref, query),
  ),
  revisionRoute("metadata", "revisionMetadata"),
  revisionRoute("chartdetails", "chartDetails"),
  revisionRoute("ocimetadata", "artifactDetails"),
];
