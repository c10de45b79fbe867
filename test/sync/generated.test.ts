// Values that a chart makes up. Every command starts with an empty cache, so only the cluster can remember them.
import { createPrivateKey, X509Certificate } from "node:crypto";
import { describe, expect, test } from "vitest";
import { scratchHome, tercet } from "../support/cli.ts";
import { cluster } from "../support/cluster.ts";
import { application } from "../support/manifests.ts";
import { repository } from "../support/repository.ts";

const object = (kind, name, body, metadata = "") =>
  `apiVersion: v1\nkind: ${kind}\nmetadata: { name: ${name}, ${metadata} }\n${body}\n---\n`;

const WORKLOAD = `apiVersion: apps/v1
kind: Deployment
metadata: { name: web }
spec:
  replicas: 0
  selector: { matchLabels: { app: web } }
  template:
    metadata:
      labels: { app: web }
      annotations:
        checksum: {{ include (print .Template.BasePath "/db.yaml") . | sha256sum }}
    spec:
      containers: [{ name: main, image: "web:{{ .Values.tag }}", envFrom: [{ secretRef: { name: db } }] }]
`;

/** A chart with these templates, synced once. */
async function deployed(templates, values = {}, syncOptions: string[] = []) {
  const namespace = await cluster.namespace("generated");
  const files = Object.entries(templates).map(([name, text]) => [`templates/${name}.yaml`, text]);
  const repo = repository({
    "Chart.yaml": "apiVersion: v2\nname: web\nversion: 1.0.0\n",
    "values.yaml": JSON.stringify(values),
    ...Object.fromEntries(files),
  });
  const input = application(namespace, { repoURL: repo.url, namespace, syncPolicy: { syncOptions } });
  const run = (...args) => tercet([...args, "-f", "-"], { kubeconfig: cluster.kubeconfig, input, home: scratchHome() });
  const target = (kind, name, apiVersion = "v1") => ({ apiVersion, kind, metadata: { name, namespace } });
  const app = {
    run,
    target,
    commit: (changes) => repo.commit({ "values.yaml": JSON.stringify(Object.assign(values, changes)) }),
    async sync(...args) {
      const { code, stderr } = await run("sync", ...args);
      expect(code, stderr).toBe(0);
    },
    async expectSynced() {
      const { code, stdout, stderr } = await run("diff");
      expect(code, stdout + stderr).toBe(0);
    },
    async secret(name): Promise<Record<string, string>> {
      const { data } = await cluster.get(target("Secret", name));
      return Object.fromEntries(Object.entries(data).map(([key, value]) => [key, atob(value)]));
    },
    checksum: async () =>
      (await cluster.get(target("Deployment", "web", "apps/v1"))).spec.template.metadata.annotations.checksum,
  };
  await app.sync();
  return app;
}

const DATABASE = {
  db: object(
    "Secret",
    "db",
    `{{- $password := .Values.password | default (randAlphaNum 20) }}
stringData:
  password: {{ $password | quote }}
  url: "db://app:{{ $password }}@{{ .Values.host }}"`,
  ),
  web: WORKLOAD,
};

