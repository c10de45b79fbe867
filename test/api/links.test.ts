import { afterAll, expect, test } from "vitest";
import { apiServer } from "../support/api.ts";
import { cluster } from "../support/cluster.ts";
import { configMap, inNamespace, secret } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const link = (title: string, url: string, more = {}) => ({ title, url, ...more });
const api = await apiServer({
  settings: {
    "application.links": JSON.stringify([
      link("logs", "https://logs.invalid/{{.cluster.name}}/{{.app.metadata.name}}", { "icon.class": "fa-book" }),
      link("other", "https://other.invalid", { if: 'application.spec.project == "other"' }),
      link("script", "{{.app.metadata.annotations.next}}"),
    ]),
    "project.links": JSON.stringify([link("team", "https://wiki.invalid/{{.project.metadata.name | upper}}")]),
    "resource.links": JSON.stringify([
      link("key", "https://vault.invalid/?{{.resource.data.key}}", { if: 'resource.kind == "Secret"' }),
    ]),
  },
});
afterAll(api.stop);
const { admin } = api;
const app = await api.deploy(
  { "a.yaml": secret("db", { key: "open-sesame" }) },
  {},
  { annotations: { next: "javascript:alert(1)" } },
);
await admin.ok("POST", `${app.argo}/sync`, {});
await app.reaches("is Synced", ({ sync, operationState }) => sync.status === "Synced" && operationState?.finishedAt);
const configure = (data: object) => cluster.patch(inNamespace(api.namespace, configMap("argocd-cm")), { data });

test("links are web addresses whose condition holds, made of what the caller may see", async () => {
  expect((await admin.get(`${app.argo}/links`)).items).toEqual([
    { title: "logs", url: `https://logs.invalid/in-cluster/${app.name}`, iconClass: "fa-book" },
  ]);
  expect((await admin.get("/api/v1/projects/default/links")).items).toEqual([
    link("team", "https://wiki.invalid/DEFAULT"),
  ]);
  const { items } = await admin.get(`${app.argo}/resource/links?kind=Secret&namespace=${app.name}&resourceName=db`);
  expect(items).toEqual([link("key", expect.stringContaining("?<hidden"))]);

  await configure({ "project.links": JSON.stringify([link("team", "https://wiki.invalid/{{.project")]) });
  await until("the fault is told", async () =>
    (await admin.call("GET", "/api/v1/projects/default/links")).text.includes("project.links[0]"),
  );
});

test("a badge tells nothing until badges are turned on", async () => {
  const badge = async (query: string) =>
    /<title>(.*)<\/title>/.exec(await (await fetch(`${api.url}/api/badge?${query}`)).text())[1];
  const queries = [
    `name=${app.name}&revision=true&showAppName=true`,
    "project=default",
    "name=%3Cabsent%3E&showAppName=true",
  ];
  const all = () => Promise.all(queries.map(badge));
  expect(await all()).toEqual(queries.map(() => "Unknown Unknown"));
  await configure({ "statusbadge.enabled": "true" });
  await until("they are on", async () => (await badge("project=default")) === "Healthy Synced");
  expect(await all()).toEqual([
    `${app.name} Healthy Synced (${app.repo.head().slice(0, 7)})`,
    "Healthy Synced",
    "Not Found",
  ]);
});
