import {
  ANNOTATION,
  annotationOf,
  type FieldSchema,
  isSecret,
  type Json,
  keyOf,
  type KubeObject,
  numberAt,
  own,
  type Path,
  stringAt,
  stringifyJson,
  tryParseJson,
} from "../../model/index.ts";
import { siteId } from "../merge/decision.ts";
import { siteAt } from "../merge/list-items.ts";
import { contentOf, foldStringData } from "../prepare.ts";
import type { Site } from "../merge/site.ts";
import { pemBlocksIn } from "./certificates.ts";
import {
  decoded,
  fingerprintOf,
  type Line,
  matchedParts,
  partsAround,
  partsAt,
  type Span,
  type Text,
  textOf,
} from "./text.ts";

/** A rendered object with values that its chart generates anew each time, and what the cluster has of it. */
export interface Holder {
  readonly object: KubeObject;
  /** Each with the value that it has when nothing is left to chance, where that is known. */
  readonly generated: readonly { readonly path: Path; readonly standIn?: Json }[];
  readonly live?: KubeObject;
  readonly schema?: FieldSchema;
  /** A hook, or an object that cannot be read: its absence is no reason to renew anything else. */
  readonly passing?: boolean;
  /** Whether its live values may be copied into other objects. */
  readonly shares: boolean;
}

/** What an object records of one made-up field, as it was written. */
export interface Mark {
  /** The fingerprint of what Git put into it. */
  readonly of: string;
  /** The render that made its certificates and keys. */
  readonly batch?: string;
  /** Where its random strings and other made-up lines lie in a text of this length. */
  readonly length?: number;
  readonly spans?: readonly Span[];
  readonly lines?: readonly Line[];
}

export interface Field {
  readonly holder: Holder;
  readonly path: Path;
  readonly label: string;
  readonly fresh: Json;
  readonly text?: Text;
  /** The certificates and keys that were made up in it. */
  readonly blocks: readonly string[];
  readonly fingerprint: string;
  readonly live?: Json;
  readonly mark?: Mark;
  /** The cluster has it, and Git has not changed what goes into it. */
  readonly current: boolean;
  /** For each span, the random string that the cluster has, where that can be told. */
  readonly liveParts: readonly (string | undefined)[];
  /** By their index here, the cluster's made-up lines in which Git has changed nothing. */
  readonly liveLines: ReadonlyMap<number, string>;
}

const RECORD_VERSION = 1;

export const recordText = (marks: ReadonlyMap<string, Mark>): string =>
  stringifyJson({ version: RECORD_VERSION, fields: Object.fromEntries(marks) });

/** A record that is damaged, or of a later version, is none: the values are then kept. */
function recordOf(live: KubeObject | undefined): Json | undefined {
  const record = tryParseJson(live && annotationOf(live, ANNOTATION.generated));
  return own(record, "version") === RECORD_VERSION ? own(record, "fields") : undefined;
}

const isSpan = (value: Json): boolean => Array.isArray(value) && value.length === 2 && value.every(Number.isInteger);

const isLine = (value: Json): boolean =>
  Array.isArray(value) && Number.isInteger(value[0]) && typeof value[1] === "string";

const listOf = <T>(value: Json | undefined, isValid: (item: Json) => boolean): T[] | undefined =>
  Array.isArray(value) && value.every(isValid) ? (value as T[]) : undefined;

function markOf(entry: Json | undefined): Mark | undefined {
  const of = stringAt(entry, "of");
  if (of === undefined) return undefined;
  const [spans, lines] = [listOf<Span>(own(entry, "spans"), isSpan), listOf<Line>(own(entry, "lines"), isLine)];
  return { of, batch: stringAt(entry, "batch"), length: numberAt(entry, "length"), spans, lines };
}

/** What stands before each span on its line, such as `password = `. */
const captionsOf = (text: string, spans: readonly Span[]): string[] =>
  partsAround(text, spans)
    .slice(0, -1)
    .map((part) => part.slice(part.lastIndexOf("\n") + 1));

