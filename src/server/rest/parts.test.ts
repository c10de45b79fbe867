import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { fieldFilter } from "./fields.ts";
import { partsOf } from "./parts.ts";

const items = Array.from({ length: 250 }, (_, index) => ({ metadata: { name: `é${index}` }, spec: { index } }));

test.each(["", "items.spec", "-items.spec", "metadata", "-items", "-metadata", "other"])(
  "the parts of a long list with fields=%s make the whole",
  async (fields) => {
    const [list, filter] = [{ items, metadata: { resourceVersion: "7" } }, fieldFilter(fields)];
    expect(JSON.parse(await text(partsOf(list, filter)))).toEqual(filter(list));
  },
);
