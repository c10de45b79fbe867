import { Sources } from "../../source/index.ts";

/** Renders as the user would by hand: with their own Git credentials, and from local repositories too. */
export const ownSources = (pluginFiles?: readonly string[]): Sources =>
  new Sources({ allowLocalRepos: true, ambientCredentials: true, pluginFiles });

export function withOwnSources<T>(work: (sources: Sources) => Promise<T>, pluginFiles?: readonly string[]): Promise<T> {
  const sources = ownSources(pluginFiles);
  return work(sources).finally(() => sources.close());
}