/** The strings at the recorded places. They go by their captions, and else by their order. */
function recordedParts(text: Text, live: string, { spans, length }: Mark): (string | undefined)[] | undefined {
  if (!spans || length !== live.length) return undefined;
  const [parts, before, now] = [partsAt(live, spans), captionsOf(live, spans), captionsOf(text.text, text.spans)];
  const isUnique = (caption: string, all: readonly string[]): boolean =>
    all.filter((it) => it === caption).length === 1;
  const byCaption = now.map((it) => (isUnique(it, now) && isUnique(it, before) ? before.indexOf(it) : -1));
  const unclaimed = parts.filter((_, index) => !byCaption.includes(index));
  const pairsUp = parts.length === now.length;
  return byCaption.map((index) => parts[index] ?? (pairsUp ? unclaimed.shift() : undefined));
}

/** Lines that look alike go by their order. */
function recordedLines(text: Text, live: string, { lines = [], length }: Mark): [number, string][] {
  const [stored, left] = [live.split("\n"), length === live.length ? [...lines] : []];
  return text.lines.flatMap(([index, fingerprint]): [number, string][] => {
    const at = left.findIndex(([, recorded]) => recorded === fingerprint);
    const line = at < 0 ? undefined : stored[left.splice(at, 1)[0]?.[0] ?? -1];
    return line === undefined ? [] : [[index, line]];
  });
}

/** Whether a text lacks a line that is Git's own, since the stand-ins leave it as it is. */
function lacksLine(live: string, fresh: string, standIn = ""): boolean {
  const [has, fixed] = [new Set(live.split("\n")), new Set(standIn.split("\n"))];
  return fresh.split("\n").some((line) => line.trim() !== "" && fixed.has(line) && !has.has(line));
}

function fieldAt(holder: Holder, site: Site, path: Path, standIn: Json | undefined, record: Json | undefined): Field {
  const [label, fresh, live] = [siteId(site), site.desired ?? null, site.live ?? undefined];
  const text = textOf(fresh, standIn, isSecret(keyOf(holder.object)) && path[0] === "data" ? 1 : 0);
  const [mark, fingerprint] = [markOf(own(record, label)), fingerprintOf(standIn)];
  const liveText = text && decoded(live, text.layers);
  const changed = mark !== undefined && mark.of !== fingerprint;
  const matched = text?.exact && liveText !== undefined && !changed ? matchedParts(text, liveText) : undefined;
  const recorded = text && liveText !== undefined && mark ? recordedParts(text, liveText, mark) : undefined;
  const fixed = text && decoded(standIn, text.layers);
  // With no record, only the text around what is made up can show that Git has moved.
  const differsAround =
    !mark && text && liveText !== undefined && (text.exact ? !matched : lacksLine(liveText, text.text, fixed));
  const given = pemBlocksIn(fixed);
  return {
    holder,
    path,
    label,
    fresh,
    text,
    blocks: pemBlocksIn(text?.text).filter((block) => !given.includes(block)),
    fingerprint,
    live,
    mark,
    current: live !== undefined && !changed && !differsAround,
    liveParts: matched ?? recorded ?? [],
    liveLines: new Map(text && liveText !== undefined && mark ? recordedLines(text, liveText, mark) : []),
  };
}

/** A Secret's `stringData` is taken as the `data` that it becomes. */
export const asStored = (object: KubeObject): KubeObject => (isSecret(keyOf(object)) ? foldStringData(object) : object);

export function fieldsOf(holder: Holder): Field[] {
  const { object, generated, live, schema } = holder;
  const desired = contentOf(asStored(object), true);
  const root: Site = {
    address: [],
    desired,
    lastApplied: undefined,
    live: live && contentOf(live, true),
    schema,
    owners: [],
    ignores: undefined,
  };
  const record = recordOf(live);
  return generated.flatMap(({ path, standIn }) => {
    const isPlain = isSecret(keyOf(object)) && path[0] === "stringData";
    const stored = isPlain ? path.with(0, "data") : path;
    const site = siteAt(root, stored);
    if (site?.desired === undefined) return [];
    const wrapped = isPlain && typeof standIn === "string";
    return fieldAt(holder, site, stored, wrapped ? Buffer.from(standIn).toString("base64") : standIn, record);
  });
}
