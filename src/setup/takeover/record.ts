// The record of a takeover: the ConfigMap tercet-takeover. A change is noted there before it is made.
import { gunzipSync, gzipSync } from "node:zlib";
import * as z from "zod";
import {
  attempt,
  isObject,
  type JsonObject,
  type KubeObject,
  numberAt,
  stringAt,
  TercetError,
  tryParseJson,
} from "../../model/index.ts";
import { PART_OF_LABEL } from "../install/manifests.ts";

export const RECORD_NAME = "tercet-takeover";

const VERSION = 1;
const KEY = { changes: "record.json", verdicts: "verdicts.json.gz" };

const patchSchema = z.custom<JsonObject>(isObject);

const changeSchema = z.object({
  object: z.object({ apiVersion: z.string(), kind: z.string(), namespace: z.string(), name: z.string() }),
  created: z.boolean().optional(),
  /** Merge patches: what was written, and what takes it back. */
  set: patchSchema.optional(),
  restore: patchSchema.optional(),
});

const verdictSchema = z.object({
  sync: z.string(),
  health: z.string(),
  revisions: z.array(z.string()),
  /** When the last sync began. */
  syncedAt: z.string(),
  /** What a sync would do, such as `prune ConfigMap shop/flags`. */
  work: z.array(z.string()),
});

const recordSchema = z.object({
  changes: z.array(changeSchema),
  /** Tercet's verdicts have been held against Argo CD's, and its automation may run. */
  checked: z.boolean(),
  /** Argo CD's last ones, by application. */
  verdicts: z.record(z.string(), verdictSchema).optional(),
});

export type Change = z.infer<typeof changeSchema>;
export type Target = Change["object"];
export type Verdict = z.infer<typeof verdictSchema>;
export type Verdicts = Readonly<Record<string, Verdict>>;
export type TakeoverRecord = z.infer<typeof recordSchema>;

export const EMPTY_RECORD: TakeoverRecord = { changes: [], checked: false };

export const targetOf = ({ apiVersion, kind, metadata: { namespace = "", name = "" } }: KubeObject): Target => ({
  apiVersion,
  kind,
  namespace,
  name,
});

export const isSameTarget = (a: Target, b: Target): boolean =>
  a.kind === b.kind && a.namespace === b.namespace && a.name === b.name;

/** Two merge patches as one. Unlike applying one to the other, it keeps the nulls. */
function overlaid(under: JsonObject = {}, over: JsonObject = {}): JsonObject {
  const both = Object.entries(over).map(([key, value]) => {
    const lower = under[key];
    return [key, isObject(lower) && isObject(value) ? overlaid(lower, value) : value];
  });
  return { ...under, ...(Object.fromEntries(both) as JsonObject) };
}

/** A repeated run finds its own work, so the first note of what a field was is the one that stays. */
export function withChange(record: TakeoverRecord, change: Change): TakeoverRecord {
  const earlier = record.changes.find(({ object }) => isSameTarget(object, change.object));
  if (!earlier) return { ...record, changes: [...record.changes, change] };
  if (earlier.created) return record;
  const merged = change.created
    ? change
    : { ...change, set: overlaid(earlier.set, change.set), restore: overlaid(change.restore, earlier.restore) };
  return { ...record, changes: record.changes.map((each) => (each === earlier ? merged : each)) };
}

export const writeRecord = ({ verdicts, ...rest }: TakeoverRecord, namespace: string): KubeObject => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { name: RECORD_NAME, namespace, labels: { [PART_OF_LABEL]: "tercet" } },
  data: { [KEY.changes]: JSON.stringify({ version: VERSION, ...rest }, null, 1) },
  // Those of 10,000 applications would not fit as text.
  ...(verdicts && { binaryData: { [KEY.verdicts]: gzipSync(JSON.stringify(verdicts)).toString("base64") } }),
});

export function readRecord(configMap: KubeObject): TakeoverRecord {
  const title = `The ConfigMap ${configMap.metadata.namespace}/${RECORD_NAME}`;
  const stored = tryParseJson(stringAt(configMap, "data", KEY.changes));
  if ((numberAt(stored, "version") ?? 0) > VERSION)
    throw new TercetError(`${title} was written by a later Tercet, so nothing was changed. Use that version.`);
  const packed = stringAt(configMap, "binaryData", KEY.verdicts);
  const unpack = (text: string): unknown => JSON.parse(gunzipSync(Buffer.from(text, "base64")).toString());
  const verdicts = packed === undefined ? undefined : (attempt(() => unpack(packed)) ?? null);
  const read = isObject(stored) && stored.version === VERSION && recordSchema.safeParse({ ...stored, verdicts }).data;
  if (read) return read;
  throw new TercetError(
    `${title} is not the record of a takeover, or is damaged, so nothing was changed. Restore it, or delete it and give up "tercet takeover --undo".`,
  );
}
