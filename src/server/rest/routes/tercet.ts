import * as z from "zod";
import {
  applicationPageSchema,
  applicationRowsSchema,
  applicationSchema,
  applicationSummarySchema,
  clusterAuditSchema,
  confirmationSchema,
  confirmRequestSchema,
  deletionViewSchema,
  diffSchema,
  doctorProgressSchema,
  doctorReportSchema,
  editCheckRequestSchema,
  editCheckSchema,
  freezeRequestSchema,
  HEALTH_STATES,
  pausedSchema,
  permissionsSchema,
  planSchema,
  RequestRefused,
  rollbackRequestSchema,
  summaryChangeSchema,
  SYNC_STATES,
  type SyncRequest,
  validationSchema,
  whySchema,
} from "../../../api/index.ts";
import { stringAt } from "../../../model/index.ts";
import { validation } from "../../../service/index.ts";
import { withWords } from "../../../views/index.ts";
import { choice, flag, integer, REVISIONS, text, texts } from "../parameters.ts";
import { route, streamRoute } from "../route.ts";
import { UNDO_ROUTES } from "./undo.ts";

function selected(given: string): NonNullable<SyncRequest["resources"]>[number] {
  const [, group, kind, namespace, name] = /^([^:]*):([^:]+):(?:([^/]*)\/)?(.+)$/.exec(given) ?? [];
  if (kind && name) return { group, kind, namespace, name };
  throw new RequestRefused("invalid", "Write each of resources as GROUP:KIND:NAME, or GROUP:KIND:NAMESPACE/NAME.");
}

const PAGE = {
  search: text,
  project: texts,
  cluster: texts,
  sync: z.array(choice(SYNC_STATES)),
  health: z.array(choice(HEALTH_STATES)),
  sort: choice(["problems", "name"]).optional(),
  offset: integer,
  limit: integer,
  counts: flag.default(true),
};
const DIFF = { ...REVISIONS, explain: flag, latest: flag, words: flag };
const resources = z.array(z.string().describe("GROUP:KIND:NAME or GROUP:KIND:NAMESPACE/NAME"));
const PLAN = { ...REVISIONS, preview: flag, prune: flag, resources, rollback: integer };
const DOCTOR = { names: texts, projects: texts, selector: text, dryRun: flag.default(true) };

const loadDoctor = () => import("../../../explain/index.ts");

const ROOT = "/api/tercet/v1";
const ONE = `${ROOT}/applications/:name`;

export const TERCET_ROUTES = [
  ...UNDO_ROUTES,
  route(
    `GET ${ROOT}/applications`,
    {
      summary: "Search, filter and page the applications",
      query: PAGE,
      result: z.union([applicationPageSchema, applicationRowsSchema]),
    },
    ({ applications, query }) => (query.counts ? applications.page(query) : applications.rows(query)),
  ),
  streamRoute(
    `GET ${ROOT}/stream/applications`,
    { summary: "Changes to summaries, one JSON object a line", query: { initial: flag }, result: summaryChangeSchema },
    ({ applications, query, signal }) => applications.watchSummaries(query, signal),
  ),
  route(
    `GET ${ONE}/diff`,
    { summary: "Each differing field and its reason", query: DIFF, result: diffSchema },
    async ({ applications, ref, query }) => {
      const report = await applications.diff(ref, query);
      return query.words ? withWords(report, Date.now()) : report;
    },
  ),
  route(
    `GET ${ONE}/plan`,
    {
      summary: "The running or last sync, or with preview what a sync or a rollback would do",
      query: PLAN,
      result: planSchema,
    },
    ({ applications, ref, query }) =>
      query.preview
        ? applications.preview(ref, { ...query, resources: query.resources.map(selected) })
        : applications.plan(ref),
  ),
  route(
    `GET ${ONE}/deletion`,
    {
      summary: "What deleting it would do to each object, and the hooks that would run",
      query: { cascade: flag.default(true) },
      result: deletionViewSchema,
    },
    ({ applications, ref, query }) => applications.deletion(ref, query),
  ),
  route(
    `GET ${ONE}/why`,
    { summary: "Why it is not Synced and Healthy, and the next step", result: whySchema },
    ({ applications, ref }) => applications.why(ref),
  ),
  route(
    `GET ${ONE}/permissions`,
    { summary: "What the caller may do with it", result: permissionsSchema },
    ({ applications, ref }) => applications.permissions(ref),
  ),
  route(
    `GET ${ONE}/summary`,
    { summary: "Its line in the list, with a freeze, a rollback or a pause", result: applicationSummarySchema },
    ({ applications, ref }) => applications.summary(ref),
  ),
  route(
    `GET ${ONE}/confirm`,
    { summary: "The deletions that it waits to have approved", result: confirmationSchema },
    ({ applications, ref }) => applications.confirmation(ref),
  ),
  route(
    `POST ${ONE}/confirm`,
    { summary: "Approve the deletions that it waits for", body: confirmRequestSchema, result: applicationSchema },
    ({ applications, ref, body }) => applications.confirm(ref, body),
  ),
  route(
    `POST ${ONE}/rollback`,
    {
      summary: "Restore an entry of the history, and hold it until Git moves on",
      body: rollbackRequestSchema,
      result: applicationSchema,
    },
    ({ applications, ref, body }) => applications.rollbackAndHold(ref, body),
  ),
  route(
    `POST ${ONE}/freeze`,
    {
      summary: "Keep automation, its parent and its set away from it",
      body: freezeRequestSchema,
      result: applicationSchema,
    },
    ({ applications, ref, body }) => applications.freeze(ref, body),
  ),
  route(`DELETE ${ONE}/freeze`, { summary: "Lift its freeze", result: applicationSchema }, ({ applications, ref }) =>
    applications.unfreeze(ref),
  ),
  route(
    `POST ${ONE}/check-edit`,
    {
      summary: "Whether its parent or its set would undo an edit or a deletion",
      safe: true,
      body: editCheckRequestSchema,
      result: editCheckSchema,
    },
    ({ applications, ref, body }) => applications.checkEdit(ref, body),
  ),
  route(
    `GET ${ROOT}/paused`,
    { summary: "The applications whose cluster has skip-reconcile", result: pausedSchema },
    ({ applications }) => applications.paused(),
  ),
  route(
    `GET ${ROOT}/doctor`,
    {
      summary: "What is wrong, and whether it is safe to move from Argo CD",
      query: DOCTOR,
      result: doctorReportSchema,
    },
    async ({ backend, caller, query, signal }) => {
      const { examine, reportOf } = await loadDoctor();
      return reportOf(await examine(backend, caller, query, signal));
    },
  ),
  streamRoute(
    `GET ${ROOT}/stream/doctor`,
    { summary: "The same with progress, one JSON object a line", query: DOCTOR, result: doctorProgressSchema },
    async ({ backend, caller, query, signal }) => (await loadDoctor()).examine(backend, caller, query, signal),
  ),
  route(
    `POST ${ROOT}/validate`,
    {
      summary: "Check an Application, given as JSON or as YAML text",
      safe: true,
      body: z.union([z.object({ yaml: z.string() }), applicationSchema]),
      result: validationSchema,
    },
    ({ json }) => validation(stringAt(json, "yaml") ?? json ?? {}),
  ),
  route(
    `GET ${ROOT}/clusters/:id/audit`,
    { summary: "A cluster's rights against its applications' needs", result: clusterAuditSchema.optional() },
    ({ clusters, params: { id = "" } }) => clusters.audit(id),
  ),
];
