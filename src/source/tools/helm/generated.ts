import { TercetError } from "../../../model/index.ts";
import type { Job, ToolOutput } from "../../render/job.ts";
import { objectsOf, partOf } from "../../render/output.ts";
import { markGenerated, sameObjects } from "../../render/unstable.ts";
import type { RenderedObject } from "../../types.ts";
import { withLookups } from "./lookup.ts";
import { type Render, rewriteScratch } from "./rewrite.ts";
import { HELPERS, withStandIns } from "./stand-ins.ts";
import { mayVary } from "./survey.ts";

/**
 * Renders, and marks the values that the charts make up. Two plain renders cannot do that: `now` may be the same in
 * both, and they do not show what a checksum covers. So the second has a fixed stand-in for each such function, and a
 * third proves that nothing varies any more. Only what is first rendered is ever applied.
 */
export async function renderWithGenerated(
  job: Job,
  { charts, varies }: { readonly charts: readonly string[]; readonly varies: boolean },
  run: Render,
): Promise<ToolOutput> {
  const render = await withLookups(job, charts, run);
  const part = await render((argument) => argument);
  if (!varies || job.isCorrected) return { parts: [part] };
  const objects = await objectsOf([part]);
  const again = async (rewrite: Parameters<Render>[0]): Promise<RenderedObject[]> => {
    job.recount();
    return objectsOf([await render(rewrite)]);
  };
  const marked = async (others: Parameters<typeof markGenerated>[1]): Promise<ToolOutput> => {
    const found = markGenerated(objects, others);
    return { parts: [await partOf(found.objects)], unstable: found.unstable };
  };
  const originals = new Map<string, string>();
  const before = await rewriteScratch(job, (text) => (mayVary(text) ? withStandIns(text, originals) : text));
  for (const chart of charts) await (await job.scratch()).write(`${chart}/templates/_tercet.tpl`, HELPERS);
  const withFixedValues = (): Promise<RenderedObject[]> => again((argument) => withStandIns(argument, originals));
  try {
    const fixed = await withFixedValues();
    if (sameObjects(objects, fixed)) return { parts: [part] };
    return await marked({ fixed, check: await withFixedValues(), originals });
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    // The chart checks its own values, and has refused a stand-in.
    for (const [name, content] of before) await (await job.scratch()).write(name, content);
    return marked({ fixed: objects, check: await again((argument) => argument), originals });
  }
}
