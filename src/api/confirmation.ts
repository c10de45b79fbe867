import * as z from "zod";
import { childDeletionSchema } from "./applications.ts";
import { KEY, list, object, text } from "./values.ts";

/** What an application waits to have confirmed: `GET /api/tercet/v1/applications/{name}/confirm`. */
export const confirmationSchema = object("Confirmation", {
  /** Absent where nothing waits. It may name only the first few objects. */
  question: text.optional(),
  /** All that goes once it is confirmed. */
  objects: list(z.object(KEY)),
  /** The applications among them or below them, each with what it takes along. */
  children: list(childDeletionSchema),
  /** Sent with the confirmation, it has that refused with 409 once anything else is asked. */
  digest: text,
});
export type Confirmation = z.infer<typeof confirmationSchema>;

export const confirmRequestSchema = z.object({ digest: text.optional() });
export type ConfirmRequest = z.infer<typeof confirmRequestSchema>;
