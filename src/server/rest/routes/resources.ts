import * as z from "zod";
import { RequestRefused, type ResourceQuery } from "../../../api/index.ts";
import { flag, integer, text, texts } from "../parameters.ts";
import { type Route, route, streamRoute } from "../route.ts";
import { ONE } from "./applications.ts";

const OBJECT = { group: text, version: text, kind: text, namespace: text, resourceName: text };
const RESOURCE = { ...OBJECT, name: text };
const LOGS = {
  ...RESOURCE,
  podName: text,
  container: text,
  follow: flag,
  previous: flag,
  tailLines: integer,
  sinceSeconds: integer,
  sinceTime: z.iso.datetime({ offset: true, error: "a time such as 2030-01-31T12:00:00Z" }).optional(),
  "sinceTime.seconds": integer,
  untilTime: text,
  filter: text,
  matchCase: flag,
};

const actionBody = z.object({
  ...OBJECT,
  action: z.string(),
  resourceActionParameters: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
});

const diffBody = z.object({
  targetManifests: z.array(z.string()).optional(),
  liveResources: z.array(z.object({ group: text, kind: text, namespace: text, name: text })).default([]),
});

/** Some clients give the object's name as `name`. */
const named = <Query extends ResourceQuery & { name?: string }>(query: Query): Query => ({
  ...query,
  resourceName: query.resourceName ?? query.name,
});

const PATCH_TYPES = new Map<string, "json" | "merge" | "strategic">([
  ["application/json-patch+json", "json"],
  ["application/merge-patch+json", "merge"],
  ["application/strategic-merge-patch+json", "strategic"],
]);

function patchTypeOf(given = "application/merge-patch+json"): "json" | "merge" | "strategic" {
  const type = PATCH_TYPES.get(given);
  if (type) return type;
  throw new RequestRefused("invalid", `patchType must be one of ${[...PATCH_TYPES.keys()].join(", ")}.`);
}

/** A time to start from, as the seconds since then. gRPC gives it as text, and REST in seconds from 1970. */
function secondsBack(query: z.infer<z.ZodObject<typeof LOGS>>): number | undefined {
  const since = query.sinceTime ? Date.parse(query.sinceTime) / 1000 : query["sinceTime.seconds"];
  return query.sinceSeconds || (since && since > 0 ? Math.max(1, Math.ceil(Date.now() / 1000 - since)) : undefined);
}

const logRoute = (path: string): Route =>
  streamRoute(`GET ${path}`, { query: LOGS }, ({ resources, ref, query, params, signal }) =>
    resources.logs(
      ref,
      { ...named(query), podName: params.podName ?? query.podName, sinceSeconds: secondsBack(query) },
      signal,
    ),
  );

/** The routes that reach an application's objects. */
export const OBJECT_ROUTES = [
  route(`GET ${ONE}/resource-tree`, {}, ({ resources, ref }) => resources.tree(ref)),
  streamRoute("GET /api/v1/stream/applications/:name/resource-tree", {}, ({ resources, ref, signal }) =>
    resources.watchTree(ref, signal),
  ),
  // Over gRPC the whole request arrives as a body too, and only that can name the objects that are to go.
  route(
    `GET ${ONE}/server-side-diff`,
    { query: { targetManifests: texts }, body: diffBody },
    ({ applications, ref, query, body }) => applications.serverSideDiff(ref, { ...query, ...body }),
  ),
  route(`GET ${ONE}/managed-resources`, { query: RESOURCE }, ({ applications, ref, query }) =>
    applications.managedResources(ref, named(query)),
  ),
  route(
    `GET ${ONE}/events`,
    { query: { resourceName: text, resourceNamespace: text, resourceUID: text } },
    ({ resources, ref, query }) => resources.events(ref, query),
  ),
  logRoute(`${ONE}/logs`),
  logRoute(`${ONE}/pods/:podName/logs`),
  route(`GET ${ONE}/resource`, { query: RESOURCE }, ({ resources, ref, query }) => resources.get(ref, named(query))),
  route(
    `POST ${ONE}/resource`,
    { query: { ...RESOURCE, patchType: text }, body: z.string() },
    ({ resources, ref, query, body }) => resources.patch(ref, named(query), body, patchTypeOf(query.patchType)),
  ),
  route(`DELETE ${ONE}/resource`, { query: { ...RESOURCE, force: flag, orphan: flag } }, ({ resources, ref, query }) =>
    resources.delete(ref, named(query), query),
  ),
  route(`GET ${ONE}/resource/links`, { query: RESOURCE }, ({ links, ref, query }) =>
    links.ofResource(ref, named(query)),
  ),
  route(`GET ${ONE}/resource/actions`, { query: RESOURCE }, ({ resources, ref, query }) =>
    resources.actions(ref, named(query)),
  ),
  route(`POST ${ONE}/resource/actions`, { query: RESOURCE, body: z.string() }, ({ resources, ref, query, body }) =>
    resources.runAction(ref, named(query), body),
  ),
  route(`POST ${ONE}/resource/actions/v2`, { body: actionBody }, ({ resources, ref, body }) => {
    const { action, resourceActionParameters, ...resource } = body;
    const parameters = Object.fromEntries(resourceActionParameters.map(({ name, value }) => [name, value]));
    return resources.runAction(ref, resource, action, parameters);
  }),
];
