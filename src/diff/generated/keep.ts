import { createHash } from "node:crypto";
import {
  ANNOTATION,
  isSecret,
  type Json,
  jsonEqual,
  type KubeObject,
  keyOf,
  isObject,
  own,
  type Path,
  stringifyJson,
  withAnnotations,
  withValuesAt,
} from "../../model/index.ts";
import { type Family, familiesOf, pemBlocksIn } from "./certificates.ts";
import { asStored, type Field, fieldsOf, type Holder, type Mark, recordText } from "./fields.ts";
import { decoded, encoded, filled, partsAt, type Text, withLines } from "./text.ts";

/** An object with the made-up values that the cluster has already, and with their record. */
export interface Kept {
  /** Fit to be shown: where it is no Secret, it has taken no value from one. */
  readonly object: KubeObject;
  /** What is to be written, where that has. */
  readonly completed?: KubeObject;
  /** The fields that stay as they are. */
  readonly kept: readonly Path[];
}

/** For a string that this render made up, the one that the cluster has in its place. */
type Known = ReadonlyMap<string, string>;

/** A shorter string might stand in a text, or in two fields, by chance. */
const SHORTEST_SEARCHED = 8;

const digest = (algorithm: string) => (text: string) => createHash(algorithm).update(text).digest("hex");
const SPELLINGS: readonly ((text: string) => string)[] = [
  (text) => text,
  (text) => Buffer.from(text).toString("base64"),
  digest("sha256"),
  digest("sha1"),
];

const partsOf = ({ text }: Field): string[] => (text ? partsAt(text.text, text.spans) : []);
const isOpaque = ({ text }: Field): boolean => !text?.spans.length;

/** What a field tells of the cluster's values. `stays` says whether its whole value does. */
function pairsIn(field: Field, stays: boolean): [string, string][] {
  const { text, live, liveParts } = field;
  const zip = (fresh: readonly string[], old: readonly (string | undefined)[]): [string, string][] =>
    fresh.flatMap((part, index) => (old[index] === undefined ? [] : [[part, old[index]]]));
  const liveText = text && decoded(live, text.layers);
  if (!text || liveText === undefined) return [];
  const [blocks, liveBlocks] = [pemBlocksIn(text.text), pemBlocksIn(liveText)];
  return [
    ...zip(partsOf(field), liveParts),
    ...(stays && blocks.length === liveBlocks.length ? zip(blocks, liveBlocks) : []),
    ...(stays && isOpaque(field) && blocks.length === 0 ? zip([text.text], [liveText]) : []),
  ];
}

function knownFrom(fields: readonly Field[], stays: (field: Field) => boolean): Known {
  const pairs = fields.filter(({ holder }) => holder.shares).flatMap((field) => pairsIn(field, stays(field)));
  // Of two that disagree, the first counts.
  return new Map(pairs.toReversed());
}

/**
 * An authority's key is in no object, so a certificate cannot be added to those that exist. Where one is needed, or an
 * interrupted sync has left some old and some new, all are renewed.
 */
function mustRenew({ members }: Family<Field>): boolean {
  const lasting = members.filter(({ holder }) => !holder.passing);
  const counted = lasting.length > 0 ? lasting : members;
  const current = members.filter((field) => field.current);
  const known = knownFrom(current, () => true);
  const batches = new Set(counted.filter((field) => field.current).map(({ mark }) => mark?.batch));
  return (
    batches.size > 1 || counted.some((field) => !field.current && !field.blocks.every((block) => known.has(block)))
  );
}

const isChecksum = ({ path, fresh }: Field): boolean =>
  ["annotations", "labels"].includes(String(path.at(-2))) && typeof fresh === "string" && /^[\da-f]{8,}$/.test(fresh);

/** Whether Git has changed an entry of a Secret or ConfigMap that the cluster has. */
function hasNewData(holder: Holder, fields: readonly Field[]): boolean {
  const madeUp = fields.filter((field) => field.holder === holder && field.current).map(({ path }) => path[1]);
  const data = own(asStored(holder.object), "data");
  return Object.entries(isObject(data) ? data : {}).some(
    ([key, value]) => holder.live && !madeUp.includes(key) && value !== own(own(holder.live, "data"), key),
  );
}

