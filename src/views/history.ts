import {
  activityOf,
  type Application,
  describeKey,
  type HistoryEntry,
  type ObjectKey,
  printable,
  shortRevisions,
  sourcesOf,
} from "../model/index.ts";
import { revisionsOf, someOf } from "../sync/index.ts";
import { aligned, type Style } from "./text.ts";

type Entry = HistoryEntry & { readonly pruned?: readonly ObjectKey[] };

/** The history, with what each sync has pruned, as far as the activity still tells. */
export function historyOf(application: Application): Entry[] {
  const activity = activityOf(application);
  return (application.status?.history ?? []).map((entry) => {
    const attempts = activity.filter(
      ({ startedAt, at, phase }) =>
        startedAt === entry.deployStartedAt && (phase !== "Succeeded" || at === entry.deployedAt),
    );
    const pruned = attempts
      .filter(({ revisions }) => String(revisions) === String(revisionsOf(entry)))
      .flatMap(({ deleted }) => deleted);
    return pruned.length > 0 ? { ...entry, pruned } : entry;
  });
}

function cellsOf(entry: Entry): string[] {
  const { id, deployedAt, initiatedBy } = entry;
  const targets = sourcesOf(entry).map(({ targetRevision }) => targetRevision || "HEAD");
  const by = initiatedBy?.automated ? "automated sync" : (initiatedBy?.username ?? "");
  const pruned = someOf(entry.pruned?.map(describeKey) ?? []);
  return [String(id), deployedAt, shortRevisions(revisionsOf(entry) ?? []), targets.join(", "), by, pruned].map(
    printable,
  );
}

/** An application's successful syncs as a table, the oldest first. */
export function historyText(history: readonly Entry[], { colors }: Style): string {
  const heads = ["ID", "DEPLOYED", "REVISION", "TARGET", "BY", history.some(({ pruned }) => pruned) ? "PRUNED" : ""];
  const [head = "", ...rows] = aligned([heads, ...history.map(cellsOf)]);
  return `${[colors.bold(head), ...rows].join("\n")}\n`;
}
