// The generators that ask a Git host or a plugin. client/ sends requests and reads lists to their end, and apis/ has a
// file for each host. Each is loaded when a set first uses it.
import type { JsonObject, PluginGenerator, PullRequestGenerator, ScmProviderGenerator } from "../../model/index.ts";
import type { HostContext } from "./types.ts";

export { rateLimitEnd } from "./client/errors.ts";
export type { HostContext } from "./types.ts";

type Generate<T> = (generator: T, context: HostContext) => Promise<JsonObject[]>;

export const pullRequestParameters: Generate<PullRequestGenerator> = async (generator, context) =>
  (await import("./pull-requests.ts")).generate(generator, context);

export const scmProviderParameters: Generate<ScmProviderGenerator> = async (generator, context) =>
  (await import("./repositories.ts")).generate(generator, context);

/** The plugin's own maps, not yet flattened. */
export const pluginParameters: Generate<PluginGenerator> = async (generator, context) =>
  (await import("./plugin.ts")).generate(generator, context);
