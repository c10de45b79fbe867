import { afterAll, expect, test } from "vitest";
import { apiServer } from "../support/api.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, deployment, inNamespace, job, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const api = await apiServer();
afterAll(api.stop);
const { admin } = api;

async function synced(files) {
  const app = await api.deploy(files);
  await admin.ok("POST", `${app.argo}/sync`, {});
  await app.reaches("has been synced", ({ operationState }) => operationState?.phase === "Succeeded");
  return app;
}

test.concurrent("the tree follows owner references through an operator's kinds, and hides their Secrets", async () => {
  const group = `${api.namespace}.example.com`;
  const schema = { openAPIV3Schema: { type: "object" } };
  const definition = (kind: string, plural: string) => ({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: "Namespaced",
      names: { kind, plural },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  const custom = (kind: string) => ({ apiVersion: `${group}/v1`, kind, metadata: { name: "one" } });
  const app = await synced({
    "all.yaml": [definition("Vault", "vaults"), definition("Lock", "locks"), custom("Vault")],
  });
  const below = ({ apiVersion, kind, metadata: { name, uid } }, child) =>
    cluster.create(
      inNamespace(app.name, {
        ...child,
        metadata: { ...child.metadata, ownerReferences: [{ apiVersion, kind, name, uid }] },
      }),
    );
  const lock = await below(await cluster.get(inNamespace(app.name, custom("Vault"))), custom("Lock"));
  await below(lock, secret("key", { key: "open-sesame" }));
  await cluster.create(inNamespace(app.name, configMap("unrelated")));

  const { nodes } = await until("the tree reaches the Secret", async () => {
    const tree = await admin.get(`${app.argo}/resource-tree`);
    return tree.nodes.some(({ kind }) => kind === "Secret") && tree;
  });
  const placed = nodes.filter(({ namespace }) => namespace).map(({ kind, parentRefs }) => [kind, parentRefs?.[0].kind]);
  expect(placed).toEqual([
    ["Vault", undefined],
    ["Lock", "Vault"],
    ["Secret", "Lock"],
  ]);
  const { manifest } = await admin.get(`${app.argo}/resource?kind=Secret&namespace=${app.name}&resourceName=key`);
  expect(JSON.parse(manifest).data.key).toContain("<hidden");
});

test.concurrent("a followed log and a streamed tree go on with the pods of a rollout", async () => {
  const saying = (text: string) => deployment("web", { podAnnotations: { "tercet.dev/simulate-log": text } });
  const app = await synced({ "web.yaml": saying("first") });
  const logs = await admin.stream(`${app.argo}/logs?follow=true&tailLines=1`);
  const trees = await admin.stream(`/api/v1/stream/applications/${app.name}/resource-tree`);
  const old = await logs.sees("the first pod's line", ({ content }) => content === "first");
  await cluster.patch(inNamespace(app.name, saying("")), saying("second\nthird"));
  const { podName } = await logs.sees("the new pod's first line", ({ content }) => content === "second");
  expect(podName).not.toBe(old.podName);
  await trees.sees("the new pod", ({ nodes }) => nodes.some(({ name }) => name === podName));
  await until("its other line", () => logs.lines.some(({ result }) => result.content === "third"));
  expect(logs.lines.filter(({ result }) => result.content === "first")).toHaveLength(1);
  logs.close();
  trees.close();
});

test.concurrent("a hook that a sync has left is listed until it goes, and counts for neither status", async () => {
  const hook = job("notify", { simulate: "fail" }, { annotations: { "argocd.argoproj.io/hook": "PostSync" } });
  const app = await api.deploy({ "all.yaml": [configMap("a"), hook] });
  await admin.ok("POST", `${app.argo}/sync`, {});
  await app.reaches(
    "lists the failed hook",
    ({ operationState, resources }) => operationState?.finishedAt && resources[1]?.health?.status === "Degraded",
  );
  const { sync, health, resources, operationState } = (await app.read()).status;
  expect([sync.status, health.status, resources[1].hook, resources[1].status]).toEqual([
    "Synced",
    "Healthy",
    true,
    undefined,
  ]);
  expect(operationState.syncResult.resources[0].images).toEqual([hook.spec.template.spec.containers[0].image]);
  await cluster.delete(inNamespace(app.name, hook));
  await app.reaches("lists it no more", ({ resources }) => resources.length === 1);
});
