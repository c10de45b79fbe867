import { type FieldSchema, isObject, type Json, own } from "../../model/index.ts";
import type { Address } from "./address.ts";
import { type Ignores, ignoresBelow } from "./ignores.ts";
import { type Owners, ownersOfField } from "./owners.ts";

/** One place in an object, with its value in each of the three states. */
export interface Site {
  readonly address: Address;
  readonly desired: Json | undefined;
  readonly lastApplied: Json | undefined;
  readonly live: Json | undefined;
  readonly schema: FieldSchema | undefined;
  readonly owners: Owners;
  readonly ignores: Ignores;
  /**
   * Set where Git's version is the whole truth: in an atomic value, whose parts share its owners, and in what is
   * replaced: a list item whose key has changed, or an object under `Replace=true`.
   */
  readonly within?: "atomic" | "replaced";
  /** The enclosing list or atomic value. If the server leaves that as it is, nothing in it differs. */
  readonly enclosure?: Site;
  /** Git has null here or above. */
  readonly nulled?: boolean;
  /** It lies in free-form content, where a null is a value like any other. */
  readonly freeForm?: boolean;
  /** The nearest struct or list item around it that Git has dropped. */
  readonly dropped?: Site;
}

export const isItem = ({ address }: Site): boolean => typeof address.at(-1) === "object";

export const isEmpty = (value: Json | undefined): boolean =>
  typeof value === "object" && value !== null && Object.keys(value).length === 0;

const FREE_FORM: FieldSchema = { type: "any" };

export const schemaOfField = (schema: FieldSchema | undefined, name: string): FieldSchema | undefined =>
  schema?.type === "any" ? FREE_FORM : (schema?.properties?.get(name) ?? schema?.values);

export const schemaOfItems = (schema: FieldSchema | undefined): FieldSchema | undefined =>
  schema?.type === "any" ? FREE_FORM : schema?.items;

/** Whether the server stores a field without knowing it, and so stores a null there too. */
export const isFreeForm = (schema: FieldSchema | undefined, name: string): boolean =>
  schemaOfField(schema, name)?.type === "any" &&
  !schemaOfField(schema, name)?.quantity &&
  !schema?.properties?.has(name);

/** A struct has fixed fields, which the server may default. Any other object is a map, whose entries stand alone. */
export const isStruct = ({ schema }: Site): boolean => Boolean(schema?.properties?.size);

export const isKeyedList = (schema: FieldSchema | undefined): boolean =>
  schema?.listType === "set" || (schema?.listType === "map" && Boolean(schema.listKeys?.length));

/** Whether the value is owned and replaced as one. */
export function isAtomic({ desired, live, schema }: Site): boolean {
  const value = desired ?? live;
  return Array.isArray(value) ? !isKeyedList(schema) : !isObject(value) || Boolean(schema?.atomic);
}

/** The part of a site that its children inherit. */
export function inheritedBy(site: Site): Pick<Site, "within" | "enclosure" | "nulled" | "dropped"> {
  const { within, enclosure, dropped } = site;
  const nulled = site.nulled || site.desired === null;
  if (within === "atomic") return { within, enclosure, nulled, dropped };
  if (isAtomic(site)) return { within: "atomic", enclosure: site, nulled, dropped };
  return { within, enclosure: undefined, nulled, dropped };
}

export function fieldOf(site: Site, name: string): Site {
  const { within, enclosure, nulled, dropped } = inheritedBy(site);
  const [lastApplied, live] = [own(site.lastApplied, name), own(site.live, name)];
  const freeForm = isFreeForm(site.schema, name);
  return {
    freeForm,
    within,
    enclosure,
    nulled,
    dropped,
    address: [...site.address, name],
    desired: own(site.desired, name),
    // An applied null means no value, unless the server stored it as one.
    lastApplied: lastApplied === null && live !== null && !freeForm ? undefined : lastApplied,
    live,
    schema: schemaOfField(site.schema, name),
    owners: within === "atomic" ? site.owners : ownersOfField(site.owners, name),
    ignores: ignoresBelow(site.ignores, name, name),
  };
}

/** The fields that Git or the cluster has, in Git's order. */
export function fieldNames({ desired, live }: Site): string[] {
  const names = (value: Json | undefined): string[] => (isObject(value) ? Object.keys(value) : []);
  return [...new Set([...names(desired), ...names(live)])];
}
