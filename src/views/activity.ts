import { type ActivityEntry, printable, shortRevisions } from "../model/index.ts";
import { aligned, nameOf, type Style } from "./text.ts";

const MOST_WRITTEN = 10;

function whoOf({ user, via, automated, author }: ActivityEntry): string {
  const committer = author && `commit by ${author.replace(/ <.*/, "")}`;
  return [user ?? via ?? (automated && "automation"), committer].filter(Boolean).join(", ");
}

function whatOf({ revisions, message, until, fields, phase, times }: ActivityEntry): string {
  const parts = [revisions && shortRevisions(revisions), message, until && `until ${until}`, fields?.join(", ")];
  return [...parts, phase === "Failed" && "failed", times && `${times} times`].filter(Boolean).join(", ");
}

function objectLines(entry: ActivityEntry): string[] {
  return (["deleted", "created", "changed"] as const).flatMap((list) => {
    const shown = list === "deleted" ? entry[list] : entry[list].slice(0, MOST_WRITTEN);
    const more = entry[list].length - shown.length + (Number(entry.omitted?.[list]) || 0);
    return [...shown.map((key) => `${list} ${nameOf(key)}`), ...(more > 0 ? [`${list} ${more} more`] : [])];
  });
}

/** An application's activity as a table, with each entry's objects below it. */
export function activityText(entries: readonly ActivityEntry[], { colors }: Style): string {
  const cells = entries.map((entry) => [entry.at, entry.kind, whoOf(entry), whatOf(entry)].map(printable));
  const [head = "", ...rows] = aligned([["TIME", "WHAT", "BY", "DETAILS"], ...cells]);
  const lines = entries.flatMap((entry, at) => [rows[at], ...objectLines(entry).map((line) => `    ${line}`)]);
  return `${[colors.bold(head), ...lines].join("\n")}\n`;
}
