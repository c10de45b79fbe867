import { type Application, hashJson, sourcesOf, stateOf } from "../../model/index.ts";
import type { Rendered } from "../../source/index.ts";

/** A source that only lends its files to another renders nothing by design. */
function emptyAmong({ spec }: Application, { counts }: Pick<Rendered, "counts">): { id: string; name: string }[] {
  const sources = sourcesOf(spec);
  if (sources.length < 2 || counts.length !== sources.length) return [];
  return sources.flatMap(({ repoURL, path, chart }, index) => {
    const what = chart || path;
    if (!what || counts[index] !== 0) return [];
    return { id: hashJson([repoURL, what]).slice(0, 8), name: `the source ${index + 1} (${what})` };
  });
}

/** The sources, of several, that render nothing, as the state stores them. */
export const emptySourcesOf = (application: Application, rendered: Pick<Rendered, "counts">): string[] =>
  emptyAmong(application, rendered).map(({ id }) => id);

/** Names a source that renders nothing, and was not known to. */
export function emptiedSourceOf(application: Application, rendered: Pick<Rendered, "counts">): string | undefined {
  const empty = application.spec.syncPolicy?.automated?.allowEmpty ? [] : emptyAmong(application, rendered);
  return empty.find(({ id }) => !stateOf(application).emptySources?.includes(id))?.name;
}
