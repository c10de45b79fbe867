import { isObject, type Json, type JsonObject, own, setOwn } from "../../model/index.ts";
import { itemsOf } from "./list-items.ts";
import { hasRole, onlyWeApplied } from "./owners.ts";
import { fieldNames, fieldOf, isAtomic, isEmpty, type Site } from "./site.ts";

/** The part of a live value that our next apply would delete by leaving it out. */
export function ourPart(site: Site): Json | undefined {
  const { live, owners } = site;
  if (live === undefined || site.within === "atomic") return live;
  if (!hasRole(owners, "applied")) return undefined;
  const whole = { ...site, desired: undefined, ignores: undefined };
  if (isAtomic(whole) || isEmpty(live)) return onlyWeApplied(owners) ? live : undefined;
  if (Array.isArray(live)) {
    return itemsOf(whole).flatMap((item) => {
      const part = ourPart(item.site);
      return part === undefined ? [] : [withKeys(part, item.site.live, site)];
    });
  }
  const part: JsonObject = {};
  for (const name of fieldNames(whole)) {
    const value = ourPart(fieldOf(whole, name));
    if (value !== undefined) setOwn(part, name, value);
  }
  return part;
}

/** An applied list item must carry its key, even an ignored one. A default is left out, or we would come to own it. */
export function withKeys(sent: Json, value: Json | undefined, { schema }: Site): Json {
  if (!isObject(sent)) return sent;
  const isMissing = (key: string): boolean =>
    own(sent, key) === undefined && own(value, key) !== schema?.items?.properties?.get(key)?.default;
  const missing = (schema?.listKeys ?? []).filter(isMissing);
  return { ...sent, ...Object.fromEntries(missing.map((key) => [key, own(value, key)])) };
}
