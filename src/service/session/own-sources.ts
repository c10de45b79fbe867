import { Sources } from "../../source/index.ts";

/** Renders as the user would by hand: with their own Git credentials, and from local repositories too. */
export const ownSources = (): Sources => new Sources({ allowLocalRepos: true, ambientCredentials: true });

export function withOwnSources<T>(work: (sources: Sources) => Promise<T>): Promise<T> {
  const sources = ownSources();
  return work(sources).finally(() => sources.close());
}
