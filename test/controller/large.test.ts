import { expect, onTestFinished, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, inNamespace } from "../support/manifests.ts";
import { serve } from "../support/serve.ts";
import { until } from "../support/until.ts";

const many = (count: number, prefix: string, data?: Record<string, string>) =>
  Array.from({ length: count }, (_, index) => configMap(`${prefix}${index}`, data));

test("a large application heals and takes commits object by object, and not while it is frozen", async () => {
  const { namespace, start, deploy } = await home();
  onTestFinished((await start()).stop);
  const files = Object.fromEntries(Array.from({ length: 5 }, (_, at) => [`${at}.yaml`, many(100, `c${at}-`)]));
  const app = await deploy(files, { syncPolicy: { automated: { prune: true, selfHeal: true } } });
  await app.synced();
  const [drifting, before] = [inNamespace(app.name, configMap("c0-1")), cluster.writes(app.name).length];
  const value = async () => (await cluster.get(drifting)).data.key;

  await cluster.patch(drifting, { data: { key: "drifted" } });
  await until("it is healed", async () => (await value()) === "value");
  await app.reaches("tells of the heal", ({ operationState: { phase, operation } }) => {
    return phase === "Succeeded" && operation.sync.resources?.[0].name === "c0-1";
  });
  await app.synced(await app.push({ "4.yaml": [configMap("c4-0", { key: "new" }), ...many(99, "c4-").slice(1)] }));
  const writes = cluster.writes(app.name).slice(before);
  expect(writes.map(({ verb, name }) => `${verb} ${name}`).sort()).toEqual([
    "delete c4-99",
    "patch c0-1",
    "patch c4-0",
  ]);

  await app.synced(await app.push({ "5.yaml": many(5, "c5-") }));
  expect((await tercet(["app", "freeze", app.name, "-n", namespace, "--reason", "a hotfix"], cluster)).code).toBe(0);
  await cluster.patch(drifting, { data: { key: "hotfix" } });
  await app.reaches("shows the drift", ({ sync }) => sync.status === "OutOfSync");
  await app.settled();
  expect(await value()).toBe("hotfix");
});

test("with little memory, large applications take turns, and one that cannot fit is refused alone", async () => {
  const { namespace, deploy } = await home();
  await serve(namespace, { kubeconfig: cluster.kubeconfig, env: { NODE_OPTIONS: "--max-old-space-size=200" } });
  const data = { text: "x".repeat(100_000) };
  const tooLarge = await deploy({ "a.yaml": many(400, "c", data) });
  const fitting = await Promise.all([1, 2, 3].map(() => deploy({ "a.yaml": many(150, "c", data) })));
  expect(await tooLarge.condition("ComparisonError")).toMatch(/takes about \d+ MiB.*Split the application/s);
  for (const app of fitting) await app.reaches("is compared", ({ resources }) => resources?.length === 150);
});
