// Marked secrets are planted in one application, and everything that Tercet prints, serves or stores is searched for them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliDecompressSync, inflateRawSync, unzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { apiClient } from "./support/api.ts";
import { scratchHome, tercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { application, configMap, deployment, job, secret } from "./support/manifests.ts";
import { repository } from "./support/repository.ts";
import { serve } from "./support/serve.ts";
import { ageKey } from "./support/sops.ts";
import { until } from "./support/until.ts";

const { namespace, deploy } = await home();
await cluster.create(configMap("argocd-cm", { "accounts.reader": "apiKey" }, { namespace }));
await cluster.create(
  configMap("argocd-rbac-cm", { "policy.csv": "p, reader, applications, get, */*, allow" }, { namespace }),
);
const key = ageKey();
await cluster.create(key.secret({}, { namespace }));
const ownHome = scratchHome();
// So that the search for files also covers what a render leaves behind.
const options = { kubeconfig: cluster.kubeconfig, home: ownHome, env: { TMPDIR: ownHome } };
const server = await serve(namespace, options, "--metrics-listen", "127.0.0.1:0", "--log-level", "debug");
afterAll(() => server.stop());
const [, metricsUrl] = await server.printed(/Metrics are at (http:[^\s"]+)/);

const initial = await cluster.get(secret("argocd-initial-admin-secret", {}, { namespace }));
const login = { username: "admin", password: atob(initial.data.password) };
const admin = apiClient(server.url, (await apiClient(server.url).ok("POST", "/api/v1/session", login)).token);
const reader = apiClient(server.url, (await admin.ok("POST", "/api/v1/account/reader/token", {})).token);

const PIN = "Zq~7";
const values = (dsn: string) =>
  `# for the shop\ncolour: blue\ndb:\n  dsn: "${dsn}" # rotated\npem: |\n  marker-line-one\n  marker-line-two\n`;
const helm = {
  values: values("marker-old"),
  parameters: [
    { name: "pin", value: PIN },
    { name: "size", value: "large" },
  ],
};
const chart = (version: string) => ({
  "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
  "templates/secret.yaml": `apiVersion: v1
kind: Secret
metadata: { name: db }
stringData: { url: "dsn={{ .Values.db.dsn }};", pin: "{{ .Values.pin }}", pem: {{ .Values.pem | quote }} }
`,
  "templates/rest.yaml": [
    configMap("links", { db: `postgres://shop:marker-url-${version}@db/shop`, colour: "{{ .Values.colour }}" }),
    application(
      "child",
      {
        repoURL: `https://ci:marker-child-${version}@127.0.0.1:1/a.git`,
        namespace: "child",
        source: { helm: { values: `adminPassword: marker-named-${version}\n` } },
      },
      { namespace: undefined },
    ),
  ],
});
const shop = await deploy(chart("1"), { source: { helm } });
const [argo, own] = [`/api/v1/applications/${shop.name}`, `/api/tercet/v1/applications/${shop.name}`];
const run = (line: string) => tercet([...line.split(" "), "-n", namespace], options);
const storedHelm = async () => (await shop.read()).spec.source.helm;

const SPELLINGS = ["marker-", btoa("marker-").slice(0, 8), btoa("dsn=marker-o"), PIN, btoa(PIN), key.identity];
const leaking = (outputs: Record<string, string>) =>
  Object.entries(outputs).flatMap(([name, text]) =>
    SPELLINGS.filter((each) => text.includes(each)).map((each) => {
      const at = text.indexOf(each);
      return `${name}: ${text.slice(Math.max(0, at - 80), at + 40)}`;
    }),
  );

/** Every file under a folder, also as it reads once it is decoded or decompressed. Git's mirrors hold what the repository does. */
function filesUnder(folder: string): Record<string, string> {
  const opened = (bytes: Buffer) =>
    [unzipSync, inflateRawSync, brotliDecompressSync].flatMap((open) => {
      try {
        return open(bytes).toString("latin1");
      } catch {
        return [];
      }
    });
  const files = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory() && !path.endsWith("/tercet/git")) return Object.entries(filesUnder(path));
    if (!entry.isFile()) return [];
    const text = readFileSync(path, "latin1");
    const encoded = (text.match(/[\w+/=-]{40,}/g) ?? []).map((part) => Buffer.from(part, "base64"));
    const forms = [readFileSync(path), ...encoded].flatMap((bytes) => [bytes.toString("latin1"), ...opened(bytes)]);
    return [[path, forms.join()]];
  });
  return Object.fromEntries(files);
}

const encrypted = (version: string) => ({
  "secrets.yaml": key.encrypt("a.yaml", { token: `marker-sops-${version}` }),
});
const webWith = (value: string) => {
  const web = deployment("web");
  Object.assign(web.spec.template.spec.containers[0], { env: [{ name: "TOKEN", value }], args: [`--token=${value}`] });
  return web;
};
/** Puts a decrypted value into kinds other than Secret. */
const vault = {
  ...encrypted("1"),
  "Chart.yaml": chart("1")["Chart.yaml"],
  "templates/a.yaml": [
    configMap("links", { text: "before {{ .Values.token }} after", basic: "{{ print `abc` .Values.token | b64enc }}" }),
    webWith("{{ .Values.token }}"),
  ],
};

/** What these commands print, and what these routes give an administrator and a reader. */
async function outputsOf(commands: string[], routes: string[]) {
  const outputs: Record<string, string> = {};
  for (const line of commands) {
    const { stdout, stderr } = await run(line);
    expect(stdout, `${line}: ${stderr}`).not.toBe("");
    outputs[line] = stdout + stderr;
  }
  for (const path of routes)
    outputs[path] = JSON.stringify(await Promise.all([admin, reader].map((client) => client.get(path))));
  outputs.metrics = await (await fetch(metricsUrl)).text();
  outputs.events = JSON.stringify(await cluster.list("v1", "Event", namespace));
  outputs.log = server.output.stderr;
  return outputs;
}

test("a decrypted value shows nowhere: not an old one, not a refused one, and not once its file is gone", async () => {
  const app = await deploy(vault, { source: { helm: { valueFiles: ["secrets.yaml"] } } });
  const [{ name }, api] = [app, `/api/v1/applications/${app.name}`];
  const resource = (kind: string, object: string, group = "") =>
    `${api}/resource?namespace=${name}&group=${group}&kind=${kind}&resourceName=${object}`;
  // As another tool has deployed it, with no marks.
  await cluster.kubectl(["apply", "-n", name, "-f", "-"], configMap("links", { text: "before marker-sops-0 after" }));
  await app.reaches("is compared", ({ sync }) => sync.status === "OutOfSync");
  expect(leaking(await outputsOf([], [`${api}/managed-resources`, resource("ConfigMap", "links")]))).toEqual([]);

  await app.push({ "secrets.yaml": ageKey().encrypt("a.yaml", { token: "for another key" }) });
  await app.condition("ComparisonError");
  expect(leaking(await outputsOf([], [`${api}/resource-tree`, resource("ConfigMap", "links")]))).toEqual([]);
  await app.push(encrypted("1"));

  expect(await run(`sync ${name}`)).toMatchObject({ code: 0 });
  expect((await app.live(configMap("links"))).data.text).toBe("before marker-sops-1 after");
  const pod = await until("there is a pod", async () => (await cluster.list("v1", "Pod", name))[0]);
  app.repo.git("switch", "--quiet", "--create", "topic");
  app.repo.commit(encrypted("3"));
  app.repo.git("switch", "--quiet", "main");
  const planned = await run(`plan --repo ${app.repo.url} --revision topic -o json`);
  expect(planned.stdout).toMatch(/before <hidden \d> after/);
  // A chart at a revision that a reader picks could spell the value in any way.
  const picked = (client, revision: string) => client.call("GET", `${api}/manifests?revision=${revision}`);
  expect((await picked(admin, "topic")).status).toBe(200);
  expect((await picked(reader, "topic")).text).toContain("takes the right to sync");
  expect((await picked(reader, app.repo.head())).status).toBe(200);
  const refused = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { name: "s" },
    spec: { type: "{{ .Values.token }}", ports: [{ port: 1 }] },
  };
  await app.push({ ...encrypted("2"), "templates/b.yaml": refused });
  const failed = await run(`sync ${name}`);
  expect(failed).toMatchObject({ code: 1, stdout: expect.stringContaining('Unsupported value: "<hidden>"') });
  await app.settled();
  const live = [
    resource("ConfigMap", "links"),
    resource("Deployment", "web", "apps"),
    resource("Pod", pod.metadata.name),
  ];
  const outputs = await outputsOf(
    ["diff", "render", "doctor --all"].map((line) => `${line} ${name}`),
    [
      ...["", "/manifests", "/managed-resources", "/resource-tree", "/events"].map((rest) => api + rest),
      ...["/why", "/plan?preview=true", "/diff?explain=true"].map(
        (rest) => `/api/tercet/v1/applications/${name}${rest}`,
      ),
      ...live,
    ],
  );
  const stored = JSON.stringify(await app.read());
  expect(
    leaking({ ...outputs, plan: planned.stdout + planned.stderr, sync: failed.stdout + failed.stderr, stored }),
  ).toEqual([]);
  expect(outputs[`diff ${name}`]).toMatch(/before <hidden \d> after → before <hidden \d> after/);
  const unmark = JSON.stringify({ metadata: { annotations: { "tercet.dev/masked": null } } });
  expect((await admin.call("POST", live[0], unmark)).status).toBe(400);

  await app.push({ "secrets.yaml": "token: open\n", "templates/b.yaml": "" });
  await app.settled();
  expect(leaking(await outputsOf([`diff ${name}`], [`${api}/managed-resources`, ...live]))).toEqual([]);
}, 180_000);

