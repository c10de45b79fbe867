// Each limit against input that is far over it, in one `tercet serve` whose heap could not hold that input.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { gzipSync } from "node:zlib";
import { Header } from "tar";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { DEFAULT_LIMITS, readSettings } from "../src/model/index.ts";
import { packagePath } from "../src/platform/index.ts";
import { chart, sourceRepository } from "./render/support.ts";
import { world } from "./cli/world.ts";
import { apiClient } from "./support/api.ts";
import { tercet } from "./support/cli.ts";
import { cluster } from "./support/cluster.ts";
import { home } from "./support/controller.ts";
import { answer, mockHost } from "./support/hosts.ts";
import { application, configMap, inNamespace } from "./support/manifests.ts";
import { repository } from "./support/repository.ts";
import { scratchFile, yaml } from "./support/scratch.ts";
import { serve } from "./support/serve.ts";
import { listOf, setManifest, templateOf } from "./support/sets.ts";
import { until } from "./support/until.ts";

const MiB = 1024 * 1024;
const env = { NODE_OPTIONS: "--max-old-space-size=256" };
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

function tarHeader(path: string, size: number) {
  const block = Buffer.alloc(512);
  new Header({ path, type: "File", size }).encode(block);
  return block;
}

/** Gzip members may follow each other, so a gigabyte costs the packing of one piece. */
const zipped = (piece: Buffer, count: number) => Buffer.concat(Array(count).fill(gzipSync(piece)));
const BODIES = {
  "/large/web.tgz": zipped(Buffer.concat([tarHeader("web/a", MiB), Buffer.alloc(MiB)]), 10_000),
  "/many/web.tgz": zipped(Buffer.concat(Array(1000).fill(tarHeader("web/a", 0))), 1000),
  "/zipped": zipped(Buffer.alloc(MiB), 10_000),
};

function* forEver() {
  const chunk = Buffer.alloc(64 * 1024, "x");
  for (;;) yield chunk;
}

// A chart repository, a Git server or a cluster, by what it is asked. The path's first part says how it misbehaves.
const hostile = createServer(({ url }, response) => {
  if (url.startsWith("/silent")) return;
  if (url.startsWith("/zipped")) return response.setHeader("content-encoding", "gzip").end(BODIES["/zipped"]);
  if (url.startsWith("/endless")) return void pipeline(Readable.from(forEver()), response).catch(() => {});
  response.end(BODIES[url] ?? JSON.stringify({ entries: { web: [{ version: "1.0.0", urls: ["web.tgz"] }] } }));
});
await once(hostile.listen(0, "127.0.0.1"), "listening");
const there = `http://127.0.0.1:${hostile.address().port}`;

const aliases = (levels: number, leaf: string) =>
  times(levels, (n) => `a${n}: &a${n} [${times(10, () => (n ? `*a${n - 1}` : leaf)).join()}]\n`).join("");
const inFiles = (folder: string, count: number, text: string) =>
  Object.fromEntries(times(count, (n) => [`${folder}/${n}.yaml`, `${yaml(configMap(`a${n}`))}${text}`]));
const repo = sourceRepository({
  "file/a.yaml": Buffer.alloc(65 * MiB, "#"),
  "document/a.yaml": Buffer.alloc(17 * MiB, "#"),
  "deep/a.json": "[".repeat(3 * MiB),
  "bomb/a.yaml": aliases(12, "1"),
  "maps/a.json": `[${"{},".repeat(5_000_000)}{}]`,
  "documents/a.json": "{}".repeat(5_000_000),
  ...inFiles("bombs", 300, aliases(5, "1")),
  ...inFiles("strings", 300, aliases(3, "x".repeat(1000))),
  ...chart("slow", "slow"),
  "slow/templates/a.yaml": "{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}",
  ...chart("greedy", "greedy"),
  "greedy/templates/a.yaml":
    '{{ $kept := repeat 100000000 "x" }}{{ range until 100000 }}{{ range until 100000 }}{{ end }}{{ end }}',
});

const { namespace, deploy } = await home();
const settings = inNamespace(namespace, configMap("argocd-cm"));
await cluster.create(settings);
const server = await serve(namespace, { kubeconfig: cluster.kubeconfig, env });
afterAll(() => server.stop().finally(() => hostile.close().closeAllConnections()));

const anonymous = apiClient(server.url);
const password = atob(
  (await cluster.get(`/api/v1/namespaces/${namespace}/secrets/argocd-initial-admin-secret`)).data.password,
);
const logIn = (given: string) => anonymous.call("POST", "/api/v1/session", { username: "admin", password: given });
const admin = apiClient(server.url, (await logIn(password)).body.token);

let round = 0;
/** Sets one limit, and all others back to their defaults. */
async function setLimit(name: string, value: number | undefined) {
  const url = `${server.url}/${++round}`;
  const keys = Object.keys(DEFAULT_LIMITS).map((each) => [
    `tercet.limits.${each}`,
    (each === name && value?.toString()) || null,
  ]);
  await cluster.patch(settings, { data: { url, ...Object.fromEntries(keys) } });
  await until("the server has the settings", async () => {
    const { status, body } = await anonymous.call("GET", "/api/v1/settings");
    return body.url === url || status === 429;
  });
}

