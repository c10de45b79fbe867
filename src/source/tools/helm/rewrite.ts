import { type ArchiveEntry, readArchive, writeArchive } from "../../archive.ts";
import type { Job } from "../../render/job.ts";
import type { Part } from "../../parse/part.ts";
import { SUBCHART_ARCHIVE } from "./survey.ts";

/** Runs the tool on the scratch as it is, with `rewrite` applied to those arguments that may hold templates. */
export type Render = (rewrite: (argument: string) => string) => Promise<Part>;

type Change = (text: string) => string;

/** A file after the change, or nothing if it stays. The survey has checked how deep archives nest. */
async function rewritten(
  job: Job,
  { path, content }: Omit<ArchiveEntry, "type">,
  change: Change,
): Promise<Buffer | undefined> {
  if (!SUBCHART_ARCHIVE.test(path)) {
    const text = content.toString();
    const replaced = change(text);
    return replaced === text ? undefined : Buffer.from(replaced);
  }
  const files: Omit<ArchiveEntry, "type">[] = [];
  let changed = false;
  for await (const entry of readArchive(content, path, job.limits)) {
    if (entry.type !== "file") continue;
    const replaced = await rewritten(job, entry, change);
    changed ||= replaced !== undefined;
    files.push({ path: entry.path, content: replaced ?? entry.content });
  }
  return changed ? writeArchive(files) : undefined;
}

/** Changes the text of the scratch's files, also inside subcharts' archives. Gives the changed files as they were. */
export async function rewriteScratch(
  job: Job,
  change: Change,
  wanted?: (name: string) => boolean,
): Promise<Map<string, Buffer>> {
  const scratch = await job.scratch();
  const before = new Map<string, Buffer>();
  for await (const { name, content } of scratch.contents(wanted)) {
    const replaced = await rewritten(job, { path: name, content }, change);
    if (!replaced) continue;
    before.set(name, content);
    await scratch.write(name, replaced);
  }
  return before;
}
