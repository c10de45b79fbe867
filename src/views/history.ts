import { type HistoryEntry, printable, shortRevisions, sourcesOf } from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { aligned, type Style } from "./text.ts";

function cellsOf(entry: HistoryEntry): string[] {
  const { id, deployedAt, initiatedBy } = entry;
  const targets = sourcesOf(entry).map(({ targetRevision }) => targetRevision || "HEAD");
  const by = initiatedBy?.automated ? "automated sync" : (initiatedBy?.username ?? "");
  return [String(id), deployedAt, shortRevisions(revisionsOf(entry) ?? []), targets.join(", "), by].map(printable);
}

/** An application's successful syncs as a table, the oldest first. */
export function historyText(history: readonly HistoryEntry[], { colors }: Style): string {
  const heads = ["ID", "DEPLOYED", "REVISION", "TARGET", "BY"];
  const [head = "", ...rows] = aligned([heads, ...history.map(cellsOf)]);
  return `${[colors.bold(head), ...rows].join("\n")}\n`;
}
