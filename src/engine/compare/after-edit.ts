import { predict } from "../../diff/index.ts";
import type { JsonObject, KubeObject } from "../../model/index.ts";
import type { Context } from "../context.ts";
import { ignoredIn } from "./ignored.ts";
import type { Target } from "./target.ts";

/** What a sync would leave of an object, had someone made `edited` of it. Nothing where it could not be compared. */
export async function syncedAfterEdit(
  context: Context,
  { subject }: Target,
  edited: KubeObject,
): Promise<JsonObject | undefined> {
  return subject && predict(subject, edited, await ignoredIn(context, subject.desired, edited)).content;
}
