// What a controller deletes where it may not list everything.
import { afterAll, expect, test } from "vitest";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, deployment, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const user = await cluster.user([]);
const apiVersion = "rbac.authorization.k8s.io/v1";
const metadata = { name: user.name };
const rules = [
  { apiGroups: ["argoproj.io", "apps"], resources: ["*"], verbs: ["*"] },
  { apiGroups: [""], resources: ["configmaps", "secrets", "events"], verbs: ["*"] },
  { apiGroups: [""], resources: ["serviceaccounts"], verbs: ["get", "create", "update", "patch", "delete"] },
];
await cluster.create({ apiVersion, kind: "ClusterRole", metadata, rules });
await cluster.create({
  apiVersion,
  kind: "ClusterRoleBinding",
  metadata,
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", ...metadata },
  subjects: [{ kind: "User", ...metadata }],
});
await until("the role holds", () =>
  cluster.kubectl(["auth", "can-i", "list", "secrets", "-n", namespace, "--as", user.name]),
);
const running = await start({ kubeconfig: user.kubeconfig });
afterAll(running.stop);

const pruning = { syncPolicy: { automated: { prune: true }, retry: { limit: 0 } } };

test.concurrent("a Secret outlasts a paused rollout whose pods cannot be seen", async () => {
  const release = (name, paused) => [
    secret(name, { key: "value" }),
    deployment("web", { container: { envFrom: [{ secretRef: { name } }] }, spec: { paused } }),
  ];
  const app = await deploy({ "all.yaml": release("keys-1", false) }, pruning);
  await app.reaches("is Healthy", ({ health, history }) => history && health.status === "Healthy");
  await app.push({ "all.yaml": release("keys-2", true) });
  await app.reaches("has synced again", ({ history }) => history.length === 2);
  expect(await app.live(secret("keys-1", {}))).toBeDefined();
  await app.synced(await app.push({ "all.yaml": release("keys-2", false) }));
  expect(await app.live(secret("keys-1", {}))).toBeUndefined();
});

test.concurrent("a cascade takes a hook of a kind that cannot be listed", async () => {
  const annotations = { "argocd.argoproj.io/hook": "PreSync" };
  const hook = { apiVersion: "v1", kind: "ServiceAccount", metadata: { name: "migrator", annotations } };
  const finalizers = ["resources-finalizer.argocd.argoproj.io"];
  const app = await deploy({ "all.yaml": [configMap("config"), hook] }, pruning, { finalizers });
  await app.synced();
  expect(await app.live(hook)).toBeDefined();
  await cluster.delete(app.manifest);
  await until("the Application is gone", async () => !(await app.read()));
  expect(await app.live(hook)).toBeUndefined();
});
