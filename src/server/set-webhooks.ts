import type { Controller } from "../controller/index.ts";
import { type Application, generatorsIn } from "../model/index.ts";
import { type PullRequestEvent, type Push, pullRequestAffects, pushAffects } from "../source/index.ts";

/** A plugin may read anything, so every webhook refreshes it. */
export function refreshSetsAfterPush({ sets }: Controller, push: Push): void {
  sets.refreshEverywhere((set, read) => {
    const generators = generatorsIn(set);
    const sources = [...generators.flatMap(({ git }) => git ?? []), ...read].map(({ repoURL, revision }) => ({
      repoURL: String(repoURL),
      targetRevision: String(revision ?? ""),
    }));
    return generators.some(({ plugin }) => plugin) || pushAffects(push, { spec: { sources } } as Application);
  });
}

export function refreshSetsAfterPullRequest({ sets }: Controller, event: PullRequestEvent): void {
  sets.refreshEverywhere((set) =>
    generatorsIn(set).some(
      ({ plugin, pullRequest }) => plugin ?? (pullRequest && pullRequestAffects(event, pullRequest)),
    ),
  );
}
