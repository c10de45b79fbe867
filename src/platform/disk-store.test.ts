import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { silentLog } from "./index.ts";
import { DiskStore } from "./disk-store.ts";

test("the store stays within its size", async () => {
  const folder = mkdtempSync(join(tmpdir(), "tercet-store-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const store = new DiskStore(folder, 10_000, silentLog);
  for (let key = 0; key < 50; key++) await store.set(`key-${key}`, Buffer.alloc(500, key));
  const kept = readdirSync(folder);
  expect(kept.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0)).toBeLessThanOrEqual(10_000);
  expect(await store.get(kept[0])).toEqual(Buffer.alloc(500, Number(kept[0].slice(4))));
});
