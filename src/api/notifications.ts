import * as z from "zod";
import { flag, list, object, text } from "./values.ts";

export const notificationTrialRequestSchema = z.object({ trigger: z.string().min(1), send: z.boolean().optional() });
export type NotificationTrialRequest = z.infer<typeof notificationTrialRequestSchema>;

/** One condition of the trigger, for one subscriber. With no subscriber, the service is empty. */
const itemSchema = object("NotificationTrialItem", {
  service: text,
  recipient: text,
  /** `told` has been sent before, and `old` holds but began too long ago to be news. */
  state: z.enum(["due", "told", "old", "false"]),
  /** Why the condition does not hold. */
  reason: text.optional(),
  message: text.optional(),
  /** The template's part for the service. */
  fields: z.record(text, z.unknown()).optional(),
  sent: flag.optional(),
  error: text.optional(),
});

/** What a trigger would send: `/api/tercet/v1/applications/{name}/notifications`. */
export const notificationTrialSchema = object("NotificationTrial", {
  application: text,
  trigger: text,
  items: list(itemSchema),
  /** What is wrong with the application's subscriptions, of any trigger. */
  faults: list(text),
});
export type NotificationTrial = z.infer<typeof notificationTrialSchema>;
