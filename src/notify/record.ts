// What has been sent, as Argo CD keeps it in an annotation: `[ONCEPER:][NAMESPACE:]TRIGGER:[INDEX].HASH:SERVICE:RECIPIENT`.
import { createHash } from "node:crypto";
import { ANNOTATION, type Application, annotationOf, isObject, tryParseJson } from "../model/index.ts";
import type { Subscription } from "./subscriptions.ts";

/** Keys, and the Unix seconds at which each was sent. */
export type SentRecord = ReadonlyMap<string, number>;
/** A key without a time is removed. */
export type RecordChanges = ReadonlyMap<string, number | undefined>;

const MOST_KEYS = 100;

export const hashOf = (when: string): string => createHash("sha1").update(when).digest("base64url");

export interface KeyParts extends Subscription {
  readonly oncePer?: string;
  readonly namespace?: string;
  readonly index?: number;
  readonly hash: string;
}

export function recordKey({ oncePer, namespace, trigger, index = 0, hash, service, recipient }: KeyParts): string {
  return `${[oncePer, namespace, trigger].filter(Boolean).join(":")}:[${index}].${hash}:${service}:${recipient}`;
}

/** The keys of a subscription, whatever the text of the condition was that made them. */
export function keysOf(
  record: SentRecord,
  { namespace, trigger, service, recipient }: Subscription & { namespace?: string },
): { key: string; oncePer: string }[] {
  const [name, end] = [namespace ? `${namespace}:${trigger}` : trigger, `:${service}:${recipient}`];
  return [...record.keys()].flatMap((key) => {
    const head = key.endsWith(end) ? /^(.*):\[\d+\]\.[\w-]+$/s.exec(key.slice(0, -end.length))?.[1] : undefined;
    if (head === name) return { key, oncePer: "" };
    return head?.endsWith(`:${name}`) ? { key, oncePer: head.slice(0, -name.length - 1) } : [];
  });
}

/** An annotation that cannot be read counts as empty. */
export function recordOf(application: Application, changes: RecordChanges = new Map()): SentRecord {
  const stored = tryParseJson(annotationOf(application, ANNOTATION.notified));
  const record = new Map(Object.entries(isObject(stored) ? stored : {}).map(([key, at]) => [key, Number(at) || 0]));
  for (const [key, at] of changes) {
    if (at === undefined) record.delete(key);
    else record.set(key, at);
  }
  return record;
}

/** The oldest keys make room, but never those `inUse`: their messages would be sent again. */
export function withRecord(application: Application, changes: RecordChanges, inUse: ReadonlySet<string>): Application {
  const isKept = (key: string): number => Number(inUse.has(key) || changes.has(key));
  const kept = [...recordOf(application, changes)]
    .sort(([a, aAt], [b, bAt]) => isKept(b) - isKept(a) || bAt - aAt)
    .filter(([key], index) => index < MOST_KEYS || isKept(key))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const { [ANNOTATION.notified]: _old, ...annotations } = application.metadata.annotations ?? {};
  if (kept.length > 0) annotations[ANNOTATION.notified] = JSON.stringify(Object.fromEntries(kept));
  return { ...application, metadata: { ...application.metadata, annotations } };
}
