import { didYouMean, hashJson, namedTools, TercetError } from "../../model/index.ts";
import { childOf } from "../paths.ts";
import type { Job, LocatedSource, ToolOutput } from "../render/job.ts";
import { pluginVariables } from "./environment.ts";
import { EXCLUSIONS_KEY, PluginFiles, type SharedArchive } from "./files.ts";
import { awaitedPlugins, formerPlugins, hadUnknownPlugin, missingPlugins } from "./former.ts";
import { type Plugin, type PluginCall, PluginFailure, PluginLost, type PluginTraits } from "./plugin.ts";
import { SOCKETS_VARIABLE } from "./plugins.ts";

/** The plugin that takes a source, and what to give it. */
export interface ChosenPlugin {
  readonly plugin: Plugin;
  readonly traits: PluginTraits;
  readonly call: PluginCall;
}

const GIVE_UP = `If the source no longer needs a plugin, remove status.sourceType and status.sourceTypes from the Application.`;

/** An error for a plugin that is not there, with the ways to get it. */
function lacking(job: Job, cause: string, otherwise = ""): TercetError {
  const { sockets } = job.input.plugins;
  const fix = sockets
    ? `Check that its sidecar runs, and listens in ${sockets}.`
    : `Add its sidecar with "tercet install --plugins" (${SOCKETS_VARIABLE} names the folder of the sockets), or on this machine give --plugin FILE.`;
  return new TercetError(`${cause} ${fix} ${otherwise}`.trim(), { code: sockets ? undefined : "no-access" });
}

/** Gives a plugin's failure its name, and hides the secret values in it. */
export async function explained<T>(job: Job, plugin: Plugin, work: Promise<T>): Promise<T> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof PluginLost) throw lacking(job, `The plugin ${plugin.name} does not answer.`);
    if (!(error instanceof PluginFailure)) throw error;
    throw new TercetError(`The plugin ${plugin.name} failed: ${await job.safeMessage(error.message)}`);
  }
}

export async function clusterVariables(job: Job): Promise<Map<string, string>> {
  const [version, apis] = [await job.capabilities("version"), await job.capabilities("apis")];
  return new Map([
    ["KUBE_VERSION", version?.kubeVersion ?? ""],
    ["KUBE_API_VERSIONS", apis?.apiVersions.join(",") ?? ""],
  ]);
}

async function callFor(job: Job, { source, files, directory, limits }: LocatedSource): Promise<PluginCall> {
  const { environment, plugins, request, snapshots } = job.input;
  const exclusions = job.setting(EXCLUSIONS_KEY);
  // A plugin may read any file, and an archive that another source has made is not read again.
  await files.list("");
  const { revision, accessKey } = snapshots.get("") ?? {};
  const key = hashJson([
    source.repoURL,
    source.chart,
    revision,
    accessKey,
    exclusions,
    request.application.spec.project,
  ]);
  const shared: SharedArchive = (write) =>
    request.localDir === undefined && !request.upload ? plugins.sharedArchive(key, write) : write();
  const cluster = source.plugin ? await clusterVariables(job) : new Map<string, string>();
  const expand = (text: string): string => job.expand(text, (name) => cluster.get(name) ?? "");
  const env = new Map([...environment, ...cluster, ...(source.plugin ? pluginVariables(source.plugin, expand) : [])]);
  return { files: new PluginFiles(files, limits, exclusions, shared), directory, env, signal: job.input.signal };
}

async function named(job: Job, located: LocatedSource, name: string): Promise<ChosenPlugin> {
  const { plugins } = job.input;
  await job.fact(`plugin:named ${name}`);
  const [{ plugin, traits } = {}] = await plugins.survey(name);
  if (!plugin) {
    const names = (await plugins.survey()).map((each) => each.plugin.name);
    const versioned = names.find((each) => each.startsWith(`${name}-`));
    const hint = versioned ? ` With its version, the name is "${versioned}".` : didYouMean(name, names);
    throw lacking(job, `source.plugin names the plugin "${name}", which is not here.${hint}`);
  }
  if (!traits) throw lacking(job, `The plugin ${name} does not answer.`);
  const call = await callFor(job, located);
  if (!traits.discovers || (await explained(job, plugin, plugin.matches(call)))) return { plugin, traits, call };
  throw new TercetError(
    `The discovery rule of the plugin ${name} does not match ${located.directory || "the repository's root"}. Correct the path or the rule, or name another plugin.`,
  );
}

async function discovered(job: Job, located: LocatedSource): Promise<ChosenPlugin | undefined> {
  const { plugins, request, source } = job.input;
  await job.fact("plugin:discovery");
  const surveyed = await plugins.survey();
  const [missing] = missingPlugins(request, source, surveyed);
  if (missing)
    throw lacking(
      job,
      `The plugin ${missing} does not answer, and this application is not rendered without it.`,
      GIVE_UP,
    );
  let call: PluginCall | undefined;
  for (const { plugin, traits } of surveyed) {
    if (!traits?.discovers) continue;
    call ??= await callFor(job, located);
    const isFormer = formerPlugins(request.application).includes(plugin.name);
    const isMatch = plugin.matches(call).catch(async (error: unknown) => {
      // A command such as grep says "no" by failing. From a plugin that has said yes, that may be a passing fault.
      if (error instanceof PluginFailure && !isFormer) return false;
      if (!(error instanceof PluginLost) || isFormer || hadUnknownPlugin(request, source)) throw error;
      await job.fact("plugin:discovery");
      return false;
    });
    if (await explained(job, plugin, isMatch)) return { plugin, traits, call };
  }
  return undefined;
}

/** The plugin that a source names, or the first whose discovery rule matches. Nothing where another tool renders it. */
export async function choosePlugin(job: Job, located: LocatedSource): Promise<ChosenPlugin | undefined> {
  const { plugin } = located.source;
  if (namedTools(located.source).some((tool) => tool !== "plugin")) return undefined;
  const chosen = await (plugin?.name ? named(job, located, plugin.name) : discovered(job, located));
  if (chosen) return chosen;
  const none = "and no plugin's discovery rule matches the source.";
  if (plugin) throw lacking(job, `source.plugin names no plugin, ${none}`);
  await job.fact("plugin:unknown");
  if (hadUnknownPlugin(job.input.request, job.input.source))
    throw lacking(job, `status.sourceType is Plugin, ${none}`, GIVE_UP);
  return undefined;
}

/**
 * Refuses a first render by another tool while a sidecar that might take the source is down. Its rule cannot be asked,
 * but a folder with nothing but manifests has no file for a rule to find.
 */
export async function refuseWhileAwaited(
  job: Job,
  { source, files, directory }: LocatedSource,
  { parts }: ToolOutput,
): Promise<void> {
  const { plugins, request } = job.input;
  if (!plugins.sockets || namedTools(source).length > 0) return;
  const manifests = new Set(parts.flatMap((part) => part.files));
  const entries = await files.list(directory);
  if (entries.every(({ name }) => manifests.has(childOf(directory, name)))) return;
  await job.fact("plugin:awaited");
  const awaited = await awaitedPlugins(plugins, request);
  if (awaited.length > 0)
    throw lacking(
      job,
      `The plugin ${awaited.join(" or ")} does not answer, and its discovery rule may match this new source.`,
      "Or name the source's tool, with a helm, kustomize or directory block.",
    );
}
