import * as z from "zod";
import { notificationTrialRequestSchema, notificationTrialSchema } from "../../../api/index.ts";
import { route } from "../route.ts";

const TRIAL = "/api/tercet/v1/applications/:name/notifications";

export const NOTIFICATION_ROUTES = [
  ...(["services", "triggers", "templates"] as const).map((kind) =>
    route(`GET /api/v1/notifications/${kind}`, {}, ({ notifications }) => notifications.names(kind)),
  ),
  route(
    `GET ${TRIAL}`,
    {
      summary: "What a trigger would send, and to whom",
      query: { trigger: z.string() },
      result: notificationTrialSchema,
    },
    ({ notifications, ref, query }) => notifications.test(ref, query),
  ),
  route(
    `POST ${TRIAL}`,
    {
      summary: "Send a trigger's messages now",
      body: notificationTrialRequestSchema.pick({ trigger: true }),
      result: notificationTrialSchema,
    },
    ({ notifications, ref, body }) => notifications.test(ref, { ...body, send: true }),
  ),
];
