import { type JsonObject, own } from "../../model/index.ts";
import type { Site } from "./site.ts";

/** A pod's account has two names, and the server fills in each from the other. */
const ACCOUNT_FIELDS = ["serviceAccountName", "serviceAccount"];

export const isAccountField = ({ address }: Site): boolean => ACCOUNT_FIELDS.some((name) => name === address.at(-1));

/** Drops the server's copy of a field that the sync changes: left in place, it would bring the old value back. */
export function withoutStaleAlias({ desired, live }: Site, merged: JsonObject): JsonObject {
  const [old, copy] = ACCOUNT_FIELDS.map((name) => own(live, name));
  if (old === undefined || old !== copy || ACCOUNT_FIELDS.every((name) => merged[name] === old)) return merged;
  const isStale = (name: string): boolean => ACCOUNT_FIELDS.includes(name) && own(desired, name) == null;
  return Object.fromEntries(Object.entries(merged).filter(([name]) => !isStale(name)));
}