describe.concurrent("a chart's made-up values", { timeout: 180_000 }, () => {
  test.for([[[]], [["ServerSideApply=true"]]])("stay, and hide no change of Git's, with %j", async ([options]) => {
    const app = await deployed(DATABASE, { host: "one", tag: "a" }, options);
    const [{ password }, checksum] = [await app.secret("db"), await app.checksum()];
    const { code, stdout } = await app.run("diff", "--explain", "-o", "json");
    const fields = JSON.parse(stdout).resources.flatMap((resource) => resource.fields);
    expect(code).toBe(0);
    expect(fields.flatMap(({ reason, path }) => (reason === "generated" ? path : [])).sort()).toEqual([
      "/data/password",
      "/data/url",
      "/spec/template/metadata/annotations/checksum",
    ]);
    for (const spelling of [password, btoa(password)]) expect(stdout).not.toContain(spelling);

    app.commit({ tag: "b" });
    await app.sync();
    expect([(await app.secret("db")).password, await app.checksum()]).toEqual([password, checksum]);

    app.commit({ host: "another" });
    await app.sync();
    expect(await app.secret("db")).toEqual({ password, url: `db://app:${password}@another` });
    expect(await app.checksum()).not.toBe(checksum);
    await app.expectSynced();

    app.commit({ password: "chosen" });
    await app.sync();
    expect(await app.secret("db")).toEqual({ password: "chosen", url: "db://app:chosen@another" });
    expect(
      (await cluster.get(app.target("Secret", "db"))).metadata.annotations["tercet.dev/generated"],
    ).toBeUndefined();
    await app.expectSynced();
  });

  test("are renewed by --regenerate, with their checksums", async () => {
    const app = await deployed(DATABASE, { host: "one", tag: "a" });
    const [before, checksum] = [await app.secret("db"), await app.checksum()];
    await app.sync("--regenerate");
    const { password, url } = await app.secret("db");
    expect(password).not.toBe(before.password);
    expect(url).toBe(`db://app:${password}@one`);
    expect(await app.checksum()).not.toBe(checksum);
    await app.expectSynced();
  });

  test("stay where another tool wrote them, and restart the pods once their Secret had to be made again", async () => {
    const app = await deployed(DATABASE, { host: "one", tag: "a" });
    const [before, checksum] = [await app.secret("db"), await app.checksum()];
    for (const target of [app.target("Secret", "db"), app.target("Deployment", "web", "apps/v1")])
      await cluster.patch(target, { metadata: { annotations: { "tercet.dev/generated": null } } });
    await app.expectSynced();
    await app.sync();
    expect([await app.secret("db"), await app.checksum()]).toEqual([before, checksum]);

    await cluster.delete(app.target("Secret", "db"));
    await app.sync();
    expect(await app.checksum()).not.toBe(checksum);
  });

  test("hide no change of Git's that comes before their first record", async () => {
    const settings = "data:\n  file: |\n    built: {{ now }}\n    host: {{ .Values.host }}";
    const app = await deployed(
      { ...DATABASE, settings: object("ConfigMap", "file", settings) },
      { host: "one", tag: "a" },
    );
    const [{ password }, checksum, file] = [
      await app.secret("db"),
      await app.checksum(),
      app.target("ConfigMap", "file"),
    ];
    for (const target of [file, app.target("Secret", "db"), app.target("Deployment", "web", "apps/v1")])
      await cluster.patch(target, { metadata: { annotations: { "tercet.dev/generated": null } } });
    await app.expectSynced();
    app.commit({ host: "another" });
    await app.sync();
    expect((await app.secret("db")).url).toBe(`db://app:${password}@another`);
    expect((await cluster.get(file)).data.file).toContain("host: another");
    expect(await app.checksum()).not.toBe(checksum);
  });

  test("stay however a chart reshapes them, also when the file that holds them changes", async () => {
    const calls = [
      'printf "%s_%s" (randAlpha 1) (regexReplaceAllLiteral "[^A-Za-z0-9_]" (randAscii 16) "@" | substr 5 16) | shuffle',
      "randAlphaNum 12 | b64enc",
      "randAlphaNum 32 | sha256sum | trunc 20",
      "randBytes 24",
      'htpasswd "admin" (randAlphaNum 9)',
      "uuidv4",
      'genPrivateKey "ecdsa"',
    ];
    const entries = calls.map((call, index) => `  key${index}: {{ ${call} | b64enc | quote }}\n`).join("");
    const lines = ["size = {{ .Values.size }}", ...calls.slice(0, -1).map((call, at) => `key${at} = {{ ${call} }}`)];
    const file = `stringData:\n  file: |\n${lines.map((line) => `    ${line}\n`).join("")}`;
    const app = await deployed({ all: object("Secret", "db", `data:\n${entries}${file}`) }, { size: "small" });
    const before = await app.secret("db");
    await app.expectSynced();
    app.commit({ size: "enormous" });
    await app.sync();
    expect(await app.secret("db")).toEqual({ ...before, file: before.file.replace("small", "enormous") });
    await app.expectSynced();
  });

  test("reach a new object and a hook that share them, and no diff shows them there", async () => {
    const hook = "annotations: { helm.sh/hook: pre-upgrade }";
    const all = `{{ $password := randAlphaNum 20 }}
${object("Secret", "db", "data: { password: {{ b64enc $password }} }")}{{ if .Values.more }}
${object("ConfigMap", "copy", 'data: { password: "{{ $password }}" }')}
${object("Secret", "migration", 'stringData: { password: "{{ $password }}" }', hook)}{{ end }}`;
    const app = await deployed({ all });
    const { password } = await app.secret("db");
    app.commit({ more: true });
    for (const args of [["diff"], ["diff", "-o", "json"], ["sync", "--dry-run"]]) {
      const { stdout, stderr } = await app.run(...args);
      expect(stdout).toContain("copy");
      expect(stdout + stderr).not.toContain(password);
    }
    await app.sync();
    expect([await app.secret("db"), await app.secret("migration")]).toEqual([{ password }, { password }]);
    expect((await cluster.get(app.target("ConfigMap", "copy"))).data).toEqual({ password });
    await app.expectSynced();
  });

  test("stay in a hook's Secret, which each sync makes again", async () => {
    const hook = "annotations: { helm.sh/hook: pre-install }";
    const app = await deployed({
      all: object("Secret", "db", 'stringData: { key: "{{ randAlpha 20 }}" }', hook) + object("ConfigMap", "a", ""),
    });
    const before = await app.secret("db");
    await app.sync();
    expect(await app.secret("db")).toEqual(before);
  });

  test("are renewed together where an authority must sign again", async () => {
    const all = `{{ $ca := genCA "ca" 30 }}{{ $leaf := genSignedCert "web" nil (list .Values.host) 30 $ca }}
${object("Secret", "tls", "data: { crt: {{ b64enc $leaf.Cert }}, key: {{ b64enc $leaf.Key }} }")}
${object("Secret", "ca", "data: { crt: {{ b64enc $ca.Cert }} }")}
${object("Secret", "db", "data: { password: {{ randAlpha 12 | b64enc }} }")}`;
    const app = await deployed({ all }, { host: "one.test" });
    const stored = async () => ({
      tls: await app.secret("tls"),
      ca: await app.secret("ca"),
      db: await app.secret("db"),
    });
    const before = await stored();
    await app.sync();
    expect(await stored()).toEqual(before);

    app.commit({ host: "two.test" });
    await app.sync();
    const { tls, ca, db } = await stored();
    const leaf = new X509Certificate(tls.crt);
    expect(leaf.subjectAltName).toBe("DNS:two.test");
    expect(leaf.verify(new X509Certificate(ca.crt).publicKey)).toBe(true);
    expect(leaf.checkPrivateKey(createPrivateKey(tls.key))).toBe(true);
    expect(db).toEqual(before.db);
    await app.expectSynced();
  });
});
