import type { Application, HistoryEntry } from "../api/types.ts";
import { sourcesOf } from "../application/facts.ts";
import { changesBetween, describeChange } from "../text/changes.ts";

/** How the entry's sources differ from the present ones. The entry's own revision counts, whatever branch they name. */
export function restoredSources({ spec }: Application, entry: HistoryEntry): string[] {
  const [now, then] = [spec, entry].map((holder) => {
    const sources = sourcesOf(holder).map(({ targetRevision: _, ...rest }) => rest);
    return sources.length === 1 ? sources[0] : sources;
  });
  const path = Array.isArray(now) || Array.isArray(then) ? ["sources"] : [];
  return changesBetween(now, then, path).map(describeChange);
}

/** Whether the last operation left the cluster at the latest entry. A failed, terminated or partial sync adds no entry. */
export function isAtLatestEntry({ status }: Application): boolean {
  const { phase = "Succeeded", operation } = status?.operationState ?? {};
  const { resources, dryRun, manifests } = operation?.sync ?? {};
  return phase === "Succeeded" && !resources?.length && !manifests?.length && !dryRun;
}
