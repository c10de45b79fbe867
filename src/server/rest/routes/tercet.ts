import { type ApplicationQuery, type DoctorQuery, RequestRefused, type SyncRequest } from "../../../api/index.ts";
import { stringAt } from "../../../model/index.ts";
import { ApplicationsApi, type Backend, ClustersApi, validation } from "../../../service/index.ts";
import { examine, reportOf } from "../../../explain/index.ts";
import { withWords } from "../../../views/index.ts";
import type { Route, RouteRequest } from "../route.ts";
import { HEALTH_STATES, openApiDocument, SYNC_STATES } from "./openapi.ts";
import { applicationIn, choices, flag, integer, revisionChoice, text, texts } from "./parameters.ts";

const queryIn = (request: RouteRequest): ApplicationQuery => ({
  search: text(request, "search"),
  project: texts(request, "project"),
  cluster: texts(request, "cluster"),
  sync: choices(request, "sync", SYNC_STATES),
  health: choices(request, "health", HEALTH_STATES),
  sort: choices(request, "sort", ["problems", "name"] as const)[0],
  offset: integer(request, "offset"),
  limit: integer(request, "limit"),
});

function selected(given: string): NonNullable<SyncRequest["resources"]>[number] {
  const [, group, kind, namespace, name] = /^([^:]*):([^:]+):(?:([^/]*)\/)?(.+)$/.exec(given) ?? [];
  if (kind && name) return { group, kind, namespace, name };
  throw new RequestRefused("invalid", "Write each of resources as GROUP:KIND:NAME, or GROUP:KIND:NAMESPACE/NAME.");
}

const previewIn = (request: RouteRequest): SyncRequest => ({
  ...revisionChoice(request),
  prune: flag(request, "prune"),
  resources: texts(request, "resources").map(selected),
});

const examinedIn = (request: RouteRequest): DoctorQuery => ({
  names: texts(request, "names"),
  selector: text(request, "selector"),
  projects: texts(request, "projects"),
  dryRun: text(request, "dryRun") === undefined || flag(request, "dryRun"),
});

const ROOT = "/api/tercet/v1";
const ONE = `${ROOT}/applications/:name`;

export function tercetRoutes(backend: Backend): Route[] {
  const api = ({ caller }: RouteRequest): ApplicationsApi => new ApplicationsApi(backend, caller);
  const doctor = (request: RouteRequest): ReturnType<typeof examine> =>
    examine(backend, request.caller, examinedIn(request), request.signal);
  return [
    { method: "GET", path: `${ROOT}/openapi.json`, public: true, reply: () => openApiDocument(ROOT) },
    { method: "GET", path: `${ROOT}/applications`, reply: (request) => api(request).page(queryIn(request)) },
    {
      method: "GET",
      path: `${ROOT}/stream/applications`,
      stream: (request) => api(request).watchSummaries({ initial: flag(request, "initial") }, request.signal),
    },
    {
      method: "GET",
      path: `${ONE}/diff`,
      async reply(request) {
        const report = await api(request).diff(applicationIn(request), {
          ...revisionChoice(request),
          explain: flag(request, "explain"),
          latest: flag(request, "latest"),
        });
        return flag(request, "words") ? withWords(report, Date.now()) : report;
      },
    },
    {
      method: "GET",
      path: `${ONE}/plan`,
      reply: (request) =>
        flag(request, "preview")
          ? api(request).preview(applicationIn(request), previewIn(request))
          : api(request).plan(applicationIn(request)),
    },
    {
      method: "GET",
      path: `${ONE}/deletion`,
      reply: (request) => api(request).deletion(applicationIn(request), { cascade: flag(request, "cascade") }),
    },
    { method: "GET", path: `${ONE}/why`, reply: (request) => api(request).why(applicationIn(request)) },
    { method: "GET", path: `${ONE}/permissions`, reply: (request) => api(request).permissions(applicationIn(request)) },
    { method: "POST", path: `${ONE}/confirm`, reply: (request) => api(request).confirm(applicationIn(request)) },
    { method: "GET", path: `${ROOT}/doctor`, reply: async (request) => reportOf(await doctor(request)) },
    { method: "GET", path: `${ROOT}/stream/doctor`, stream: doctor },
    {
      method: "POST",
      path: `${ROOT}/validate`,
      safe: true,
      reply: ({ body }) => validation(stringAt(body, "yaml") ?? body ?? {}),
    },
    {
      method: "GET",
      path: `${ROOT}/clusters/:id/audit`,
      reply: ({ caller, params }) => new ClustersApi(backend, caller).audit(params.id ?? ""),
    },
  ];
}
