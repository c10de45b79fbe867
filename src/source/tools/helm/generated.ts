import { TercetError } from "../../../model/index.ts";
import { type ArchiveEntry, readArchive, writeArchive } from "../../archive.ts";
import type { Job, ToolOutput } from "../../render/job.ts";
import { markGenerated, sameObjects } from "../../render/unstable.ts";
import type { RenderedObject } from "../../types.ts";
import { HELPERS, withStandIns } from "./stand-ins.ts";
import { mayVary, SUBCHART_ARCHIVE } from "./survey.ts";

/** Runs the tool on the scratch as it is, with `rewrite` applied to those arguments that may hold templates. */
type Render = (rewrite: (argument: string) => string) => Promise<RenderedObject[]>;

/** A file with stand-ins, or nothing if it needs none. The survey has checked how deep archives nest. */
async function rewritten(
  job: Job,
  { path, content }: Omit<ArchiveEntry, "type">,
  originals: Map<string, string>,
): Promise<Buffer | undefined> {
  if (!SUBCHART_ARCHIVE.test(path)) {
    const text = content.toString();
    const replaced = mayVary(text) ? withStandIns(text, originals) : text;
    return replaced === text ? undefined : Buffer.from(replaced);
  }
  const files: Omit<ArchiveEntry, "type">[] = [];
  let changed = false;
  for await (const entry of readArchive(content, path, job.limits)) {
    if (entry.type !== "file") continue;
    const replaced = await rewritten(job, entry, originals);
    changed ||= replaced !== undefined;
    files.push({ path: entry.path, content: replaced ?? entry.content });
  }
  return changed ? writeArchive(files) : undefined;
}

/** Rewrites the scratch, and gives the files as they were. */
async function placeStandIns(
  job: Job,
  charts: readonly string[],
  originals: Map<string, string>,
): Promise<Map<string, Buffer>> {
  const scratch = await job.scratch();
  const before = new Map<string, Buffer>();
  for await (const { name, content } of scratch.contents()) {
    const replaced = await rewritten(job, { path: name, content }, originals);
    if (!replaced) continue;
    before.set(name, content);
    await scratch.write(name, replaced);
  }
  for (const chart of charts) await scratch.write(`${chart}/templates/_tercet.tpl`, HELPERS);
  return before;
}

/**
 * Renders, and marks the values that the charts make up. Two plain renders cannot do that: `now` may be the same in
 * both, and they do not show what a checksum covers. So the second has a fixed stand-in for each such function, and a
 * third proves that nothing varies any more. Only what is first rendered is ever applied.
 */
export async function renderWithGenerated(
  job: Job,
  { charts, varies }: { readonly charts: readonly string[]; readonly varies: boolean },
  render: Render,
): Promise<ToolOutput> {
  const objects = await render((argument) => argument);
  if (!varies || job.isCorrected) return { objects };
  const again: Render = (rewrite) => {
    job.recount();
    return render(rewrite);
  };
  const originals = new Map<string, string>();
  const before = await placeStandIns(job, charts, originals);
  const withFixedValues = (): Promise<RenderedObject[]> => again((argument) => withStandIns(argument, originals));
  try {
    const fixed = await withFixedValues();
    if (sameObjects(objects, fixed)) return { objects };
    return markGenerated(objects, { fixed, check: await withFixedValues(), originals });
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    // The chart checks its own values, and has refused a stand-in.
    for (const [name, content] of before) await (await job.scratch()).write(name, content);
    return markGenerated(objects, { fixed: objects, check: await again((argument) => argument), originals });
  }
}
