// No Argo CD runs here. Objects are deployed with its field manager and tracking ids, and its statuses are written in.
import { createServer } from "node:net";
import { afterAll, describe, expect, test } from "vitest";
import { unrestricted } from "../src/access/index.ts";
import { Cluster, loadKubeconfig } from "../src/cluster/index.ts";
import { directBackend, Session } from "../src/service/index.ts";
import { examine, reportOf } from "../src/explain/index.ts";
import { apiServer } from "./support/api.ts";
import { tercet } from "./support/cli.ts";
import { cluster, uniqueName } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { application, configMap, deployment, inNamespace, secret } from "./support/manifests.ts";
import { repository } from "./support/repository.ts";
import { until } from "./support/until.ts";

const MARKER = "marker-doctor-91c4";
const [{ namespace }, target] = await Promise.all([home(), cluster.namespace("doctor")]);
const admin = new Cluster(await loadKubeconfig({ kubeconfig: cluster.adminKubeconfig }));
const hangsUp = createServer((socket) => socket.destroy());
await new Promise<void>((resolve) => hangsUp.listen(0, "127.0.0.1", resolve));
const DEAD = `https://127.0.0.1:${hangsUp.address().port}`;
afterAll(() => {
  admin.close();
  hangsUp.close();
});

const scaler = (name: string) => ({
  apiVersion: "autoscaling/v2",
  kind: "HorizontalPodAutoscaler",
  metadata: { name, annotations: { "argocd.argoproj.io/ignore-healthcheck": "true" } },
  spec: { scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name }, maxReplicas: 3 },
});
const quota = {
  apiVersion: "v1",
  kind: "LimitRange",
  metadata: { name: "limits" },
  spec: { limits: [{ type: "PersistentVolumeClaim", max: { storage: "1024Mi" } }] },
};
const files = {
  well: [configMap("well")],
  edited: [configMap("edited"), secret("db", { password: MARKER })],
  fought: [configMap("fought")],
  scaled: [deployment("scaled", { replicas: 0 }), scaler("scaled")],
  phantom: [quota],
  surprise: [configMap("stays")],
  behind: [configMap("behind")],
  sloppy: [configMap("sloppy")],
  stuck: [configMap("stuck")],
  failed: [configMap("failed")],
  ailing: [deployment("ailing", { simulate: "image-pull-error" })],
};
const repo = repository(Object.fromEntries(Object.entries(files).map(([name, all]) => [`${name}/all.yaml`, all])));
const revision = repo.head();
const nameOf = (short: string) => `${short}-${target}`;
const appOf = (short: string, spec = {}, meta = {}) =>
  application(
    nameOf(short),
    { repoURL: repo.url, path: short, namespace: target, ...spec },
    { namespace, labels: { short }, ...meta },
  );
const says = (status: string, more = {}) => ({ sync: { status, revision }, health: { status: "Healthy" }, ...more });
const outOfSync = (kind: string, name: string) =>
  says("OutOfSync", { resources: [{ version: "v1", kind, namespace: target, name, status: "OutOfSync" }] });
const store = (short: string, status: object, spec = {}, meta = {}) =>
  cluster.create({ ...appOf(short, spec, meta), status });
const typed = (type: string, name: string, fields: Record<string, string>) =>
  cluster.create(secret(name, fields, { namespace, labels: { "argocd.argoproj.io/secret-type": type } }));

for (const short of Object.keys(files)) {
  const session = await Session.open(appOf(short), { cluster: admin, namespace });
  const { phase } = await session.sync({ sync: {} }, { signal: new AbortController().signal });
  await session.close();
  expect(phase).toBe("Succeeded");
}
repo.commit({ "behind/all.yaml": configMap("behind", { key: "newer" }) });

