import { type JsonObject, stringifyJson } from "../../model/index.ts";
import { batchesOf, type LongList } from "../long-list.ts";

/** The JSON of a filtered list, in parts that are made as the client reads them. */
export async function* partsOf(list: LongList, filter: (reply: unknown) => unknown): AsyncIterable<Buffer> {
  const { items: wanted, ...rest } = filter({ ...list, items: [] }) as JsonObject;
  if (!wanted) return yield Buffer.from(stringifyJson(rest));
  let lead = stringifyJson({ ...rest, items: [] }).slice(0, -"]}".length);
  for await (const items of batchesOf(list)) {
    yield Buffer.from(lead + stringifyJson((filter({ items }) as JsonObject).items).slice(1, -1));
    lead = ",";
  }
  yield Buffer.from("]}");
}
