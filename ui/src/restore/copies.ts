import type { AppId, ObjectKey, RestoredObject, SavedObject } from "../api/types.ts";
import { objectId, objectName } from "../text/objects.ts";
import { withLocalTimes } from "../text/time.ts";

const CAUSES: Readonly<Record<SavedObject["cause"], string>> = {
  prune: "Pruned",
  cascade: "Deleted with the application",
  namespace: "Deleted with its namespace",
};

/** A copy goes back to where it was, also if its application has since moved to another cluster. */
const placeOf = ({ server }: SavedObject): string =>
  server === "https://kubernetes.default.svc" ? "" : ` in ${server}`;

export const copyName = (copy: SavedObject): string => objectName(copy) + placeOf(copy);

export function noteOf({ cause, savedAt, expiresAt, exists, onlyByName }: SavedObject): string {
  const state = exists ? " It exists again." : onlyByName ? " It would run again." : "";
  return withLocalTimes(`${CAUSES[cause]} at ${savedAt}. Kept until ${expiresAt}.${state}`);
}

/** What "all" ticks: nothing that exists, and nothing that would run again. */
export const usualOf = (items: readonly SavedObject[]): string[] =>
  items.filter(({ exists, onlyByName }) => !exists && !onlyByName).map(objectId);

export const tickedOf = (items: readonly SavedObject[], ids: ReadonlySet<string>): ObjectKey[] =>
  items
    .filter((each) => !each.exists && ids.has(objectId(each)))
    .map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }));

/** A preview's objects as lines: those that were ticked, those that come along, and those that are left alone. */
export function sortedOut(
  preview: readonly SavedObject[],
  ticked: readonly ObjectKey[],
): Record<"named" | "along" | "existing", string[]> {
  const ids = new Set(ticked.map(objectId));
  const lines = (wanted: (each: SavedObject) => unknown): string[] =>
    preview.filter(wanted).map((each) => `${copyName(each)}${each.onlyByName ? ": it runs again" : ""}`);
  return {
    named: lines((each) => !each.exists && ids.has(objectId(each))),
    along: lines((each) => !each.exists && !ids.has(objectId(each))),
    existing: lines((each) => each.exists),
  };
}

export const linesWith = (items: readonly RestoredObject[], wanted: RestoredObject["outcome"]): string[] =>
  items
    .filter(({ outcome }) => outcome === wanted)
    // The server's reason for a skip names a flag of the command.
    .map((each) => [objectName(each), wanted !== "skipped" && each.message].filter(Boolean).join(": "));

/** `NAME`, or `NAMESPACE/NAME`. The server takes an empty namespace for its own. */
export function appIdIn(text: string): AppId | undefined {
  const [, namespace = "", name] = /^(?:([a-z\d][a-z\d-]*)\/)?([a-z\d][a-z\d.-]*)$/.exec(text.trim()) ?? [];
  return name ? { namespace, name } : undefined;
}