const automated = { syncPolicy: { automated: { prune: true, selfHeal: true } } };
const tracked = { "argocd.argoproj.io/tracking-id": `${nameOf("surprise")}:/ConfigMap:${target}/stray` };
const respelt = { ...appOf("surprise").spec.source, directory: { recurse: true, jsonnet: {} } };
const longAgo = { operation: { sync: {} }, startedAt: "2020-01-01T00:00:00Z" };
await Promise.all([
  cluster.patch(inNamespace(target, configMap("edited")), { data: { key: "by hand" } }),
  cluster.patch(secret("db", {}, { namespace: target }), { stringData: { password: `${MARKER}-edited` } }),
  cluster.patch(inNamespace(target, configMap("fought")), { data: { key: "theirs" } }, { manager: "rival-operator" }),
  cluster.create(configMap("stray", {}, { namespace: target, annotations: tracked })),
  cluster.create(configMap("argocd-cm", { repositories: `- password: ${MARKER}` }, { namespace })),
  typed("repository", "faulty", { url: `${DEAD}/faulty.git`, enableLfs: "perhaps", password: MARKER }),
  typed("cluster", "dead", { name: "dead", server: DEAD, config: JSON.stringify({ bearerToken: MARKER }) }),
  typed("cluster", "mighty", {
    name: "mighty",
    server: cluster.server,
    config: JSON.stringify({ bearerToken: cluster.token, tlsClientConfig: { caData: btoa(cluster.ca) } }),
  }),
  cluster.create({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "AppProject",
    metadata: { name: "signed", namespace },
    spec: { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "*" }], signatureKeys: [{ keyID: "ABCD" }] },
  }),
  store("well", says("Synced"), automated),
  store("edited", says("OutOfSync")),
  store("fought", outOfSync("ConfigMap", "fought"), automated),
  store("scaled", says("Synced")),
  store("phantom", outOfSync("LimitRange", "limits")),
  // Argo CD's copy of a source always has an empty `jsonnet`.
  store("surprise", says("Synced", { sync: { status: "Synced", revision, comparedTo: { source: respelt } } }), {
    ...automated,
    source: { directory: { recurse: true } },
  }),
  store("behind", says("Synced"), automated),
  store("sloppy", says("Synced"), {
    syncPolicy: { syncOptions: ["CreateNamespce=true"] },
    ignoreDifferences: [{ kind: "ConfigMap", jsonPointers: ["/data/kye"] }],
  }),
  store("stuck", says("Synced", { operationState: { ...longAgo, phase: "Running", message: "waiting for a hook" } })),
  cluster.delete(inNamespace(target, configMap("failed"))),
  store("failed", {
    ...outOfSync("ConfigMap", "failed"),
    operationState: { ...longAgo, phase: "Failed", message: "a webhook denied it" },
  }),
  store("ailing", says("Synced")),
  until("the pod cannot pull", async () =>
    JSON.stringify(await cluster.list("v1", "Pod", target)).includes("ImagePull"),
  ),
  store("plugin", says("Synced", { sourceType: "Plugin" }), { path: "well" }),
  store("signed", says("Synced"), { project: "signed" }),
  store("pathless", says("Unknown")),
  store("offline", says("Synced"), { repoURL: `${DEAD.replace("://", `://ada:${MARKER}@`)}/shop.git` }),
  store("far", says("Synced"), { destination: { name: "dead", namespace: target } }),
]);

async function doctor(kubeconfig: string, query = {}) {
  const client = new Cluster(await loadKubeconfig({ kubeconfig }));
  const examination = examine(directBackend(client, namespace), unrestricted(""), query, new AbortController().signal);
  const report = await examination.then(reportOf).finally(() => client.close());
  const of = (short: string) => report.applications.find(({ name }) => name === nameOf(short)).findings;
  return { report, of };
}

const kinds = (findings) => findings.map(({ severity, check }) => `${severity} ${check}`);
// Another test file may have installed a kind that cannot be listed just now.
const own = (findings) => findings.filter(({ message }) => !message.startsWith("Objects to prune could not"));
const kindsByApplication = ({ applications }) =>
  Object.fromEntries(applications.map(({ name, findings }) => [name.replace(`-${target}`, ""), kinds(own(findings))]));

