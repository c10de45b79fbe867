import { setImmediate as nextTurn } from "node:timers/promises";
import { isObject, type Json, type JsonObject } from "../model/index.ts";

const ITEMS_AT_ONCE = 100;

/** A reply with so many items that to encode it in one go would hold up the process. */
export type LongList = JsonObject & { readonly items: Json[] };

export const isLongList = (reply: unknown): reply is LongList =>
  isObject(reply) && Array.isArray(reply.items) && reply.items.length > ITEMS_AT_ONCE;

/** The items, a few in each turn of the event loop. */
export async function* batchesOf({ items }: LongList): AsyncIterable<Json[]> {
  for (let at = 0; at < items.length; at += ITEMS_AT_ONCE) {
    yield items.slice(at, at + ITEMS_AT_ONCE);
    await nextTurn();
  }
}
