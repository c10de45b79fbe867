import { keyId, keyOf, markedValues, type ObjectKey, TercetError } from "../model/index.ts";
import type { Part } from "./parse/part.ts";
import { choosePlugin, explained, refuseWhileAwaited } from "./plugins/choose.ts";
import { renderPlugin } from "./plugins/render.ts";
import type { CachedFailure, CachedRender } from "./render/cache.ts";
import { detectTool, locate } from "./render/detect.ts";
import { Job, type JobInput, type LocatedSource, type ToolOutput } from "./render/job.ts";
import { ProgramRefusal } from "./render/program-errors.ts";
import { objectsOf, packParts } from "./render/output.ts";
import { renderDirectory } from "./tools/directory.ts";
import { renderHelm } from "./tools/helm/render.ts";
import { renderKustomize } from "./tools/kustomize/render.ts";
import type { ParameterAnnouncement, SourceType } from "./types.ts";

const TOOLS: Readonly<
  Record<Exclude<SourceType, "Plugin">, (job: Job, located: LocatedSource) => Promise<ToolOutput>>
> = {
  Directory: renderDirectory,
  Helm: renderHelm,
  Kustomize: renderKustomize,
};

type RenderResult = { render: CachedRender; ranProgram: boolean } | { failure: CachedFailure };

/** Short, since a program can also fail for what the job does not see, such as a full disk. */
const FAILURE_LIFE_MS = 5 * 60 * 1000;

async function runTool(job: Job): Promise<ToolOutput & { type: SourceType; plugin?: string }> {
  const located = await locate(job);
  const chosen = await choosePlugin(job, located);
  if (chosen) return { type: "Plugin", plugin: chosen.plugin.name, ...(await renderPlugin(job, located, chosen)) };
  const type = await detectTool(located);
  const output = await TOOLS[type](job, located);
  await refuseWhileAwaited(job, located, output);
  for (const { placeholder } of output.parts) if (placeholder) throw new ProgramRefusal(placeholder);
  return { type, ...output };
}

/** The parameters that a source's plugin announces. Nothing where no plugin takes it. */
export async function announcementOf(input: JobInput): Promise<ParameterAnnouncement[] | undefined> {
  const job = new Job(input);
  try {
    const chosen = await choosePlugin(job, await locate(job));
    return chosen && (await explained(job, chosen.plugin, chosen.plugin.announce(chosen.call)));
  } finally {
    await job.finish();
  }
}

/** Renders one source without the cache. A failure that may be temporary is thrown. */
export async function renderSource(job: Job): Promise<RenderResult> {
  const { input } = job;
  try {
    // A parent application may have put a decrypted value into this one's spec.
    job.decrypted.add(markedValues([input.request.application]));
    const { type, plugin, parts: plain, unstable = [] } = await runTool(job);
    const parts = await job.decrypted.mark(plain);
    job.sensitive ||= job.decrypted.isUsed;
    // Each near miss becomes a slip, with the objects that they cost together.
    const missing = job.nearMisses.size > 0 ? await missingObjects(job, parts) : undefined;
    for (const message of job.nearMisses) job.slips.push({ message, objects: missing });
    // What was cut short may have passed for a fault of the source.
    input.signal.throwIfAborted();
    job.sensitive ||= parts.some((part) => part.sensitive);
    const { sensitive, slips, inputs } = job;
    const secrets = {
      sensitive,
      hasMarks: parts.some((part) => part.hasMarks),
      byOwnKey: [...job.decrypted.byOwnKey],
    };
    const render = { type, plugin, objects: await packParts(parts), ...secrets, unstable, slips, ...inputs };
    return { render, ranProgram: job.ranProgram };
  } catch (thrown) {
    input.signal.throwIfAborted();
    const error = thrown instanceof ProgramRefusal ? thrown : job.decrypted.hideIn(thrown);
    const { inputs } = job;
    if (!(error instanceof ProgramRefusal) || inputs.expires !== undefined) throw error;
    return { failure: { ...inputs, message: error.message, expires: Date.now() + FAILURE_LIFE_MS } };
  } finally {
    await job.finish();
  }
}

/** The objects that the source would also have, were it read as it was meant. Nothing if it then fails. */
async function missingObjects(job: Job, parts: readonly Part[]): Promise<ObjectKey[] | undefined> {
  const present = new Set((await objectsOf(parts)).map(({ object }) => keyId(keyOf(object))));
  try {
    return await job.renderCorrected(async (meant) => {
      const keys = (await objectsOf((await runTool(meant)).parts)).map(({ object }) => keyOf(object));
      const unread = meant.slips.flatMap((slip) => slip.objects ?? []);
      return [...keys, ...unread].filter((key) => !present.has(keyId(key)));
    });
  } catch (error) {
    if (error instanceof TercetError) return undefined;
    throw error;
  }
}
