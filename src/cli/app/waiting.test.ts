import { expect, test } from "vitest";
import { waitStateOf } from "./waiting.ts";

const resources = [
  {
    group: "apps",
    kind: "Deployment",
    namespace: "shop",
    name: "web",
    status: "Synced",
    health: { status: "Healthy" },
  },
  {
    group: "batch",
    kind: "Job",
    namespace: "shop",
    name: "seed",
    status: "OutOfSync",
    health: { status: "Degraded", message: "it failed" },
  },
];
const app = (sync: string, health: string, more = {}, conditions = []) => ({
  metadata: {},
  status: { sync: { status: sync }, health: { status: health }, resources, conditions },
  ...more,
});

test("with no condition it waits for the operation, the sync and health", () => {
  expect(waitStateOf(app("Synced", "Healthy"), {})).toEqual({ reached: true });
  expect(waitStateOf(app("Synced", "Healthy", { operation: {} }), {}).why).toMatch(/under way/);
  expect(waitStateOf(app("OutOfSync", "Healthy"), {}).why).toBe("it is OutOfSync: Job seed");
  expect(waitStateOf(app("OutOfSync", "Healthy"), { health: true }).reached).toBe(true);
  expect(waitStateOf({ metadata: {} }, { health: true }).reached).toBe(false);
});

test("it gives up on a turn to Degraded and on a sync that has stopped", () => {
  expect(waitStateOf(app("Synced", "Degraded"), {})).toEqual({
    reached: false,
    why: "it is Degraded: Job seed: it failed",
    hopeless: true,
  });
  expect(waitStateOf(app("Synced", "Degraded"), {}, true).hopeless).toBe(false);
  expect(waitStateOf(app("Synced", "Degraded"), { health: true, degraded: true }).reached).toBe(true);
  expect(waitStateOf(app("OutOfSync", "Healthy", {}, [{ type: "SyncError", message: "stopped" }]), {})).toMatchObject({
    why: "stopped",
    hopeless: true,
  });
});

test("--resource looks at those objects alone", () => {
  expect(waitStateOf(app("OutOfSync", "Degraded"), { resource: ["apps:Deployment:shop/web"] }).reached).toBe(true);
  expect(waitStateOf(app("Synced", "Healthy"), { resource: ["apps:Deployment:wbe"] })).toMatchObject({
    reached: false,
    hopeless: true,
  });
});
