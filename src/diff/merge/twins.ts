import { type JsonObject, own } from "../../model/index.ts";
import type { Site } from "./site.ts";

/** A pod's account has two names, and the server fills in each from the other. */
const TWINS = ["serviceAccountName", "serviceAccount"];

export const hasTwin = ({ address }: Site): boolean => TWINS.some((name) => name === address.at(-1));

/** Drops the server's copy of a field that the sync changes: left in place, it would bring the old value back. */
export function withoutStaleTwin({ desired, live }: Site, merged: JsonObject): JsonObject {
  const [old, copy] = TWINS.map((name) => own(live, name));
  if (old === undefined || old !== copy || TWINS.every((name) => merged[name] === old)) return merged;
  const isStale = (name: string): boolean => TWINS.includes(name) && own(desired, name) == null;
  return Object.fromEntries(Object.entries(merged).filter(([name]) => !isStale(name)));
}
