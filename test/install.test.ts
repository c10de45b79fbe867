import { afterAll, beforeAll, expect, test } from "vitest";
import { readManifests } from "../src/model/index.ts";
import { tercet } from "./support/cli.ts";
import { privateCluster } from "./support/cluster.ts";

const CRD = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io";
const PROJECT = "/apis/argoproj.io/v1alpha1/namespaces/argocd/appprojects/default";
const REVISION = "tercet.dev/crd-revision";

// The tests change the CRDs, which other files depend on.
let cluster;
let firstRuns;
const install = (kubeconfig = cluster.kubeconfig) => tercet(["install", "--crds-only"], { kubeconfig });
beforeAll(async () => {
  cluster = await privateCluster({ node: false });
  firstRuns = await Promise.all([install(), install()]);
});
afterAll(() => cluster?.stop());

const application = (name, spec = {}) => ({
  apiVersion: "argoproj.io/v1alpha1",
  kind: "Application",
  metadata: { name, namespace: "argocd" },
  spec: { project: "default", destination: { name: "in-cluster" }, ...spec },
});

test("two installs at once both succeed, and kubectl can use the short name at once", async () => {
  expect(firstRuns).toMatchObject([{ code: 0 }, { code: 0 }]);
  const status = { sync: { status: "Synced" }, health: { status: "Healthy" } };
  await cluster.create({ ...application("shop"), status });
  const table = await cluster.kubectl(["get", "app", "shop", "-n", "argocd", "-o", "wide"]);
  expect(table).toMatch(/SYNC STATUS +HEALTH STATUS +REVISION +PROJECT\nshop +Synced +Healthy +default/);
  expect((await cluster.get(PROJECT)).spec.sourceRepos).toEqual(["*"]);
});

test("the CRD prunes no field, and refuses a wrong type", async () => {
  const source = {
    repoURL: "a",
    later: { a: 1 },
    helm: { valuesObject: { unset: null, list: [1] }, parameters: [{ name: "a", later: true }] },
    kustomize: { replicas: [1, "2"].map((count) => ({ name: "a", count })) },
  };
  const status = { later: 1, health: { status: "Later" }, resources: [{ name: "a", later: 1 }] };
  const { metadata, ...sent } = { ...application("later", { source }), status };
  expect(await cluster.create({ metadata, ...sent })).toEqual({ metadata: expect.anything(), ...sent });
  await expect(cluster.create(application("bad", { sources: "a" }))).rejects.toThrow(/must be of type array/);
});

test("a repeat writes nothing, so an edited project stays", async () => {
  await cluster.patch(PROJECT, { spec: { sourceRepos: [] } });
  const user = await cluster.user();
  expect((await install(user.kubeconfig)).stdout).toContain("AppProject argocd/default unchanged");
  expect(user.writes()).toEqual([]);
});

test("upgrades an older CRD of ours", async () => {
  await cluster.patch(CRD, {
    metadata: { annotations: { [REVISION]: "0" } },
    spec: { names: { shortNames: ["old"] } },
  });
  expect((await install()).stdout).toContain("applications.argoproj.io upgraded");
  expect((await cluster.get(CRD)).spec.names.shortNames).toEqual(["app", "apps"]);
});

test.each([
  ["a later Tercet's", "tercet", "999"],
  ["Argo CD's", "argocd", null],
  ["Argo CD's, applied over ours,", "argocd", "0"],
])("leaves %s CRD exactly as it is", async (_whose, partOf, revision) => {
  const metadata = { labels: { "app.kubernetes.io/part-of": partOf }, annotations: { [REVISION]: revision } };
  await cluster.patch(CRD, { metadata });
  const user = await cluster.user();
  expect((await install(user.kubeconfig)).stdout).toContain("applications.argoproj.io left as it is");
  expect(user.writes()).toEqual([]);
});

test("tells a user without the right what to ask for", async () => {
  const { code, stderr } = await install((await cluster.user([])).kubeconfig);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/forbidden.*Ask an administrator/)]);
});

test("prints the manifests without a cluster", async () => {
  const { stdout } = await tercet(["install", "--crds-only", "--print", "-n", "gitops"]);
  const names = readManifests(stdout, "output").map(({ object }) => object.metadata.name);
  expect(names).toEqual([
    "applications.argoproj.io",
    "appprojects.argoproj.io",
    "applicationsets.argoproj.io",
    "gitops",
    "default",
  ]);
});