const EXPECTED = {
  well: [],
  edited: ["problem out-of-sync"],
  fought: ["problem field-fight"],
  scaled: ["problem field-fight"],
  phantom: ["problem false-out-of-sync"],
  surprise: ["blocker would-change"],
  behind: ["note out-of-sync"],
  sloppy: ["problem ignore-rule", "problem option"],
  stuck: ["problem operation"],
  failed: ["problem operation"],
  ailing: ["problem health"],
  plugin: ["unchecked access"],
  signed: ["blocker comparison"],
  pathless: ["problem comparison"],
  offline: ["unchecked access"],
  far: ["unchecked access"],
};

describe("as an administrator", async () => {
  const user = await cluster.user();
  const { report, of } = await doctor(user.kubeconfig);

  test("each application gets its own findings, whatever is wrong with the others", () => {
    expect(kindsByApplication(report)).toEqual(EXPECTED);
    expect(report).toMatchObject({ verdict: "Unsafe", complete: true });
    expect(report.summary).toMatch(/^Not safe to move yet: there are blockers in 2 of 16 applications and the install/);
  });

  test("a finding names the cause and the fix", () => {
    expect(of("edited")[0].details).toContain('kubectl-edit set data.key to "by hand", and Git has "value".');
    expect(of("fought")[0].message).toContain("rival-operator sets data.key, and so does Git");
    expect(of("fought")[0].snippet).toContain("- /data/key");
    expect(of("phantom")[0].message).toBe("Argo CD says OutOfSync, but a sync would change nothing.");
    expect(of("phantom")[0].details[0]).toMatch(/Git has "1024Mi" for .*storage, which the server stores as "1Gi"/);
    expect(of("surprise")[0].message).toBe(
      "Argo CD says Synced, but Tercet's automated sync would prune ConfigMap stray.",
    );
    expect(of("sloppy")[1].message).toContain('Did you mean "CreateNamespace=true"?');
    expect(of("failed")[0].message).toBe("The last sync failed. a webhook denied it.");
    expect(of("ailing")[0].message).toMatch(/^Deployment ailing is Progressing: pod ailing-.*ImagePull/);
    expect(of("stuck")[0]).toMatchObject({ command: `tercet app terminate-op ${nameOf("stuck")}` });
  });

  test("the installation's settings, clusters and repositories are checked", () => {
    expect(report.installation.map(({ severity, message }) => `${severity} ${message}`)).toEqual([
      expect.stringMatching(/^blocker argocd-cm, repositories/),
      expect.stringMatching(/^unchecked The cluster dead could not be checked/),
      expect.stringMatching(/^problem The cluster mighty is registered with an administrator's rights/),
      expect.stringMatching(/^note .*Secret faulty must have true or false in enableLfs/),
    ]);
  });

  test("it writes nothing, shows no secret, and lists a kind once for all applications", () => {
    expect(user.writes()).toEqual([]);
    expect(user.requests().some(({ uri }) => uri.includes("dryRun=All"))).toBe(true);
    for (const text of [MARKER, btoa(MARKER), cluster.token]) expect(JSON.stringify(report)).not.toContain(text);
    expect(user.requests().filter(({ verb, resource }) => verb === "list" && resource === "services")).toHaveLength(1);
  });
});

test("without dry runs it only reads, and finds the same", async () => {
  const user = await cluster.user();
  expect(kindsByApplication((await doctor(user.kubeconfig, { dryRun: false })).report)).toEqual(EXPECTED);
  expect(user.requests().filter(({ verb }) => verb !== "get" && verb !== "list")).toEqual([]);
});

test("with a role that may not read Secrets, it says what it could not check, and never that it is safe", async () => {
  const { name, kubeconfig } = await cluster.user([]);
  const rbac = { apiVersion: "rbac.authorization.k8s.io/v1", metadata: { name } };
  const rules = [
    { apiGroups: [""], resources: ["configmaps", "limitranges"], verbs: ["get", "list"] },
    { apiGroups: ["argoproj.io"], resources: ["*"], verbs: ["get", "list"] },
  ];
  await cluster.create({ ...rbac, kind: "ClusterRole", rules });
  const binding = { roleRef: { kind: "ClusterRole", name }, subjects: [{ kind: "User", name }] };
  await cluster.create({ ...rbac, kind: "ClusterRoleBinding", ...binding });
  const names = ["edited", "fought", "phantom", "far"].map(nameOf);
  const { report, of } = await until("the role holds", () => doctor(kubeconfig, { names }));
  expect(report).toMatchObject({ verdict: "Unknown", complete: false });
  expect(kinds(of("edited"))).toEqual(["unchecked access", "problem out-of-sync", "note access"]);
  expect(kinds(of("fought"))).toEqual(["unchecked access", "problem field-fight"]);
  expect(kinds(of("phantom"))).toEqual(["problem false-out-of-sync", "note access"]);
  expect(of("far")[0].message).toContain("Secret may not be read");
});

test("the command prints the gravest first and the verdict last, and its exit code follows the verdict", async () => {
  const run = (...args: string[]) => tercet(["doctor", "-n", namespace, ...args], { kubeconfig: cluster.kubeconfig });
  const [all, safe, strict, mistyped] = await Promise.all([
    run(),
    run("-l", "short in (phantom,sloppy)", "-o", "json"),
    run(nameOf("sloppy"), "--strict"),
    run(nameOf("wel")),
  ]);
  expect([all.code, safe.code, strict.code, mistyped.code]).toEqual([1, 0, 1, 2]);
  expect(all.stdout).toMatch(/^Blocks a move \(3\)\n.*\nWrong today .*\nNot safe to move yet[^\n]*\n$/s);
  expect(all.stdout).toContain(`$ tercet app sync ${nameOf("edited")} -n ${namespace}\n`);
  expect(all.stderr).toBe("Checking 16 applications…\n");
  expect(JSON.parse(safe.stdout)).toMatchObject({ verdict: "Safe", applications: { length: 2 }, installation: [] });
  expect(mistyped.stderr).toContain(`Did you mean "${nameOf("well")}"?`);
  expect(cluster.writes()).toEqual([]);
});

test("a server shows each caller only what the policy lets them see", async () => {
  const [mine, theirs] = [uniqueName("mine"), uniqueName("theirs")];
  const api = await apiServer({
    users: { tenant: [`applications, get, default/${mine}`] },
    settings: { "exec.enabled": "true" },
  });
  try {
    for (const name of [mine, theirs])
      await cluster.create(
        application(name, { repoURL: repo.url, path: "absent", namespace: target }, { namespace: api.namespace }),
      );
    const DOCTOR = "/api/tercet/v1/doctor";
    expect(await api.admin.get(DOCTOR)).toMatchObject({
      complete: true,
      applications: [{ name: mine }, { name: theirs }],
      installation: [{ message: expect.stringContaining("no web terminal") }],
    });
    const { tenant } = api.users;
    expect(await tenant.get(DOCTOR)).toMatchObject({
      complete: false,
      applications: [{ name: mine }],
      installation: [],
    });
    const [hidden, absent] = [
      await tenant.call("GET", `${DOCTOR}?names=${theirs}`),
      await tenant.call("GET", `${DOCTOR}?names=absent`),
    ];
    expect([hidden.status, hidden.text]).toEqual([403, absent.text]);
    const { code, stdout } = await tercet(["doctor", "--server", api.url, "--auth-token", tenant.token, "-o", "json"]);
    expect([code, JSON.parse(stdout).applications.length]).toEqual([0, 1]);
  } finally {
    await api.stop();
  }
});
