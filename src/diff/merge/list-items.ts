import {
  canonicalJson,
  type FieldSchema,
  type Json,
  own,
  type Path,
  stringAt,
  stringifyJson,
} from "../../model/index.ts";
import type { ItemStep } from "./address.ts";
import { ignoresBelow, ruleAt } from "./ignores.ts";
import { controllerOwnsItem, type Owners, ownersOfItems } from "./owners.ts";
import { fieldOf, inheritedBy, isKeyedList, schemaOfField, schemaOfItems, type Site } from "./site.ts";

/** An item of a list, with its index on each side that has it. */
export interface Item {
  readonly site: Site;
  readonly inDesired: number | undefined;
  readonly inLive: number | undefined;
  /** An earlier item has the same key. */
  readonly repeats: boolean;
}

/** How the items of one list are told apart. */
interface ItemKeys {
  /** One id for each item; equal keys are numbered. */
  ids(list: readonly Json[], side?: "desired" | "live"): string[];
  /** The fields that name an item; none where it is a scalar or has only its index. */
  readonly keys: readonly string[];
}

const asList = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : []);
const nameOf = (item: Json | undefined): string | undefined => stringAt(item, "name");

function numbered(keys: readonly string[]): string[] {
  const seen = new Map<string, number>();
  return keys.map((key) => {
    const count = (seen.get(key) ?? 0) + 1;
    seen.set(key, count);
    return `${key}#${count}`;
  });
}

function keyOfItem(schema: FieldSchema | undefined, item: Json): string {
  if (schema?.listType !== "map") return canonicalJson(item);
  // The server reads an absent or empty key as its default: `protocol` as TCP.
  const keyValue = (key: string): Json | undefined =>
    own(item, key) || (schema.items?.properties?.get(key)?.default ?? own(item, key));
  return canonicalJson(schema.listKeys?.map(keyValue));
}

const hasUniqueNames = (list: readonly Json[]): boolean =>
  list.every(nameOf) && new Set(list.map(nameOf)).size === list.length;

/** Whether the items of an atomic list can be paired by name. */
export const pairsByName = ({ desired, live }: Site): boolean =>
  hasUniqueNames(asList(desired)) && hasUniqueNames(asList(live));

function identityOf(site: Site): ItemKeys {
  const { schema } = site;
  if (isKeyedList(schema)) {
    const keys = schema?.listType === "map" ? (schema.listKeys ?? []) : [];
    return { keys, ids: (list) => numbered(list.map((item) => keyOfItem(schema, item))) };
  }
  if (pairsByName(site)) return { keys: ["name"], ids: (list) => list.map((item) => nameOf(item) ?? "") };
  // By position, with ignored items counted apart, so that an injected one does not shift the rest.
  const isIgnored = (index: number, side?: string): boolean =>
    Boolean(
      ruleAt(side === "desired" ? ignoresBelow(site.ignores, index) : ignoresBelow(site.ignores, undefined, index)),
    );
  return { keys: [], ids: (list, side) => numbered(list.map((_, index) => String(isIgnored(index, side)))) };
}

const repeats = ({ schema }: Site, id: string): boolean => isKeyedList(schema) && !id.endsWith("#1");

function stepTo(site: Site, identity: ItemKeys, id: string, item: Json, index: number): ItemStep {
  const find = (list: readonly Json[]): number => identity.ids(list).indexOf(id);
  const keys = identity.keys.filter((key) => own(item, key) !== undefined);
  const text = (value: Json | undefined): string => (typeof value === "string" ? value : stringifyJson(value));
  const occurrence = repeats(site, id) ? ` ${id.slice(id.lastIndexOf("#"))}` : "";
  if (site.schema?.listType === "set") {
    return { index, find, label: text(item) + occurrence, selector: `[] | select(. == ${stringifyJson(item)})` };
  }
  if (keys.length === 0) return { index, find, label: String(index) };
  const label = keys.map((key) => text(own(item, key))).join("/");
  const tests = keys.map((key) => `.${key} == ${stringifyJson(own(item, key))}`);
  return { index, find, label: label + occurrence, selector: `[] | select(${tests.join(" and ")})` };
}

