import { type JsonObject, stringAt, stringifyJson, TercetError } from "../../../model/index.ts";
import { EXCLUSIONS_KEY, PluginFiles, writeEntries } from "../../plugins/files.ts";
import type { SourceFiles } from "../../render/files.ts";
import type { Job } from "../../render/job.ts";

/** The options of `kustomize build`. Only an administrator can set them. */
export function buildOptions(job: Job, version: string | undefined): string[] {
  const forVersion = version && job.setting(`kustomize.buildOptions.${version}`);
  return (forVersion || job.setting("kustomize.buildOptions")).split(/\s+/).filter(Boolean);
}

/** Kustomize passes over a function that it may not run, and its objects would be pruned. So this is checked first. */
export function requirePluginOptions(plugin: JsonObject, file: string, given: readonly string[]): void {
  const annotation = (name: string): string => stringAt(plugin, "metadata", "annotations", name) ?? "";
  const isExec = /\bexec["']?\s*:/.test(
    annotation("config.kubernetes.io/function") + annotation("config.k8s.io/function"),
  );
  const needed = ["--enable-alpha-plugins", ...(isExec ? ["--enable-exec"] : [])];
  const has = (flag: string): boolean =>
    given.some((option) => [flag, `${flag}=true`].includes(option.replaceAll("_", "-")));
  if (needed.every(has)) return;
  throw new TercetError(
    `${file} configures the Kustomize plugin ${stringifyJson(plugin.kind)}. To allow that, an administrator adds ${needed.join(" ")} to kustomize.buildOptions in argocd-cm. Every repository can then run programs as Tercet.`,
  );
}

/** A plugin may read any file of the repositories that configure one. Gives the variables of such a build. */
export async function prepareForPlugins(
  job: Job,
  mounts: ReadonlyMap<string, SourceFiles>,
): Promise<Record<string, string>> {
  if (mounts.size === 0) return {};
  job.handToPlugin();
  const scratch = await job.scratch();
  for (const [mount, files] of mounts)
    await writeEntries(
      scratch.path(mount),
      await new PluginFiles(files, job.limits, job.setting(EXCLUSIONS_KEY)).entries(),
    );
  // A build's own home is empty, and Kustomize would look for installed plugins there.
  const { KUSTOMIZE_PLUGIN_HOME, XDG_CONFIG_HOME = `${process.env.HOME}/.config` } = process.env;
  return {
    ...Object.fromEntries(job.input.environment),
    KUSTOMIZE_PLUGIN_HOME: KUSTOMIZE_PLUGIN_HOME || `${XDG_CONFIG_HOME}/kustomize/plugin`,
  };
}
