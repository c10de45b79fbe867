import { expect, onTestFinished, test, vi } from "vitest";
import { configMap } from "../../../test/support/manifests.ts";
import { readSettings, track, trackingOf } from "../../model/index.ts";
import { WatchedKind } from "./watched-kind.ts";

const tracking = trackingOf(readSettings({}));
const version = (resourceVersion: string, key: string) =>
  track(configMap("flags", { key }, { namespace: "shop", resourceVersion }), "shop", "shop", tracking);

test("an object reads the same once it has rested and been packed, and a later version replaces it", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const [first, second] = [version("1", "größer 🙂"), version("2", "later")];
  const cluster = {
    closed: new AbortController().signal,
    pages: () => [{ first: true, resourceVersion: "1", items: [first] }],
    watch: () => [new Promise(() => {})],
  };
  const observer = { touch() {} };
  const kind = new WatchedKind(cluster, { kind: "ConfigMap" }, { tracking, onOwned() {}, onEvent() {} });
  await kind.informer.ready;

  await vi.advanceTimersByTimeAsync(60_000);
  expect(vi.getTimerCount()).toBe(0);
  expect([await kind.get("shop", "flags", observer), ...kind.ownedBy("shop", () => true)]).toEqual([first, first]);
  kind.written(second, observer);
  expect(await kind.get("shop", "flags", observer)).toEqual(second);
});