/** Pairs Git's items with the live ones and the last-applied ones. Git's come first, in their order. */
export function itemsOf(site: Site): Item[] {
  const [desired, lastApplied, live] = [asList(site.desired), asList(site.lastApplied), asList(site.live)];
  const identity = identityOf(site);
  const indexed = (ids: string[]): Map<string, number> => new Map(ids.map((id, index) => [id, index]));
  const [desiredIds, liveIds] = [identity.ids(desired, "desired"), identity.ids(live, "live")];
  const [appliedAt, unpaired] = [indexed(identity.ids(lastApplied, "desired")), indexed(liveIds)];

  const inherited = inheritedBy(site);
  const owners = ownersOfItems(inherited.within === "atomic" ? [] : site.owners, (key) => keyOfItem(site.schema, key));
  const ownersAt = (inLive: number | undefined): Owners => {
    if (inherited.within === "atomic") return site.owners;
    return inLive === undefined ? [] : (owners.get(keyOfItem(site.schema, live[inLive] ?? null)) ?? []);
  };

  const paired = desiredIds.map((id) => {
    const inLive = unpaired.get(id);
    unpaired.delete(id);
    return inLive;
  });

  /** The live item that is Git's under another key, such as a port whose number was edited. */
  const takeRekeyed = (id: string, name: string | undefined): number | undefined => {
    if (name === undefined || !isKeyedList(site.schema) || identity.keys.includes("name")) return undefined;
    const isNewInGit = site.lastApplied !== undefined && !appliedAt.has(id);
    for (const [liveId, inLive] of unpaired) {
      if (nameOf(live[inLive]) !== name || controllerOwnsItem(ownersAt(inLive))) continue;
      if (isNewInGit && !appliedAt.has(liveId)) continue;
      unpaired.delete(liveId);
      return inLive;
    }
    return undefined;
  };

  const item = (id: string, inDesired: number | undefined, inLive: number | undefined, rekeyed = false): Item => {
    const [mine, theirs] = [desired[inDesired ?? -1], live[inLive ?? -1]];
    const step = stepTo(site, identity, id, mine ?? theirs ?? null, inLive ?? inDesired ?? 0);
    const inApplied = appliedAt.get(id) ?? appliedAt.get(liveIds[inLive ?? -1] ?? "");
    const name = nameOf(mine) ?? "";
    const byName: ItemStep = {
      ...step,
      label: name,
      selector: `[] | select(.name == ${stringifyJson(name)})`,
      find: (list) => [step.find(list), list.findIndex((other) => nameOf(other) === name)].find((at) => at >= 0) ?? -1,
    };
    const itemSite: Site = {
      ...inherited,
      within: inherited.within ?? (rekeyed ? "replaced" : undefined),
      enclosure: inherited.enclosure ?? site,
      address: [...site.address, rekeyed ? byName : step],
      desired: mine,
      lastApplied: lastApplied[inApplied ?? -1],
      live: theirs,
      schema: schemaOfItems(site.schema),
      owners: ownersAt(inLive),
      ignores: ignoresBelow(site.ignores, inDesired, inLive),
    };
    return { site: itemSite, inDesired, inLive, repeats: repeats(site, id) };
  };

  const fromGit = desiredIds.map((id, inDesired) => {
    const rekeyed = paired[inDesired] === undefined ? takeRekeyed(id, nameOf(desired[inDesired])) : undefined;
    return item(id, inDesired, paired[inDesired] ?? rekeyed, rekeyed !== undefined);
  });
  return [...fromGit, ...[...unpaired].map(([id, inLive]) => item(id, undefined, inLive))];
}

/** The site at a path of Git's object. The cluster may have its list items in other places. */
export const siteAt = (root: Site, path: Path): Site | undefined =>
  path.reduce<Site | undefined>((site, step) => {
    if (!site) return undefined;
    if (typeof step === "string") return fieldOf(site, step);
    return itemsOf(site).find(({ inDesired }) => inDesired === step)?.site;
  }, root);

export function hasDuplicateKeys(value: Json | undefined, schema: FieldSchema | undefined): boolean {
  if (!schema || schema.type === "any" || typeof value !== "object" || value === null) return false;
  if (!Array.isArray(value)) {
    return Object.entries(value).some(([name, item]) => hasDuplicateKeys(item, schemaOfField(schema, name)));
  }
  if (isKeyedList(schema) && new Set(value.map((item) => keyOfItem(schema, item))).size < value.length) return true;
  return value.some((item) => hasDuplicateKeys(item, schema.items));
}

/** Whether the cluster has Git's items in Git's order. */
export function isInOrder(fromGit: readonly Item[]): boolean {
  const places = fromGit.flatMap(({ inLive }) => inLive ?? []);
  return places.every((place, index) => place > (places[index - 1] ?? -1));
}

/** Git's items in Git's order, in the places that they hold among the others. A new one follows its predecessor. */
export function arrange<T extends Item>(fromGit: readonly T[], others: readonly T[]): T[] {
  const runs: T[][] = [];
  let leading: T[] = [];
  for (const item of fromGit) {
    if (item.inLive !== undefined) {
      runs.push([...leading, item]);
      leading = [];
    } else (runs.at(-1) ?? leading).push(item);
  }
  const places = fromGit.flatMap(({ inLive }) => inLive ?? []).sort((a, b) => a - b);
  // Duplicates are told apart by their order, so none of Git's may be moved behind another manager's.
  const placeOf = ({ inLive = 0, repeats }: T): number =>
    repeats && !isInOrder(fromGit) ? Number.MAX_SAFE_INTEGER : inLive;
  const placed = [
    ...runs.map((items, index) => ({ items, place: places[index] ?? 0 })),
    ...others.map((item) => ({ items: [item], place: placeOf(item) })),
  ];
  return [...placed.sort((a, b) => a.place - b.place).flatMap(({ items }) => items), ...leading];
}

/** The labels of Git's items that the cluster has, in the order of each state that holds them all. */
export function orders(
  fromGit: readonly Item[],
  list: Site,
): Record<"desired" | "live", string[]> & { lastApplied?: string[] } {
  const shared = fromGit.filter(({ inLive }) => inLive !== undefined);
  const sortedBy = (position: (item: Item) => number): string[] =>
    shared.toSorted((a, b) => position(a) - position(b)).map(({ site }) => (site.address.at(-1) as ItemStep).label);
  const appliedAt = ({ site }: Item): number => asList(list.lastApplied).indexOf(site.lastApplied ?? null);
  return {
    desired: sortedBy(({ inDesired }) => inDesired ?? 0),
    live: sortedBy(({ inLive }) => inLive ?? 0),
    lastApplied: shared.every((item) => appliedAt(item) >= 0) ? sortedBy(appliedAt) : undefined,
  };
}
