// What an Application's status says of the plugins that have rendered it. It outlasts a restart of Tercet and of them.
import { type Application, type ApplicationSource, stateOf, withState } from "../../model/index.ts";
import type { RenderRequest } from "../types.ts";
import type { Plugins, Surveyed } from "./plugins.ts";

type Subject = Pick<RenderRequest, "application" | "sources">;

const storedTypes = ({ status }: Application): readonly (string | undefined)[] =>
  status?.sourceTypes ?? [status?.sourceType];

export const wasRenderedByPlugin = (application: Application): boolean => storedTypes(application).includes("Plugin");

/** Where sources have come or gone since, any of them may be the one. */
function hadPlugin({ application, sources }: Subject, source: ApplicationSource): boolean {
  const types = storedTypes(application);
  return types.length === sources.length ? types[sources.indexOf(source)] === "Plugin" : types.includes("Plugin");
}

/** Argo CD stores no names, so there are none for an application that it rendered last. */
export const formerPlugins = (application: Application): readonly string[] =>
  (wasRenderedByPlugin(application) && stateOf(application).plugins) || [];

/** An Application from a file or from Git, with what its stored twin says of plugins. */
export function withFormerPlugins(written: Application, stored: Application | undefined): Application {
  if (!stored || !wasRenderedByPlugin(stored)) return written;
  const { sourceType, sourceTypes } = stored.status ?? {};
  const application = { ...written, status: { ...written.status, sourceType, sourceTypes } };
  return withState(application, { plugins: formerPlugins(stored) });
}

/** A plugin has rendered it, and since its name is unknown, only its absence can be seen. */
export const hadUnknownPlugin = (subject: Subject, source: ApplicationSource): boolean =>
  hadPlugin(subject, source) && formerPlugins(subject.application).length === 0;

/** The plugins without which discovery cannot be trusted, and which do not answer. */
export function missingPlugins(subject: Subject, source: ApplicationSource, surveyed: readonly Surveyed[]): string[] {
  const needed = hadUnknownPlugin(subject, source)
    ? surveyed.map(({ plugin }) => plugin.name)
    : formerPlugins(subject.application);
  return needed.filter((name) => !surveyed.some(({ plugin, traits }) => plugin.name === name && traits));
}

/** The sidecars that might take a source which has never been rendered, and that cannot be asked now. */
export async function awaitedPlugins(plugins: Plugins, { application, sources }: Subject): Promise<readonly string[]> {
  return storedTypes(application).filter(Boolean).length === sources.length ? [] : plugins.awaited();
}

/** The value of the fact `plugin:SUBJECT`, where the subject is `named NAME`, `discovery`, `unknown` or `awaited`. */
export async function pluginFact(
  plugins: Plugins,
  request: Subject,
  source: ApplicationSource,
  subject: string,
): Promise<string> {
  if (subject === "unknown") return hadUnknownPlugin(request, source) ? "yes" : "";
  if (subject === "awaited") return (await awaitedPlugins(plugins, request)).join();
  const name = subject === "discovery" ? undefined : subject.slice("named ".length);
  const surveyed = await plugins.survey(name);
  const asked = surveyed.filter(({ traits }) => (name ? traits : traits?.discovers));
  const missing = name ? [] : missingPlugins(request, source, surveyed);
  return [...asked.map(({ plugin }) => `${plugin.name} ${plugin.stamp}`), ...missing].join("\n");
}