const textOf = async (reply) => (await reply).text;
/** The server renders a new application before it stores it. */
const create = (source: object) =>
  textOf(
    admin.call(
      "POST",
      "/api/v1/applications",
      application("refused", { repoURL: repo.url, namespace, source }, { namespace }),
    ),
  );
const folder = (path: string) => () => create({ path });
const packed = (path: string) => () =>
  create({ repoURL: there + path, path: undefined, chart: "web", targetRevision: "1.0.0" });
const register = (path: string) => () =>
  textOf(admin.call("POST", "/api/v1/clusters", { server: there + path, config: {} }));
const freshRepository = () =>
  create({ repoURL: repository(Object.fromEntries(times(120, (n) => [n, randomBytes(200)]))).url });
const repeated = (send) => () => until("it is refused", async () => /.*tercet\.limits.*/.exec(await send())?.[0]);

async function post(path: string, body, headers = {}) {
  const all = {
    "content-type": "application/json",
    authorization: `Bearer ${admin.token}`,
    "x-github-event": "push",
    ...headers,
  };
  return (await fetch(server.url + path, { method: "POST", headers: all, body })).text();
}

async function secondStream() {
  const first = await admin.stream("/api/v1/stream/applications");
  onTestFinished(first.close);
  return textOf(admin.call("GET", "/api/v1/stream/applications"));
}

async function prune() {
  const app = await world({ "a.yaml": configMap("a"), "b.yaml": configMap("b") }, {}, { namespace });
  await app.run("sync", "-n", namespace);
  app.repo.commit({ "b.yaml": null });
  const { stderr } = await app.run("sync", "--prune", "-n", namespace);
  expect(await app.configMap("b")).toBeUndefined();
  return stderr;
}

async function restoreNothing() {
  const { name } = await deploy({ "a.yaml": configMap("a") });
  return (await tercet(["app", "restore", name, "-n", namespace], { kubeconfig: cluster.kubeconfig })).stderr;
}

function generate(generators: object[]) {
  const applicationSet = setManifest(namespace, { generators, template: templateOf(repo.url, namespace) });
  return textOf(admin.call("POST", "/api/v1/applicationsets/generate", { applicationSet }));
}

async function endlessPages() {
  const path = "/api/v3/repos/shop/web/pulls";
  const { api } = await mockHost({
    [path]: ({ query: { page = 1 } }) => {
      const pull = {
        id: +page,
        number: +page,
        title: "",
        labels: [],
        head: { ref: "a", sha: "a".repeat(40) },
        base: { ref: "main" },
        user: { login: "a" },
      };
      return answer(200, [pull], { link: `<${api}${path}?page=${+page + 1}>; rel="next"` });
    },
  });
  return generate([{ pullRequest: { github: { api, owner: "shop", repo: "web" } } }]);
}

async function lockedOut() {
  await logIn("wrong");
  return textOf(logIn(password));
}

const script =
  (lua: string, limits = {}) =>
  async () => {
    const data = { "resource.customizations.health.ConfigMap": lua, ...limits };
    const args = [
      "health",
      "-f",
      "-",
      "-o",
      "json",
      "--settings",
      scratchFile("cm.yaml", configMap("argocd-cm", data)),
    ];
    return (await tercet(args, { input: configMap("a"), env })).stdout;
  };

