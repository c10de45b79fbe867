import {
  ANNOTATION,
  annotationOf,
  describeKey,
  isObject,
  type Json,
  jsonEqual,
  type KubeObject,
  keyId,
  keyOf,
  type ObjectKey,
  own,
  type Path,
  stringifyJson,
  toPointer,
  valueAt,
  type Warning,
} from "../../model/index.ts";
import type { GeneratedField, RenderedObject } from "../types.ts";

/** An object with something made up that cannot be kept as well as the rest. */
export interface UnstableObject extends ObjectKey {
  /** The fields that vary even with stand-ins. None where the object's name is made up. */
  readonly pointers: readonly string[];
}

/** Further renders of the same input. */
interface OtherRenders {
  /** With a stand-in for whatever is made up. */
  readonly fixed: readonly RenderedObject[];
  /** The same again. */
  readonly check: readonly RenderedObject[];
  /** The template text that each stand-in replaced. A chart may pass such text on without evaluating it. */
  readonly originals: ReadonlyMap<string, string>;
}

const MOST_SHOWN = 10;

export const sameObjects = (first: readonly RenderedObject[], second: readonly RenderedObject[]): boolean =>
  first.length === second.length && first.every(({ object }, index) => jsonEqual(object, second[index]?.object));

function differingPaths(a: unknown, b: unknown, path: Path): Path[] {
  if (jsonEqual(a, b)) return [];
  if (Array.isArray(a) && Array.isArray(b) && a.length === b.length) {
    return a.flatMap((item, index) => differingPaths(item, b[index], [...path, index]));
  }
  if (!isObject(a) || !isObject(b)) return [path];
  const shared = Object.keys(a).filter((key) => own(b, key) !== undefined);
  const [onlyInA, onlyInB] = [a, b].map((side) => Object.keys(side).length - shared.length);
  // As many keys under other names: the keys are made up, so the map is one value.
  if (onlyInA && onlyInA === onlyInB && path.length > 0) return [path];
  return shared.flatMap((key) => differingPaths(a[key], b[key], [...path, key]));
}

/** For each object, its counterpart in another render: the one of its name, or else the next of its kind and template. */
function counterparts(items: readonly RenderedObject[], render: readonly RenderedObject[]): (KubeObject | undefined)[] {
  const left = new Map<string, RenderedObject[]>();
  const idOf = (object: KubeObject): string => keyId(keyOf(object));
  for (const item of render) left.set(idOf(item.object), [...(left.get(idOf(item.object)) ?? []), item]);
  const byName = items.map(({ object }) => left.get(idOf(object))?.shift());
  const renamed = [...left.values()].flat();
  return byName.map((found, index): KubeObject | undefined => {
    if (found) return found.object;
    const at = renamed.findIndex(
      ({ object, origin }) => object.kind === items[index]?.object.kind && origin === items[index]?.origin,
    );
    return at < 0 ? undefined : renamed.splice(at, 1)[0]?.object;
  });
}

function isPassedOn(real: Json | undefined, fixed: Json | undefined, originals: OtherRenders["originals"]): boolean {
  if (typeof real !== "string" || typeof fixed !== "string") return false;
  const restored = (text: string): string =>
    [...originals].reduce((rest, [standIn, original]) => rest.replaceAll(standIn, () => original), text);
  const decoded = (text: string): string => Buffer.from(text, "base64").toString();
  if (real.includes("{{")) return restored(fixed) === real;
  return decoded(real).includes("{{") && restored(decoded(fixed)) === decoded(real);
}

const isHook = (object: KubeObject): boolean =>
  annotationOf(object, ANNOTATION.hook) !== undefined || annotationOf(object, "helm.sh/hook") !== undefined;

const isName = (path: Path): boolean => toPointer(path) === "/metadata/name";

const isWithin = (path: Path, outer: Path): boolean => outer.every((step, index) => step === path[index]);

function fieldsOf(
  object: KubeObject,
  fixed: KubeObject,
  check: KubeObject,
  { originals }: OtherRenders,
): GeneratedField[] {
  const unsteady = differingPaths(fixed, check, []).filter((path) => valueAt(object, ...path) !== undefined);
  const steady = differingPaths(object, fixed, [])
    .filter((path) => !unsteady.some((other) => isWithin(path, other) || isWithin(other, path)))
    .map((path) => ({ path, standIn: valueAt(fixed, ...path) }))
    .filter(({ path, standIn }) => !isPassedOn(valueAt(object, ...path), standIn, originals));
  return [...steady, ...unsteady.map((path) => ({ path }))];
}

/** The objects, each with the fields on which the renders disagree. */
export function markGenerated(
  rendered: readonly RenderedObject[],
  others: OtherRenders,
): { objects: RenderedObject[]; unstable: UnstableObject[] } {
  const fixed = counterparts(rendered, others.fixed);
  const compared = rendered.map(({ object, origin }, index) => ({ object: fixed[index] ?? object, origin }));
  const check = counterparts(compared, others.check);
  const found = rendered.map((item, index) => {
    const other = fixed[index] ?? item.object;
    return { item, fields: fieldsOf(item.object, other, check[index] ?? other, others) };
  });

  // An object with a new name is another object, and whatever refers to it must follow.
  const renamed = found.filter(({ fields }) => fields.some(({ path }) => isName(path))).map(({ item }) => item.object);
  const namesOne = (value: Json | undefined): boolean =>
    renamed.some(({ metadata }) => stringifyJson(value).includes(String(metadata.name)));
  const objects = found.map(({ item, fields }) => {
    const generated = fields.map((field) =>
      namesOne(valueAt(item.object, ...field.path)) ? { ...field, alwaysNew: true } : field,
    );
    return generated.length > 0 ? { ...item, generated } : item;
  });
  const unstable = found.flatMap(({ item: { object }, fields }): UnstableObject[] => {
    if (isHook(object)) return [];
    if (renamed.includes(object)) return [{ ...keyOf(object), pointers: [] }];
    const pointers = fields.filter(({ standIn }) => standIn === undefined).map(({ path }) => toPointer(path));
    return pointers.length > 0 ? [{ ...keyOf(object), pointers }] : [];
  });
  return { objects, unstable };
}

const advice = (object: UnstableObject): string =>
  object.pointers.length === 0
    ? `${describeKey(object)} gets a new name at each render; give it a fixed one.`
    : `${describeKey(object)} keeps ${object.pointers.join(", ")} even when Git changes what goes into it; set a fixed value, or renew it with sync --regenerate.`;

/** It holds no values. */
export function unstableWarnings(objects: readonly UnstableObject[]): Warning[] {
  if (objects.length === 0) return [];
  const lines = [
    "A chart renders differently each time, in a way that cannot be followed.",
    ...objects.slice(0, MOST_SHOWN).map(advice),
    ...(objects.length > MOST_SHOWN ? [`${objects.length - MOST_SHOWN} more objects differ.`] : []),
  ];
  return [{ type: "NonDeterministicRenderWarning", message: lines.join(" ") }];
}
