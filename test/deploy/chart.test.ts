import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parseYaml, readManifests } from "../../src/model/index.ts";
import { ensurePrograms, runProgram } from "../../src/platform/index.ts";
import { controllerManifests, sidecarsOf } from "../../src/setup/index.ts";
import { startTercet, tercet } from "../support/cli.ts";
import { cluster, uniqueName } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { repository } from "../support/repository.ts";
import { scratch, scratchFile } from "../support/scratch.ts";
import { until } from "../support/until.ts";

const programs = await ensurePrograms(["helm", "helm3"], console.error);
const env = { HOME: scratch(), KUBECONFIG: cluster.adminKubeconfig };

async function helm(args: string[], values: object, program = programs.helm) {
  const file = scratchFile("values.json", { image: { repository: "tercet" }, ...values });
  const options = { env, timeoutMs: 120_000 };
  const { code, stdout, stderr } = await runProgram(program, [...args, "tercet", "deploy/chart", "-f", file], options);
  if (code !== 0) throw new Error(stderr);
  return stdout.toString();
}

const render = async (values: object, program?: string, namespace = "argocd") =>
  readManifests(await helm(["template", "-n", namespace], values, program), "chart").map(({ object }) => object);

async function restrictedNamespace() {
  // The CRDs come first, since other files share them.
  await home();
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const name = uniqueName("chart");
  await cluster.create({ apiVersion: "v1", kind: "Namespace", metadata: { name, labels } });
  return name;
}

const deploymentIn = (namespace) => cluster.get(`/apis/apps/v1/namespaces/${namespace}/deployments/tercet`);

test.each([
  ["helm", "argocd", false],
  ["helm3", "123", true],
])("%s renders what tercet install applies", async (program, namespace, clusterAdmin) => {
  const rendered = await render({ clusterAdmin }, programs[program], namespace);
  expect(new Set(rendered)).toEqual(new Set(controllerManifests({ namespace, clusterAdmin })));
});

test.each([
  [{ image: {} }, "Set image.repository"],
  [{ replica: 2 }, "replica"],
  [{ ingress: { enabled: true } }, "Set ingress.host"],
  [{ httpRoute: { enabled: true } }, "Set httpRoute.parentRefs"],
  [{ plugins: { sidecars: [{ name: "a", image: "a", volumeMounts: [{ name: "tmp", mountPath: "/tmp" }] }] } }, "keys"],
])("refuses the values %j", async (values, message) => {
  await expect(render(values)).rejects.toThrow(message);
});

test("a route leads to a port that speaks plain HTTP, and the operator's objects find the metrics", async () => {
  const on = { enabled: true };
  const httpRoute = { ...on, parentRefs: [{ name: "edge" }] };
  const objects = await render({ httpRoute, serviceMonitor: on, prometheusRule: on });
  const specOf = (wanted, name = "tercet") =>
    objects.find(({ kind, metadata }) => kind === wanted && metadata.name === name).spec;
  expect(specOf("HTTPRoute").rules[0].backendRefs).toEqual([{ name: "tercet", port: specOf("Service").ports[0].port }]);
  expect(specOf("Deployment").template.spec.containers[0].args).toContain("--insecure");
  expect(specOf("ServiceMonitor").endpoints[0].port).toBe(specOf("Service", "tercet-metrics").ports[0].name);
  expect(specOf("PrometheusRule").groups[0].rules[0].expr).toBe('absent(tercet_shards_led{namespace="argocd"})');
  expect(JSON.stringify(await render({ httpRoute, insecure: false }))).not.toContain("--insecure");
});

