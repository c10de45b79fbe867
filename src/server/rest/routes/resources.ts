import * as z from "zod";
import { type LogQuery, RequestRefused, type ResourceQuery } from "../../../api/index.ts";
import { ApplicationsApi, type Backend } from "../../../service/index.ts";
import type { Route, RouteRequest } from "../route.ts";
import { ONE } from "./applications.ts";
import { applicationIn, bodyAs, flag, integer, text } from "./parameters.ts";

const word = z.string().optional();
const actionBody = z.object({
  action: z.string(),
  group: word,
  version: word,
  kind: word,
  namespace: word,
  resourceName: word,
  resourceActionParameters: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
});

const resourceIn = (request: RouteRequest): ResourceQuery => ({
  group: text(request, "group"),
  version: text(request, "version"),
  kind: text(request, "kind"),
  namespace: text(request, "namespace"),
  resourceName: text(request, "resourceName") ?? text(request, "name"),
});

const logsIn = (request: RouteRequest): LogQuery => ({
  ...resourceIn(request),
  podName: request.params.podName ?? text(request, "podName"),
  container: text(request, "container"),
  follow: flag(request, "follow"),
  previous: flag(request, "previous"),
  tailLines: integer(request, "tailLines"),
  sinceSeconds: integer(request, "sinceSeconds"),
  untilTime: text(request, "untilTime"),
  filter: text(request, "filter"),
  matchCase: flag(request, "matchCase"),
});

const PATCH_TYPES = new Map<string, "json" | "merge" | "strategic">([
  ["application/json-patch+json", "json"],
  ["application/merge-patch+json", "merge"],
  ["application/strategic-merge-patch+json", "strategic"],
]);

function patchTypeIn(request: RouteRequest): "json" | "merge" | "strategic" {
  const type = PATCH_TYPES.get(text(request, "patchType") ?? "application/merge-patch+json");
  if (type) return type;
  throw new RequestRefused("invalid", `patchType must be one of ${[...PATCH_TYPES.keys()].join(", ")}.`);
}

/** The routes that reach an application's objects. */
export function resourceRoutes(backend: Backend): Route[] {
  const api = ({ caller }: RouteRequest): ApplicationsApi => new ApplicationsApi(backend, caller);
  const logs = (path: string): Route => ({
    method: "GET",
    path,
    stream: (request) => api(request).logs(applicationIn(request), logsIn(request), request.signal),
  });
  return [
    {
      method: "GET",
      path: `${ONE}/resource-tree`,
      reply: (request) => api(request).resourceTree(applicationIn(request)),
    },
    {
      method: "GET",
      path: `${ONE}/managed-resources`,
      reply: (request) => api(request).managedResources(applicationIn(request), resourceIn(request)),
    },
    {
      method: "GET",
      path: `${ONE}/events`,
      reply: (request) =>
        api(request).events(applicationIn(request), {
          resourceName: text(request, "resourceName"),
          resourceNamespace: text(request, "resourceNamespace"),
          resourceUID: text(request, "resourceUID"),
        }),
    },
    logs(`${ONE}/logs`),
    logs(`${ONE}/pods/:podName/logs`),
    {
      method: "GET",
      path: `${ONE}/resource`,
      reply: (request) => api(request).resource(applicationIn(request), resourceIn(request)),
    },
    {
      method: "POST",
      path: `${ONE}/resource`,
      reply: (request) =>
        api(request).patchResource(
          applicationIn(request),
          resourceIn(request),
          bodyAs(request, z.string()),
          patchTypeIn(request),
        ),
    },
    {
      method: "DELETE",
      path: `${ONE}/resource`,
      reply: (request) =>
        api(request).deleteResource(applicationIn(request), resourceIn(request), {
          force: flag(request, "force"),
          orphan: flag(request, "orphan"),
        }),
    },
    {
      method: "GET",
      path: `${ONE}/resource/actions`,
      reply: (request) => api(request).actions(applicationIn(request), resourceIn(request)),
    },
    {
      method: "POST",
      path: `${ONE}/resource/actions`,
      reply: (request) =>
        api(request).runAction(applicationIn(request), resourceIn(request), bodyAs(request, z.string())),
    },
    {
      method: "POST",
      path: `${ONE}/resource/actions/v2`,
      reply(request) {
        const { action, resourceActionParameters, ...resource } = bodyAs(request, actionBody);
        const parameters = Object.fromEntries(resourceActionParameters.map(({ name, value }) => [name, value]));
        return api(request).runAction(applicationIn(request), resource, action, parameters);
      },
    },
  ];
}
