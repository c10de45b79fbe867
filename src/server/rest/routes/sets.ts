import * as z from "zod";
import { setSummariesSchema, setViewSchema, whySchema } from "../../../api/index.ts";
import { own } from "../../../model/index.ts";
import { flag, objectIn, text, texts } from "../parameters.ts";
import { route, streamRoute } from "../route.ts";

const PLACE = { appsetNamespace: text };
const FILTER = { projects: texts, selector: text };

const ARGO = "/api/v1/applicationsets";
const OWN = "/api/tercet/v1/applicationsets";

export const SET_ROUTES = [
  route(`GET ${ARGO}`, { query: { ...FILTER, ...PLACE } }, ({ sets, query }) => sets.list(query)),
  // Argo CD spells the namespace otherwise on this route.
  streamRoute(
    "GET /api/v1/stream/applicationsets",
    { query: { ...FILTER, name: text, appSetNamespace: text, resourceVersion: text } },
    ({ sets, query, signal }) => sets.watch({ ...query, appsetNamespace: query.appSetNamespace }, signal),
  ),
  route(`POST ${ARGO}`, { query: { upsert: flag, dryRun: flag } }, ({ sets, json, query }) =>
    sets.create(objectIn(json), query),
  ),
  route(`POST ${ARGO}/generate`, { safe: true }, ({ sets, json }) =>
    sets.generate(objectIn(own(json, "applicationSet"))),
  ),
  route(`GET ${ARGO}/:name`, { query: PLACE }, ({ sets, ref, query }) => sets.get({ ...ref, ...query })),
  route(`DELETE ${ARGO}/:name`, { query: PLACE }, ({ sets, ref, query }) => sets.delete({ ...ref, ...query })),
  route(`GET ${ARGO}/:name/events`, { query: PLACE }, ({ sets, ref, query }) => sets.events({ ...ref, ...query })),
  route(`GET ${ARGO}/:name/resource-tree`, { query: PLACE }, ({ sets, ref, query }) =>
    sets.resourceTree({ ...ref, ...query }),
  ),
  route(
    `GET ${OWN}`,
    {
      summary: "The sets, each with its state in one line",
      query: { ...FILTER, ...PLACE },
      result: setSummariesSchema,
    },
    ({ sets, query }) => sets.summaries(query),
  ),
  route(
    `GET ${OWN}/:name`,
    {
      summary: "A set's Applications, their origins, its rollout and a held deletion",
      query: PLACE,
      result: setViewSchema,
    },
    ({ sets, ref, query }) => sets.view({ ...ref, ...query }),
  ),
  route(
    `GET ${OWN}/:name/why`,
    { summary: "What is wrong with a set or its Applications, and the next step", query: PLACE, result: whySchema },
    ({ sets, ref, query }) => sets.why({ ...ref, ...query }),
  ),
  route(
    `POST ${OWN}/:name/confirm`,
    {
      summary: "Approve the deletion that a set waits for",
      query: PLACE,
      body: z.object({ question: z.string().optional() }),
      result: setViewSchema,
    },
    ({ sets, ref, query, body }) => sets.confirm({ ...ref, ...query }, body),
  ),
];