test("no command, route, metric, event or log has a planted secret", async () => {
  expect(await run(`sync ${shop.name}`)).toMatchObject({ code: 0 });
  // As kubectl does it, with a copy of the spec in an annotation.
  const edited = { ...shop.manifest.spec.source, helm: { ...helm, values: values("marker-new") } };
  await cluster.kubectl(["apply", "-f", "-"], { ...shop.manifest, spec: { ...shop.manifest.spec, source: edited } });
  shop.repo.git("switch", "--quiet", "--create", "topic");
  shop.repo.commit(chart("3"));
  shop.repo.git("switch", "--quiet", "main");
  await shop.push({ "templates/more.yaml": configMap("more") });
  await cluster.patch(configMap("links", {}, { namespace: shop.name }), {
    data: { db: "postgres://shop:marker-edit@db/shop" },
  });
  await shop.settled();

  const commands = [
    ...["diff", "diff --explain", "diff --explain -o json", "diff --explain -o markdown"].map(
      (line) => `${line} ${shop.name} --revision topic`,
    ),
    ...["render", "render --source live", "why", "app get -o yaml", "history -o json", "doctor --all"].map(
      (line) => `${line.replace("render --source", "app manifests --source")} ${shop.name}`,
    ),
    `plan --repo ${shop.repo.url} --revision topic --exclude child -o json`,
  ];
  const child = `namespace=${shop.name}&group=argoproj.io&kind=Application&resourceName=child`;
  const routes = [
    "/api/v1/applications",
    "/api/tercet/v1/applications",
    "/api/tercet/v1/doctor",
    ...["", "/manifests", "/managed-resources", "/resource-tree", "/events", `/resource?${child}`].map(
      (rest) => argo + rest,
    ),
    `${argo}/resource?namespace=${shop.name}&kind=ConfigMap&resourceName=links`,
    ...["/why", "/plan", "/plan?preview=true", "/diff?explain=true&revision=topic"].map((rest) => own + rest),
  ];
  const outputs = await outputsOf(commands, routes);
  expect(leaking(outputs)).toEqual([]);

  // A change stays visible, and so does what is no secret.
  expect(outputs[commands[0]]).toMatch(
    /data.db: postgres:\/\/<hidden \d>@db\/shop → postgres:\/\/<hidden \d>@db\/shop/,
  );
  const { spec, status } = await reader.get(argo);
  expect(spec.source.helm.parameters).toEqual([
    { name: "pin", value: "<hidden 1>" },
    { name: "size", value: "large" },
  ]);
  expect([spec.source.helm.values, status.history[0].source.helm.values]).toEqual([
    expect.stringMatching(/colour: blue\n.*\n {2}dsn: <hidden 1>/),
    expect.stringMatching(/colour: blue\n.*\n {2}dsn: <hidden 2>/),
  ]);
}, 180_000);