/** The fields that follow from values which are being made anew, and so cannot stay. */
function outdated(fields: readonly Field[], known: Known, renewed: ReadonlySet<Field>): Field[] {
  const newParts = (field: Field): string[] =>
    partsOf(field).filter((part, at) => !field.current && field.liveParts[at] === undefined && !known.has(part));
  const fresh = fields.filter((field) => !field.holder.passing && (renewed.has(field) || newParts(field).length > 0));
  const spellings = fresh
    .flatMap(newParts)
    .filter((part) => part.length >= SHORTEST_SEARCHED)
    .flatMap((part) => SPELLINGS.map((spell) => spell(part)));
  // A checksum does not say what it covers. It is there to restart the pods that use an object, and those name it.
  const sourcesOf = (some: readonly Field[]): Holder[] =>
    [...new Set(some.map(({ holder }) => holder))].filter(({ object }) =>
      ["Secret", "ConfigMap"].includes(object.kind),
    );
  const remade = sourcesOf(fresh);
  const edited = sourcesOf(fields).filter((holder) => hasNewData(holder, fields));
  // One that has a record shows Git's edits by its own fingerprint.
  const coversNew = ({ holder, mark }: Field): boolean =>
    [...remade, ...(mark ? [] : edited)].some(({ object }) =>
      stringifyJson(holder.object.spec ?? null).includes(stringifyJson(object.metadata.name)),
    );
  return fields.filter(
    (field) =>
      isOpaque(field) &&
      ((isChecksum(field) && coversNew(field)) || spellings.some((it) => field.text?.text.includes(it))),
  );
}

function substituted(text: string, known: Known): string {
  const long = [...known].filter(([fresh]) => fresh.length >= SHORTEST_SEARCHED);
  const replace = (rest: string, [fresh, old]: [string, string]): string =>
    SPELLINGS.reduce((each, spell) => each.replaceAll(spell(fresh), () => spell(old)), rest);
  return long.reduce(replace, text);
}

type Places = Pick<Mark, "length" | "spans" | "lines">;

/** The places of a text's made-up lines, if it has as many lines as the render's. */
function linesIn(written: string | undefined, text: Text | undefined): Places {
  const fits = text?.lines.length && written?.split("\n").length === text.text.split("\n").length;
  return fits ? { length: written.length, lines: text.lines } : {};
}

/** A field's value after the sync, and where what is made up then lies. */
function valueOf(field: Field, isRenewed: boolean, known: Known): { value: Json; places: Places } {
  const { fresh, live, liveParts, mark } = field;
  const parts = partsOf(field);
  const canRebuild = field.text?.exact && parts.every((_, at) => liveParts[at] !== undefined);
  if (field.current && !isRenewed && live !== undefined && !canRebuild) {
    const { length, spans, lines } = mark ?? linesIn(decoded(live, field.text?.layers ?? 0), field.text);
    return { value: live, places: { length, spans, lines } };
  }
  if (!field.text) return { value: fresh, places: {} };
  const text = isRenewed ? field.text : withLines(field.text, field.liveLines);
  const result = filled(
    text,
    parts.map((part, at) => liveParts[at] ?? known.get(part) ?? part),
  );
  const whole = text.exact ? result.text : substituted(result.text, known);
  const spans = parts.length > 0 &&
    whole.length === result.text.length && { length: whole.length, spans: result.spans };
  return { value: encoded(whole, text.layers), places: { ...spans, ...linesIn(whole, text) } };
}

/** Decides, for all of an application's objects at once, which made-up values stay and what the others become. */
export function keepGeneratedValues(holders: readonly Holder[]): Kept[] {
  const byHolder = holders.map((holder) => ({ holder, fields: fieldsOf(holder) }));
  const all = byHolder.flatMap(({ fields }) => fields);
  const renewed = new Set<Field>();
  const batches = new Map<Field, string | undefined>();
  for (const family of familiesOf(all)) {
    const renews = mustRenew(family);
    const batch = renews ? family.batch : family.members.find(({ current }) => current)?.mark?.batch;
    for (const field of family.members) batches.set(field, batch);
    for (const field of renews ? family.members : []) renewed.add(field);
  }
  const stays = (field: Field): boolean => field.current && !renewed.has(field);
  for (const field of outdated(all, knownFrom(all, stays), renewed)) renewed.add(field);
  const known = knownFrom(all, stays);
  const inSecret = ({ object }: Holder): boolean => isSecret(keyOf(object));
  const outsideSecrets = all.filter(({ holder }) => !inSecret(holder));
  const openlyKnown = knownFrom(outsideSecrets, stays);

  return byHolder.map(({ holder, fields }) => {
    const resultsWith = (sources: Known) =>
      fields.map((field) => ({ field, path: field.path, ...valueOf(field, renewed.has(field), sources) }));
    const results = resultsWith(known);
    const marks = results.map(({ field, places }): [string, Mark] => [
      field.label,
      { of: field.fingerprint, batch: batches.get(field), ...places },
    ]);
    const record = { [ANNOTATION.generated]: recordText(new Map(marks)) };
    const objectWith = (values: typeof results): KubeObject =>
      withAnnotations(withValuesAt(asStored(holder.object), values), record);
    const completed = objectWith(results);
    // Otherwise anyone who may see the diff of a branch could have a template print a live password.
    const object = inSecret(holder) ? completed : objectWith(resultsWith(openlyKnown));
    return {
      object,
      completed: jsonEqual(object, completed) ? undefined : completed,
      kept: results.filter(({ field, value }) => jsonEqual(value, field.live)).map(({ path }) => path),
    };
  });
}
