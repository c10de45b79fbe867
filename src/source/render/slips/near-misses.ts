import { keyId, keyOf, type ObjectKey, TercetError } from "../../../model/index.ts";
import type { Job, ToolOutput } from "../job.ts";
import type { RenderedObject } from "../../types.ts";

type Render = (job: Job) => Promise<ToolOutput>;

/** The objects that the source would also have, were it read as it was meant. Nothing if it then fails. */
async function missingObjects(
  job: Job,
  objects: readonly RenderedObject[],
  render: Render,
): Promise<ObjectKey[] | undefined> {
  const present = new Set(objects.map(({ object }) => keyId(keyOf(object))));
  try {
    return await job.renderCorrected(async (meant) => {
      const keys = (await render(meant)).objects.map(({ object }) => keyOf(object));
      const unread = meant.slips.flatMap((slip) => slip.objects ?? []);
      return [...keys, ...unread].filter((key) => !present.has(keyId(key)));
    });
  } catch (error) {
    if (error instanceof TercetError) return undefined;
    throw error;
  }
}

/** Turns a job's near misses into slips, each with the objects that they cost together. */
export async function settleNearMisses(job: Job, objects: readonly RenderedObject[], render: Render): Promise<void> {
  if (job.nearMisses.size === 0) return;
  const missing = await missingObjects(job, objects, render);
  for (const message of job.nearMisses) job.slips.push({ message, objects: missing });
}
