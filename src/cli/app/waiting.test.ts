import { expect, test } from "vitest";
import { standingOf } from "./waiting.ts";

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
  expect(standingOf(app("Synced", "Healthy"), {})).toEqual({ reached: true });
  expect(standingOf(app("Synced", "Healthy", { operation: {} }), {}).why).toMatch(/under way/);
  expect(standingOf(app("OutOfSync", "Healthy"), {}).why).toBe("it is OutOfSync: Job seed");
  expect(standingOf(app("OutOfSync", "Healthy"), { health: true }).reached).toBe(true);
  expect(standingOf({ metadata: {} }, { health: true }).reached).toBe(false);
});

test("it gives up on a turn to Degraded and on a sync that has stopped", () => {
  expect(standingOf(app("Synced", "Degraded"), {})).toEqual({
    reached: false,
    why: "it is Degraded: Job seed: it failed",
    hopeless: true,
  });
  expect(standingOf(app("Synced", "Degraded"), {}, true).hopeless).toBe(false);
  expect(standingOf(app("Synced", "Degraded"), { health: true, degraded: true }).reached).toBe(true);
  expect(standingOf(app("OutOfSync", "Healthy", {}, [{ type: "SyncError", message: "stopped" }]), {})).toMatchObject({
    why: "stopped",
    hopeless: true,
  });
});

test("--resource looks at those objects alone", () => {
  expect(standingOf(app("OutOfSync", "Degraded"), { resource: ["apps:Deployment:shop/web"] }).reached).toBe(true);
  expect(standingOf(app("Synced", "Healthy"), { resource: ["apps:Deployment:wbe"] })).toMatchObject({
    reached: false,
    hopeless: true,
  });
});