test("metrics are on their own port alone", async () => {
  expect(await (await fetch(metricsUrl)).text()).toContain(shop.name);
  expect((await fetch(`${server.url}/metrics`)).status).toBe(404);
  expect((await fetch(new URL("/api/version", metricsUrl))).status).toBe(404);
});

test("a client that writes back what it was shown stores no mask", async () => {
  const before = await shop.read();
  const shown = await admin.get(argo);
  await admin.ok("PUT", argo, shown);
  await admin.ok("POST", "/api/v1/applications?upsert=true", shown);
  const after = await shop.read();
  const applied = ({ metadata }) => metadata.annotations["kubectl.kubernetes.io/last-applied-configuration"];
  expect([after.spec, applied(after)]).toEqual([before.spec, applied(before)]);

  expect(await run(`app set ${shop.name} -p size=small`)).toMatchObject({ code: 0 });
  expect((await storedHelm()).parameters).toMatchObject([{ value: PIN }, { value: "small" }]);

  const copy = await admin.call("POST", "/api/v1/applications", { ...shown, metadata: { name: "copy" } });
  expect([copy.status, copy.body.message]).toEqual([400, expect.stringContaining("holds a mask")]);
  const links = `${argo}/resource?namespace=${shop.name}&kind=ConfigMap&resourceName=links`;
  const { data } = JSON.parse((await admin.get(links)).manifest);
  expect((await admin.call("POST", links, JSON.stringify({ data }))).status).toBe(400);

  // Past the API, the controller is the last to notice.
  await shop.patch({ spec: shown.spec });
  expect(await shop.condition("InvalidSpecError")).toContain("spec.source.helm.parameters[0].value holds a mask");
  await shop.patch({ spec: before.spec });
});

