import {
  activitySchema,
  allActivitySchema,
  restorationSchema,
  restorePreviewSchema,
  restoreRequestSchema,
  savedObjectsSchema,
} from "../../../api/index.ts";
import { integer, texts } from "../parameters.ts";
import { route } from "../route.ts";

const ROOT = "/api/tercet/v1";
const ONE = `${ROOT}/applications/:name`;

export const UNDO_ROUTES = [
  route(
    `GET ${ROOT}/activity`,
    {
      summary: "The latest activity of all applications",
      query: { projects: texts, limit: integer },
      result: allActivitySchema,
    },
    ({ applications, query }) => applications.allActivity(query),
  ),
  route(
    `GET ${ONE}/activity`,
    { summary: "Its syncs, heals, rollbacks, freezes, edits and actions", result: activitySchema },
    ({ applications, ref }) => applications.activity(ref),
  ),
  route(
    `GET ${ONE}/restore`,
    { summary: "The deleted objects of which there is a copy", result: savedObjectsSchema },
    ({ applications, ref }) => applications.saved(ref),
  ),
  route(
    `POST ${ONE}/restore/preview`,
    { summary: "What a restore would put back", safe: true, body: restoreRequestSchema, result: restorePreviewSchema },
    ({ applications, ref, body }) => applications.previewRestore(ref, body),
  ),
  route(
    `POST ${ONE}/restore`,
    { summary: "Put deleted objects back", body: restoreRequestSchema, result: restorationSchema },
    ({ applications, ref, body }) => applications.restore(ref, body),
  ),
];
