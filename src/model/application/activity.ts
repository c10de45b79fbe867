import { deflateRawSync, inflateRawSync } from "node:zlib";
import { attempt } from "../attempt.ts";
import { isObject, jsonEqual } from "../json/json.ts";
import type { ActivityEntry, ObjectKey } from "../public.ts";
import { stateOf, withState } from "./state.ts";
import type { Application } from "./types.ts";

const VERSION = 1;

/** The log lies in the Application, so that it is written with the status. Every watcher holds it, so it stays small. */
export const ACTIVITY_CAP = { entries: 50, bytes: 8192, objects: 500, text: 300 };
/** What is left of a list once the log is full. */
const FEW_OBJECTS = 10;
const MOST_UNPACKED_BYTES = 8 * 1024 * 1024;

const LISTS = ["created", "changed", "deleted"] as const;
type List = (typeof LISTS)[number];

export type NewEntry = Omit<ActivityEntry, List> & Partial<Pick<ActivityEntry, List>>;

export const entryOf = (entry: NewEntry): ActivityEntry => ({
  ...entry,
  created: entry.created ?? [],
  changed: entry.changed ?? [],
  deleted: entry.deleted ?? [],
});

const isText = (value: unknown): boolean => typeof value === "string";
const isKey = (key: unknown): boolean =>
  isObject(key) && [key.group, key.kind, key.namespace, key.name].every((part) => isText(part));

/** Anyone who may edit the Application may edit the log. */
function isEntry(entry: unknown): boolean {
  if (!isObject(entry)) return false;
  const { at, kind, created, changed, deleted, revisions = [], fields = [], omitted: _, ...rest } = entry;
  return (
    [at, kind].every(isText) &&
    [created, changed, deleted].every((keys) => Array.isArray(keys) && keys.every(isKey)) &&
    [revisions, fields].every((texts) => Array.isArray(texts) && texts.every(isText)) &&
    Object.entries(rest).every(([name, value]) => name === "automated" || name === "times" || isText(value))
  );
}

/** The newest first. A log that is damaged, or of a later format, counts as empty. */
export function readActivity(log: string | undefined): ActivityEntry[] {
  const unpacked = (): Buffer =>
    inflateRawSync(Buffer.from(log ?? "", "base64"), { maxOutputLength: MOST_UNPACKED_BYTES });
  const stored: unknown = log && attempt(() => JSON.parse(unpacked().toString()));
  if (!isObject(stored) || stored.version !== VERSION || !Array.isArray(stored.entries)) return [];
  return stored.entries.filter(isEntry) as unknown as ActivityEntry[];
}

export const activityOf = (application: Application): ActivityEntry[] =>
  readActivity(attempt(() => stateOf(application))?.activity?.log);

const packed = (entries: readonly ActivityEntry[]): string =>
  deflateRawSync(JSON.stringify({ version: VERSION, entries })).toString("base64");

function shortened(entry: ActivityEntry, lists: readonly List[], most: number): ActivityEntry {
  const long = lists.filter((list) => entry[list].length > most);
  if (long.length === 0) return entry;
  const left = long.map((list): [List, number] => [list, entry[list].length - most + (entry.omitted?.[list] ?? 0)]);
  const kept = long.map((list): [List, ObjectKey[]] => [list, entry[list].slice(0, most)]);
  return { ...entry, ...Object.fromEntries(kept), omitted: { ...entry.omitted, ...Object.fromEntries(left) } };
}

/** Room is made first in the lists of what was written, then in those of what was deleted, and last by forgetting. */
function fitted(all: readonly ActivityEntry[]): string {
  const entries = all.slice(0, ACTIVITY_CAP.entries);
  let log = packed(entries);
  for (const lists of [["created", "changed"], ["deleted"]] as const)
    for (const [at, entry] of [...entries.entries()].reverse()) {
      if (log.length <= ACTIVITY_CAP.bytes) return log;
      entries[at] = shortened(entry, lists, FEW_OBJECTS);
      if (entries[at] !== entry) log = packed(entries);
    }
  while (log.length > ACTIVITY_CAP.bytes && entries.pop()) log = packed(entries);
  return log;
}

const clipped = (entry: ActivityEntry): ActivityEntry =>
  JSON.parse(
    JSON.stringify(shortened(entry, LISTS, ACTIVITY_CAP.objects), (_key, value: unknown) =>
      typeof value === "string" ? value.slice(0, ACTIVITY_CAP.text) : value,
    ),
  ) as ActivityEntry;

const workOf = ({ at: _at, startedAt: _startedAt, times: _times, ...work }: ActivityEntry): object => work;

/** Adds an entry. A fight or a failure that repeats is counted, so that it pushes nothing else out. */
export function withActivity(application: Application, given: NewEntry): Application {
  const [entry, entries] = [clipped(entryOf(given)), activityOf(application)];
  const [last, ...earlier] = entries;
  const repeats = (entry.kind === "heal" || entry.phase === "Failed") && last && jsonEqual(workOf(last), workOf(entry));
  const all = repeats
    ? [{ ...entry, startedAt: last.startedAt, times: (last.times ?? 1) + 1 }, ...earlier]
    : [entry, ...entries];
  return withState(application, { activity: { ...stateOf(application).activity, log: fitted(all) } });
}
