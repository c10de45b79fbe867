import { expect, onTestFinished, test } from "vitest";
import { application } from "../../../test/support/manifests.ts";
import { silentLog } from "../../platform/index.ts";
import { Workers } from "./workers.ts";

const KEY = "argocd/shop";
const newFence = () => ({ beforeWrite() {} });

/** Workers for one Application, on a clock that stands still. */
function leading() {
  const shop = application("shop", { repoURL: "https://git.example.invalid/shop.git" }, { uid: "1" });
  const lead = { fence: undefined };
  const services = {
    applications: { get: () => shop, all: () => [shop] },
    events: { emit() {} },
    waiting: new Set(),
    comparisons: new Map(),
    departed: new Map(),
    clock: { now: () => 0, after: () => () => {} },
    log: silentLog,
  };
  const workers = new Workers(services, { fenceOf: () => lead.fence }, () => false);
  onTestFinished(() => workers.stop());
  return { workers, lead, services };
}

test("a start that was queued before a shard was gained takes no answer of Git's from before that", () => {
  const { workers, lead } = leading();
  lead.fence = newFence();
  void workers.reviewAll(2000);
  workers.review(KEY, 1000);
  expect(workers.get(KEY).state.wanted.notBefore).toBe(2000);
});

test("a refresh is not lost on an application whose worker has yet to start", () => {
  const { workers, lead } = leading();
  lead.fence = newFence();
  void workers.reviewAll(1000);
  workers.refresh(KEY, 2000);
  expect(workers.get(KEY).state.wanted.notBefore).toBe(2000);
});

test("a shard that is lost and gained again gets a new worker, since the old one's fence stays shut", () => {
  const { workers, lead } = leading();
  lead.fence = newFence();
  workers.review(KEY);
  const old = workers.get(KEY);
  lead.fence = newFence();
  workers.review(KEY);
  expect([old.signal.aborted, workers.get(KEY).services.fence]).toEqual([true, lead.fence]);
});

test("an Application that is gone is remembered as deleted, and one that another replica leads is not", () => {
  const { workers, lead, services } = leading();
  for (const fence of [newFence(), undefined, newFence()]) {
    lead.fence = fence;
    workers.review(KEY);
  }
  expect(services.departed.size).toBe(0);
  services.applications.get = () => undefined;
  workers.review(KEY);
  expect(services.departed.get(KEY).metadata).toMatchObject({ name: "shop", deletionTimestamp: expect.any(String) });
});
