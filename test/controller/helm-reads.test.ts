import { afterAll, describe, expect, test } from "vitest";
import { tercet } from "../support/cli.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { configMap, secret, service } from "../support/manifests.ts";
import { until } from "../support/until.ts";

const { namespace, start, deploy } = await home();
const impersonation = {
  "application.sync.impersonation.enabled": "true",
  "application.sync.impersonation.enforced": "false",
};
await cluster.create(configMap("argocd-cm", impersonation, { namespace }));
const { stop } = await start();
afterAll(stop);

const syncPolicy = { automated: { prune: true } };
const LOOKUP = { annotations: { "tercet.dev/helm-lookup": "true" } };
const chart = (data: string) => ({
  "Chart.yaml": "apiVersion: v2\nname: c\nversion: 1.0.0\n",
  "templates/a.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: out}\ndata:\n${data.replace(/^/gm, "  ")}\n`,
});
const holds = (app, data: object) =>
  until("the ConfigMap has its data", async () => {
    expect((await app.live(configMap("out")))?.data).toEqual(data);
    return true;
  });
const run = (...args: string[]) => tercet([...args, "-n", namespace], { kubeconfig: cluster.kubeconfig });

async function project(spec: object) {
  const name = uniqueName("team");
  const open = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }] };
  const metadata = { name, namespace };
  await cluster.create({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "AppProject",
    metadata,
    spec: { ...open, ...spec },
  });
  return name;
}

describe.concurrent("a chart that reads its destination", () => {
  test("takes values between the files and the inline ones, and follows them", async () => {
    const helm = { valueFiles: ["file.yaml"], values: "d: inline" };
    const app = await deploy(
      { ...chart("{{ toJson .Values }}"), "file.yaml": "{a: file, b: file, c: file, d: file}" },
      { source: { helm }, syncPolicy },
      { annotations: { "tercet.dev/helm-values-from": "ConfigMap/site:site.yaml, Secret/values" } },
    );
    const here = { namespace: app.name };
    expect(await app.condition("ComparisonError")).toContain(`ConfigMap ${app.name}/site, which does not exist`);
    await cluster.create(configMap("site", { "site.yaml": "{b: site, c: site}" }, here));
    const values = (c: string) => secret("values", { "values.yaml": `{c: ${c}, d: ${c}}` }, here);
    await cluster.create(values("marker-one"));
    await holds(app, { a: "file", b: "site", c: "marker-one", d: "inline" });
    await cluster.patch(values(""), values("marker-two"));
    await holds(app, { a: "file", b: "site", c: "marker-two", d: "inline" });

    const { stdout } = await run("render", app.name);
    expect(stdout).toMatch(/b: site\n +c: <hidden 1>/);
    const role = await run("rbac", app.name, "--service-account", "default/tercet");
    expect(role.stdout, role.stderr).toMatch(/secrets[^]*values/);
  });

  test("looks up objects and lists there, and finds nothing elsewhere", async () => {
    const elsewhere = await cluster.namespace("other");
    await cluster.create(secret("db", { key: "marker-far" }, { namespace: elsewhere }));
    const app = await deploy(
      {
        ...chart(`{{- $service := lookup "v1" "Service" .Release.Namespace "db" }}
port: "{{ range (dig "spec" "ports" list $service) }}{{ eq .port 5432 }}{{ end }}"
list: "{{ range (lookup "v1" "Secret" .Release.Namespace "").items }}{{ .data.key | b64dec }}{{ end }}"
far: "{{ lookup "v1" "Secret" "${elsewhere}" "db" | len }}{{ lookup "v1" "Secret" "" "" | len }}"
wide: "{{ "${elsewhere}" | lookup "v1" "Namespace" .Release.Namespace | len }}"
path: "{{ lookup "v1" "Secret" .Release.Namespace "../../${elsewhere}/secrets/db" | len }}"
tpl: "{{ tpl .Values.text . }}"
text: {{ .Values.text | quote }}`),
        "values.yaml": { text: "{{ lookup `v1` `Service` .Release.Namespace `db` | empty }}" },
      },
      { syncPolicy },
    );
    await cluster.create(service("db", { clusterIP: "None", ports: [{ port: 5432 }] }, { namespace: app.name }));
    await cluster.create(secret("db", { key: "marker-near" }, { namespace: app.name }));
    const same = {
      far: "00",
      wide: "0",
      path: "0",
      text: "{{ lookup `v1` `Service` .Release.Namespace `db` | empty }}",
    };
    await holds(app, { ...same, port: "", list: "", tpl: "true" });
    await app.patch({ metadata: LOOKUP });
    await holds(app, { ...same, port: "true", list: "marker-near", tpl: "false" });
    expect((await run("render", app.name)).stdout).toContain("list: <hidden 1>");
  });

  test("gains no read that its project or its account does not give", async () => {
    const files = chart('a: "{{ lookup "v1" "Secret" .Release.Namespace "db" | len }}"');
    const noSecrets = await project({ namespaceResourceBlacklist: [{ group: "", kind: "Secret" }] });
    const account = await project({
      destinationServiceAccounts: [{ server: "*", namespace: "*", defaultServiceAccount: "nobody" }],
    });
    const from = { annotations: { "tercet.dev/helm-values-from": "Secret/db" } };
    for (const meta of [LOOKUP, from]) {
      const [first, second] = [
        await deploy(files, { project: noSecrets }, meta),
        await deploy(files, { project: account }, meta),
      ];
      await first.reaches("is refused", ({ conditions }) =>
        /may not read Secret .*project/.test(conditions[0].message),
      );
      await second.reaches("is refused", ({ conditions }) =>
        /nobody the right to get secrets/.test(conditions[0].message),
      );
    }
  });
});
