import {
  type ApplicationSource,
  applyMergePatch,
  checkSource,
  decodeText,
  isObject,
  type Json,
  namedTools,
  parseYaml,
  TercetError,
} from "../../model/index.ts";
import type { Found, SourceFiles } from "./files.ts";
import type { Job, LocatedSource } from "./job.ts";
import { joinWithin } from "../paths.ts";
import { corrected, type IgnoredField, ignoredInOverride } from "./slips/fields.ts";
import { refuseMisnamed } from "./slips/tool-files.ts";
import type { RenderRequest, SourceType } from "../types.ts";

export const KUSTOMIZATION_FILES = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

const TOOL_BLOCKS = { helm: "Helm", kustomize: "Kustomize", directory: "Directory" } as const;

export const unsupported = (message: string): TercetError => new TercetError(message, { code: "unsupported" });

/** Refuses what needs a tool that Tercet lacks. Read as plain YAML, such a source would prune its own objects. */
export function refuseUnsupported({ application, sources }: Pick<RenderRequest, "application" | "sources">): void {
  if (application.spec.sourceHydrator) {
    throw unsupported("spec.sourceHydrator is not supported. Remove it, and point spec.source at the manifests.");
  }
  if (sources.length === 0) throw new TercetError("The application has no source. Set spec.source or spec.sources.");
}

/** A source that only lends its files to others. */
export const isOnlyReference = (source: ApplicationSource): boolean =>
  Boolean(source.ref) && !source.path && !source.chart;

/** Notes misspelt fields. The corrected render gets the source with those fields in their places. */
function noteIgnored(job: Job, source: ApplicationSource, ignored: readonly IgnoredField[]): ApplicationSource {
  for (const { message, fix } of ignored) {
    if (fix) job.nearMiss(message);
    else job.slips.push({ message });
  }
  return job.isCorrected && ignored.length > 0 ? corrected(source, ignored) : source;
}

async function overrideFile(job: Job, files: SourceFiles, directory: string, stem: string): Promise<Found | undefined> {
  const file = await files.firstFile(directory, [`.${stem}.yaml`, `.${stem}.yml`, `${stem}.yaml`]);
  if (!file || file.name === `.${stem}.yaml`) return file;
  return job.nearMiss(`${file.path} is not read. Rename it to .${stem}.yaml.`) ? file : undefined;
}

/** Finds the source's directory, and applies the override files in it. */
export async function locate(job: Job): Promise<LocatedSource> {
  let source = noteIgnored(job, job.input.source, await job.ignoredInSpec());
  const { repoURL, path, chart, targetRevision } = source;
  const files = await job.files();
  const what = `The path "${path}"`;
  const written = chart && !repoURL.startsWith("oci://") ? "" : joinWithin("", path ?? "", what);
  const directory = (await files.require(written, "directory", what)).path;
  for (const stem of ["argocd-source", `argocd-source-${job.input.request.instance}`]) {
    const file = await overrideFile(job, files, directory, stem);
    if (!file) continue;
    const patch = parseYaml(decodeText(await files.readOne(file), file.path), file.path, job.limits) ?? {};
    if (!isObject(patch)) throw new TercetError(`${file.path} must be a map of a source's fields, such as helm.`);
    const patched = applyMergePatch(source as Json, patch) as object;
    source = checkSource({ ...patched, repoURL, path, chart, targetRevision }, file.path);
    source = noteIgnored(job, source, ignoredInOverride(patch, file.path));
  }
  return { source, files, directory, limits: job.limits };
}

/** The tool of a source that no plugin takes. */
export async function detectTool(located: LocatedSource): Promise<Exclude<SourceType, "Plugin">> {
  const { source, files, directory } = located;
  const [named, ...others] = namedTools(source);
  if (others.length > 0) throw new TercetError(`The source sets ${[named, ...others].join(" and ")}. Keep only one.`);
  if (named && named !== "plugin") return TOOL_BLOCKS[named];
  if (await files.firstFile(directory, KUSTOMIZATION_FILES)) return "Kustomize";
  await refuseMisnamed(located, "kustomization.yaml");
  if (await files.firstFile(directory, ["Chart.yaml"])) return "Helm";
  await refuseMisnamed(located, "Chart.yaml");
  return "Directory";
}

/** Argo CD reads the files of a disabled tool as plain YAML, or skips them, and so prunes what the tool made. */
export function requireEnabled(job: Job, tool: "helm" | "kustomize" | "jsonnet"): void {
  if (!job.settingValue(`${tool}.enable`)) {
    throw new TercetError(
      `This source needs ${tool}, which ${tool}.enable in argocd-cm turns off. Turn it on, or change the source.`,
    );
  }
}