test("with all that it offers, its pods are admitted at the restricted level, and no upgrade touches the project", async () => {
  const namespace = await restrictedNamespace();
  const config = { name: "config", mountPath: "/home/argocd/cmp-server/config" };
  const values = {
    replicas: 2,
    resources: { limits: { memory: "1Gi" } },
    ingress: { enabled: true, host: "tercet.invalid", className: "edge", tlsSecretName: "tls" },
    networkPolicy: { enabled: true, httpFrom: [{ podSelector: {} }], egress: [{ ports: [{ port: 443 }] }] },
    dashboard: { enabled: true },
    plugins: { serverImage: "argocd:3", sidecars: [{ name: "vault", image: "vault:1", volumeMounts: [config] }] },
    volumes: [{ name: "config", configMap: { name: "vault" } }],
  };
  await helm(["install", "-n", namespace], values);
  await until("both pods are ready", async () => (await deploymentIn(namespace)).status.readyReplicas === 2);
  expect(sidecarsOf(await deploymentIn(namespace))).toMatchObject({ names: ["vault"], user: 999 });
  const [{ spec }] = await cluster.list("v1", "Pod", namespace);
  const withToken = [...spec.initContainers, ...spec.containers].filter(({ volumeMounts }) =>
    volumeMounts.some(({ name }) => name.startsWith("kube-api-access")),
  );
  expect(withToken).toMatchObject([{ name: "tercet", resources: { requests: {}, limits: { memory: "1Gi" } } }]);

  const project = `/apis/argoproj.io/v1alpha1/namespaces/${namespace}/appprojects/default`;
  await cluster.patch(project, { spec: { sourceRepos: ["narrowed"] } });
  await helm(["upgrade", "-n", namespace], {});
  expect(await cluster.list("networking.k8s.io/v1", "Ingress", namespace)).toEqual([]);
  expect((await cluster.get(project)).spec.sourceRepos).toEqual(["narrowed"]);
});

test("Tercet adopts itself from Git, and the next version ends the upgrade that the last began", async () => {
  const namespace = await restrictedNamespace();
  const release = (tag, more = {}) => ({ image: { repository: "tercet", tag }, ...more });
  await helm(["install", "-n", namespace], release("1"));
  const installed = await deploymentIn(namespace);

  /** What the kubelet would do with the Deployment as it is now. */
  async function startPod() {
    const token = (await cluster.kubectl(["create", "token", "tercet", "-n", namespace])).trim();
    const [{ args }] = (await deploymentIn(namespace)).spec.template.spec.containers;
    const local = ["--listen", "127.0.0.1:0", "--allow-local-repos"];
    return startTercet([...args, ...local], { kubeconfig: cluster.kubeconfigFor(token) });
  }

  const repo = repository();
  cpSync("deploy/chart", join(repo.dir, "chart"), { recursive: true });
  repo.commit({ "values.yaml": release("1") });
  const example = readFileSync("examples/self-managed.yaml", "utf8")
    .replace("file:///path/to/repository", repo.url)
    .replaceAll("namespace: argocd", `namespace: ${namespace}`);
  const rbac = ["rbac", "-f", scratchFile("self.yaml", example), "-n", namespace];
  const roles = await tercet([...rbac, "--service-account", `${namespace}/tercet`], cluster);
  await cluster.kubectl(["apply", "-f", "-"], `${roles.stdout}---\n${example}`);

  const self = parseYaml(example, "example");
  const reaches = (what, wanted) =>
    until(what, async () => {
      const { status } = await cluster.get(self);
      expect(status).toMatchObject(wanted);
      return status;
    });
  const isDone = () => ({
    sync: { status: "Synced", revision: repo.head() },
    health: { status: "Healthy" },
    operationState: { phase: "Succeeded" },
  });
  const old = await startPod();
  await reaches("it has adopted itself", isDone());
  expect((await deploymentIn(namespace)).spec).toEqual(installed.spec);

  // The new pod stays Pending, and a later wave waits for it: so the old one is stopped in the middle of the sync.
  const later = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "later", annotations: { "argocd.argoproj.io/sync-wave": "1" } },
  };
  repo.commit({
    "values.yaml": release("2", { podAnnotations: { "tercet.dev/simulate": "wait" } }),
    "chart/templates/later.yaml": later,
  });
  await cluster.patch(self, { metadata: { annotations: { "argocd.argoproj.io/refresh": "normal" } } });
  const pending = await until("the new pod exists", async () =>
    (await cluster.list("v1", "Pod", namespace)).find(({ spec }) => spec.containers[0].image === "tercet:2"),
  );
  expect((await old.stop()).code).toBe(0);
  expect((await cluster.get(self)).status.operationState.phase).toBe("Running");

  const next = await startPod();
  await cluster.kubectl(["annotate", "pod", pending.metadata.name, "-n", namespace, "tercet.dev/simulate-"]);
  expect((await reaches("the upgrade has ended", isDone())).history).toHaveLength(2);
  expect((await deploymentIn(namespace)).metadata.uid).toBe(installed.metadata.uid);
  expect(await next.stop()).toMatchObject({ code: 0, stderr: expect.not.stringMatching(/"level":"(?:warn|error)"/) });
});
