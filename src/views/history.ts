import { type HistoryEntry, printable, shortRevisions, sourcesOf } from "../model/index.ts";
import { revisionsOf } from "../sync/index.ts";
import { pad, type Style, widthOf } from "./text.ts";

function cellsOf(entry: HistoryEntry): string[] {
  const { id, deployedAt, initiatedBy } = entry;
  const targets = sourcesOf(entry).map(({ targetRevision }) => targetRevision || "HEAD");
  const by = initiatedBy?.automated ? "automated sync" : (initiatedBy?.username ?? "");
  return [String(id), deployedAt, shortRevisions(revisionsOf(entry) ?? []), targets.join(", "), by].map(printable);
}

/** An application's successful syncs as a table, the oldest first. */
export function historyText(history: readonly HistoryEntry[], { colors }: Style): string {
  const heads = ["ID", "DEPLOYED", "REVISION", "TARGET", "BY"];
  const rows = history.map(cellsOf);
  const widths = heads.map((head, column) => Math.max(head.length, ...rows.map((row) => widthOf(row[column] ?? ""))));
  const line = (row: readonly string[]): string =>
    row
      .map((cell, column) => pad(cell, widths[column] ?? 0))
      .join("  ")
      .trimEnd();
  return `${[colors.bold(line(heads)), ...rows.map(line)].join("\n")}\n`;
}