// A limit keeps its default where reaching that is cheap. The last ones shut callers out.
const CASES: [limit: string, input: string, send: () => Promise<string>, says: string, value?: number][] = [
  ["fileBytes", "a large file", folder("file"), "65 MiB, over the limit of 64 MiB"],
  ["documentBytes", "a large document", folder("document"), "17 MiB, over the limit of 16 MiB"],
  ["nesting", "a deep document", folder("deep"), "limit of 200"],
  ["nesting", "a deep request", () => post("/api/v1/applications", "[".repeat(MiB)), "limit of 200"],
  ["documentNodes", "aliases of aliases", folder("bomb"), "limit of 2,000,000"],
  ["documentNodes", "aliases in many files", folder("bombs"), "limit of 2,000,000"],
  ["documentNodes", "millions of maps", folder("maps"), "limit of 200,000", 200_000],
  [
    "documentNodes",
    "a webhook of maps",
    () => post("/api/webhook", `[${"{},".repeat(10_000_000)}{}]`),
    "limit of 2,000,000",
  ],
  ["renderBytes", "aliases of long texts", folder("strings"), "limit of 256 MiB"],
  ["renderObjects", "millions of documents", folder("documents"), "limit of 50,000"],
  ["renderSeconds", "an endless template", folder("slow"), "limit of 300ms", 0.3],
  ["renderMemoryBytes", "a greedy template", folder("greedy"), "limit of 90 MiB", 90 * MiB],
  ["archiveBytes", "an endless download", packed("/endless"), "limit of 16 MiB", 16 * MiB],
  ["extractedBytes", "an archive of 10 GiB", packed("/large"), "limit of 16 MiB", 16 * MiB],
  ["archiveEntries", "an archive of a million files", packed("/many"), "limit of 100", 100],
  ["fetchSeconds", "a silent chart repository", packed("/silent"), "limit of 300ms", 0.3],
  ["gitRefsSeconds", "a silent Git server", () => create({ repoURL: `${there}/silent.git` }), "limit of 300ms", 0.3],
  ["gitListingBytes", "a long list of files", freshRepository, "limit of 1000 bytes", 1000],
  ["gitCacheBytes", "a large repository", freshRepository, "limit of 1000 bytes", 1000],
  ["requestSeconds", "a silent chart repository", packed("/silent"), "1s", 1],
  ["responseBytes", "a cluster's endless answer", register("/endless"), "limit of 16 MiB", 16 * MiB],
  ["responseBytes", "a cluster's answer of 10 GiB", register("/zipped"), "limit of 16 MiB", 16 * MiB],
  ["scriptSeconds", "an endless script", script("while true do end"), "limit of 1s"],
  [
    "scriptBytes",
    "a greedy script",
    script("local a = 'x' while true do a = a .. a end", { "tercet.limits.scriptSeconds": "100" }),
    "limit of 64 MiB",
  ],
  ["setApplications", "a long list", () => generate(listOf("a", "b", "c")), "limit of 2", 2],
  ["hostPages", "a host's endless pages", endlessPages, "limit of 3", 3],
  ["copyBytes", "a copy of a pruned object", prune, "limit of 1000 bytes", 1000],
  ["allCopiesBytes", "a copy of a pruned object", prune, "limit of 1000 bytes", 1000],
  ["copySeconds", "a restore of nothing", restoreNothing, "last for 1m", 60],
  ["webhookBytes", "a large webhook", () => post("/api/webhook", Buffer.alloc(2000)), "limit of 1000 bytes", 1000],
  [
    "webhooksInFlightBytes",
    "a large webhook",
    () => post("/api/webhook", Buffer.alloc(2000)),
    "limit of 1000 bytes",
    1000,
  ],
  ["webhooksPerSecond", "many webhooks", repeated(() => post("/api/webhook", "{}")), "limit of 0.01", 0.01],
  [
    "apiBodyBytes",
    "a large request",
    () => post("/api/v1/applications", Buffer.alloc(2000)),
    "limit of 1000 bytes",
    1000,
  ],
  ["loginBodyBytes", "a long password", () => textOf(logIn("x".repeat(20_000))), "limit of 16384 bytes"],
  ["streamsPerCaller", "a second stream", secondStream, "limit of 1.", 1],
  ["failedLoginsPerAddress", "a failed login", lockedOut, "after 1 failures", 1],
  ["failedLoginsPerAccount", "a failed login", () => textOf(logIn(password)), "or 1 in all", 1],
  [
    "apiCallsPerSecond",
    "many requests",
    repeated(() => textOf(admin.call("GET", "/api/v1/account"))),
    "limit of 0.01",
    0.01,
  ],
];

test("a hostile application fails alone, and another one's odd keys are ordinary", async () => {
  const data = JSON.parse('{"__proto__": "a", "constructor": "b"}');
  const automated = { syncPolicy: { automated: {} } };
  const [bad, good] = await Promise.all([
    deploy({ "a.json": "[".repeat(100_000) }, automated),
    deploy({ "a.json": configMap("a", data) }, automated),
  ]);
  await bad.reaches("names the limit", ({ conditions }) => conditions?.[0].message.includes("tercet.limits.nesting"));
  await good.reaches(
    "is in sync",
    ({ sync, operationState }) => sync?.status === "Synced" && operationState?.phase === "Succeeded",
  );
  expect(Object.entries((await cluster.get(inNamespace(good.name, configMap("a")))).data)).toEqual(
    Object.entries(data),
  );
  await Promise.all([bad, good].map(({ manifest }) => cluster.delete(manifest)));
});

test.for(CASES)("%s refuses %s", async ([limit, , send, says, value], { skip }) => {
  skip(limit === "renderMemoryBytes" && process.platform !== "linux");
  await setLimit(limit, value);
  const refusal = await send();
  expect(refusal).toContain(`tercet.limits.${limit}`);
  expect(refusal).toContain(says);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
});

test("every limit has a case here, and a row in the manual", () => {
  const manual = readFileSync(packagePath("docs/guards.md"), "utf8");
  const isCovered = (name: string) => CASES.some(([limit]) => limit === name) && manual.includes(`| \`${name}\` |`);
  expect(Object.keys(DEFAULT_LIMITS).filter((name) => !isCovered(name))).toEqual([]);
});

test.each([
  ["fileByte", "1", 'Did you mean "fileBytes"?'],
  ["fileBytes", "64Mi", "Give a number above 0"],
  ["fileBytes", "0", "Give a number above 0"],
  ["fetchSeconds", "Infinity", "Give at most 2000000"],
  ["nesting", "5000", "Give at most 1000"],
])("the setting %s: %s is an error", (name, value, says) => {
  expect(() => readSettings({ [`tercet.limits.${name}`]: value })).toThrow(says);
});
