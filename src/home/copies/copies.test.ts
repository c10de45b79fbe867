import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../../model/index.ts";
import { unpack } from "./format.ts";
import { surplusOf } from "./store.ts";

const MiB = 1024 * 1024;
const secret = (name: string, second: number, data = "") => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: {
    name,
    creationTimestamp: new Date(second * 1000).toISOString(),
    labels: { "tercet.dev/deleted-from": name.slice(0, 1) },
    annotations: { "tercet.dev/bytes": String(MiB) },
  },
  data: { "objects.json.gz": gzipSync(data).toString("base64") },
});

test.each([
  [{}, []],
  [{ copySeconds: 8 }, ["a2", "b1"]],
  [{ copyBytes: 2 * MiB }, ["a2"]],
  [{ copyBytes: 2 * MiB, allCopiesBytes: 3 * MiB }, ["a2"]],
  [{ allCopiesBytes: 2 * MiB }, ["a2", "b1"]],
])("under %j, the surplus is %j", (limits, names) => {
  const all = [secret("b1", 1), secret("a4", 4), secret("a2", 2), secret("a3", 3)];
  expect(surplusOf(all, { ...DEFAULT_LIMITS, ...limits }, 10_000).map(({ metadata }) => metadata.name)).toEqual(names);
});

test.each([
  ['{"version":2}', "The Secret a was written by a later Tercet (format 2). Upgrade to read it."],
  ['{"version":1,"copies":[marker', "The Secret a is damaged, so the copies in it cannot be read."],
  ['{"version":1,"copies":[]}', "The Secret a is damaged, so the copies in it cannot be read."],
])("%s is refused", (text, message) => expect(unpack(secret("a", 0, text))).rejects.toThrow(message));
