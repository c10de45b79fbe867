// A controller that Tercet cannot see as a workload gives itself away by what it writes.
import { expect, test } from "vitest";
import { ANNOTATION, timestamp } from "../src/model/index.ts";
import { startTercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { configMap } from "./support/manifests.ts";
import { serve } from "./support/serve.ts";
import { until } from "./support/until.ts";

const automated = { syncPolicy: { automated: { selfHeal: true } } };
const patchAs = (manager: string, { metadata }, patch: object) =>
  cluster.kubectl([
    "-n",
    metadata.namespace,
    "patch",
    "application",
    metadata.name,
    "--type=merge",
    `--field-manager=${manager}`,
    "-p",
    JSON.stringify(patch),
  ]);
const verdict = () => ({ status: { reconciledAt: timestamp(Date.now() + 1000), sync: { status: "OutOfSync" } } });

test.concurrent("serve goes on after copies of a status and requests, and stops at another's verdict", async () => {
  const { namespace, deploy } = await home();
  const app = await deploy({ "a.yaml": configMap("a") }, automated);
  await patchAs("argocd-application-controller", app.manifest, verdict());
  const server = await serve(namespace, cluster);
  await app.synced();
  const { metadata, ...backup } = await app.read();
  const saved = { ...backup, metadata: { name: metadata.name, namespace } };
  await app.synced(await app.push({ "b.yaml": configMap("b") }));

  for (const verb of ["apply", "replace"]) {
    await until(`kubectl ${verb} meets no conflict`, () => cluster.kubectl([verb, "-f", "-"], saved));
    await app.settled();
    await app.synced();
  }
  await patchAs("velero", app.manifest, {
    status: { ...backup.status, reconciledAt: timestamp(Date.now() - 3_600_000) },
  });
  await app.settled();
  await patchAs("argocd-server", app.manifest, { operation: { sync: {} }, status: { operationState: null } });
  await app.reaches("has been synced", ({ operationState }) => operationState?.phase === "Succeeded");
  await app.settled();

  await patchAs("elsewhere", app.manifest, verdict());
  const { code, stderr } = await server.exited;
  expect([code, stderr]).toEqual([2, expect.stringMatching(/Another controller has written a verdict .*"elsewhere"/)]);
  expect((await app.read()).status.sync.status).toBe("OutOfSync");
});

test.concurrent("an idle controller is asked at the start, and nothing is synced beside it", async () => {
  const { namespace, deploy } = await home();
  const app = await deploy({ "a.yaml": configMap("a") }, automated);
  await patchAs("elsewhere", app.manifest, { status: { sync: { status: "Synced" } } });
  const server = startTercet(["serve", "-n", namespace, "--listen", "127.0.0.1:0", "--allow-local-repos"], cluster);
  await until("a refresh is asked for", async () => (await app.read()).metadata.annotations?.[ANNOTATION.refresh]);
  await patchAs("elsewhere", app.manifest, { ...verdict(), metadata: { annotations: { [ANNOTATION.refresh]: null } } });
  const { code, stderr } = await server.exited;
  expect([code, stderr]).toEqual([2, expect.stringContaining("Another controller has written a verdict")]);
  const { metadata } = await app.read();
  expect([metadata.annotations?.[ANNOTATION.state], await app.live(configMap("a"))]).toEqual([undefined, undefined]);
});

test.concurrent("outside the home namespace, only that Application is given up", async () => {
  const [{ namespace, deploy, start }, tenant] = await Promise.all([home(), cluster.namespace("tenant")]);
  await cluster.create(configMap("argocd-cmd-params-cm", { "application.namespaces": tenant }, { namespace }));
  await cluster.patch(`/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/default`, {
    spec: { sourceNamespaces: [tenant] },
  });
  const errors: string[] = [];
  const log = { debug() {}, info() {}, warn() {}, error: (_, text: string) => errors.push(text) };
  const { controller, stop } = await start({ log });
  try {
    const files = { "a.yaml": configMap("a") };
    const [theirs, ours] = await Promise.all([
      deploy(files, automated, { namespace: tenant }),
      deploy(files, automated),
    ]);
    await theirs.synced();
    await theirs.settled();
    await patchAs("elsewhere", theirs.manifest, verdict());
    await until("it is noticed", () => errors.some((text) => text.includes("leaves it alone")));
    await theirs.push({ "b.yaml": configMap("b") });
    await ours.synced(await ours.push({ "b.yaml": configMap("b") }));
    expect([controller.applications.displaced.aborted, await theirs.live(configMap("b"))]).toEqual([false, undefined]);
  } finally {
    await stop();
  }
});