test("a value that a parent hands to its child is hidden once the child has put it into a Secret", async () => {
  const given = (dsn: string, colour: string) => ({ helm: { valuesObject: { dsn, colour } } });
  const { "Chart.yaml": about } = chart("1");
  const child = await deploy({
    "Chart.yaml": about,
    "templates/a.yaml": secret("db", { url: "{{ .Values.dsn }}" }),
  });
  const source = { ...child.manifest.spec.source, ...given("{{ .Values.dsn }}", "{{ .Values.colour }}") };
  const parent = await deploy(
    { "Chart.yaml": about, "templates/a.yaml": { ...child.manifest, spec: { ...child.manifest.spec, source } } },
    { source: given("marker-handed", "blue") },
  );
  expect(await run(`sync ${parent.name}`)).toMatchObject({ code: 0 });
  const path = `/api/v1/applications/${parent.name}`;
  await until("it is hidden", async () => !JSON.stringify(await admin.get(path)).includes("marker-"));
  expect((await reader.get(path)).spec.source).toMatchObject(given("<hidden 1>", "blue"));
  expect(leaking({ manifests: JSON.stringify(await reader.get(`${path}/manifests`)) })).toEqual([]);
});

test("a decrypted value stays hidden in a set, in the Application that it generates, and in that one's history", async () => {
  const files = { "Chart.yaml": vault["Chart.yaml"], "templates/a.yaml": configMap("a", { a: "{{ .Values.text }}" }) };
  const [name, token] = [await cluster.namespace("made"), "{{ .Values.token }}"];
  const source = { helm: { valuesObject: { text: token } } };
  const { spec } = application(name, { repoURL: repository(files).url, namespace: name, source });
  const info = [{ name: "note", value: token }];
  const set = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "ApplicationSet",
    metadata: { name, namespace },
    spec: {
      generators: [{ list: { elements: [{ note: token }] } }],
      template: { metadata: { name }, spec: { ...spec, info, syncPolicy: { automated: {} } } },
    },
  };
  const parent = await deploy(
    { ...vault, "templates/a.yaml": set },
    { source: { helm: { valueFiles: ["secrets.yaml"] } }, syncPolicy: { automated: {} } },
  );
  const made = { ...set, kind: "Application" };
  const deployed = (version: string) =>
    until("the value is deployed", async () =>
      JSON.stringify((await cluster.get(made))?.status?.history ?? []).includes(`marker-sops-${version}`),
    );
  await deployed("1");
  await parent.push(encrypted("2"));
  await deployed("2");
  const api = `/api/v1/applications/${name}`;
  const outputs = await outputsOf(
    [`app get ${name} -o yaml`, `history ${name} -o json`, `render ${name}`, `appset get ${name} -o yaml`],
    ["/api/v1/applications", api, `${api}/managed-resources`, `/api/v1/applications/${parent.name}/managed-resources`],
  );
  const sets = ["/api/v1", "/api/tercet/v1"].map((root) => admin.get(`${root}/applicationsets/${name}`));
  expect(leaking({ ...outputs, sets: JSON.stringify(await Promise.all(sets)) })).toEqual([]);
  await admin.ok("PUT", api, await admin.get(api));
  expect(JSON.stringify(await cluster.get(made))).not.toContain("<hidden");
}, 180_000);

test("a failed hook's log is shown to whoever syncs, and stored nowhere", async () => {
  const podAnnotations = { "tercet.dev/simulate-log": `its last words, pin ${PIN}` };
  const hook = job(
    "migrate",
    { simulate: "fail", podAnnotations },
    { annotations: { "argocd.argoproj.io/hook": "PostSync" } },
  );
  const app = await deploy({ "a.yaml": [hook, secret("db", { pin: PIN })] });
  expect(await run(`sync ${app.name}`)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("its last words, pin <hidden>"),
  });
  const events = await until("the event is there", async () => {
    const text = JSON.stringify(await cluster.list("v1", "Event", namespace));
    return text.includes("migrate failed") && text;
  });
  expect([events, JSON.stringify(await app.read()), server.output.stderr].join()).not.toContain("last words");
});

test("no file has a secret that the tests above have planted", () => {
  const files = filesUnder(options.home);
  // The parent's render has no Secret, so it is stored.
  expect(Object.keys(files)).toContainEqual(expect.stringContaining("/tercet/renders"));
  expect(leaking(files)).toEqual([]);
});
