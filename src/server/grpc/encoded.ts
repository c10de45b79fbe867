import type { Json } from "../../model/index.ts";
import { batchesOf, isLongList } from "../long-list.ts";
import { codec } from "./protocol.ts";

/** A long list is encoded in parts: protobuf reads messages that follow each other as one, and joins their lists. */
export async function encoded(type: string, reply: unknown): Promise<Uint8Array> {
  if (!isLongList(reply)) return codec.encode(type, reply as Json);
  const parts: Uint8Array[] = [];
  for await (const items of batchesOf(reply)) parts.push(codec.encode(type, { ...reply, items }));
  return Buffer.concat(parts);
}
