import type { ActivityEntry } from "../api/types.ts";
import { figure, matchesWords, shortRevision } from "../text/format.ts";
import { objectName } from "../text/objects.ts";
import { withLocalTimes } from "../text/time.ts";

const TITLES: Readonly<Record<string, string>> = {
  sync: "Sync",
  heal: "Self-heal",
  rollback: "Rollback",
  freeze: "Freeze",
  unfreeze: "Unfreeze",
  edit: "Edit",
  action: "Action",
  restore: "Restore",
  delete: "Deletion",
} satisfies Record<ActivityEntry["kind"], string>;

/** Whoever may edit an Application may edit its log, so a kind can be any word. */
export const titleOf = ({ kind, phase }: ActivityEntry): string =>
  `${Object.hasOwn(TITLES, kind) ? TITLES[kind] : kind}${phase === "Failed" ? " failed" : ""}`;

export const whoOf = ({ user, via, automated }: ActivityEntry): string | undefined =>
  user ?? via ?? (automated ? "automation" : undefined);

export function detailsOf({ revisions, author, message, until, fields, times }: ActivityEntry): string {
  const parts = [
    revisions?.map(shortRevision).join(", "),
    author && `commit by ${author.replace(/ <.*/, "")}`,
    message,
    until && withLocalTimes(`until ${until}`),
    fields?.join(", "),
    times && `${figure(times)} times`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export interface Touched {
  readonly verb: "deleted" | "created" | "changed";
  readonly count: number;
  readonly lines: readonly string[];
}

/** What was deleted comes first. */
export function touchedBy(entry: ActivityEntry): Touched[] {
  return (["deleted", "created", "changed"] as const).flatMap((verb) => {
    const [lines, omitted] = [entry[verb].map(objectName), Number(entry.omitted?.[verb]) || 0];
    if (lines.length + omitted === 0) return [];
    const rest = omitted > 0 ? [`and ${figure(omitted)} more, whose names were not kept`] : [];
    return { verb, count: lines.length + omitted, lines: [...lines, ...rest] };
  });
}

export function matchesEntry(
  search: string,
  entry: ActivityEntry & { application?: string; project?: string },
): boolean {
  const objects = touchedBy(entry).flatMap(({ verb, lines }) => [verb, ...lines]);
  const words = [entry.application, entry.project, titleOf(entry), whoOf(entry), detailsOf(entry), ...objects];
  return matchesWords(search, words.join(" "));
}
