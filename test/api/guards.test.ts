import { afterAll, describe, expect, test } from "vitest";
import { apiServer } from "../support/api.ts";
import { gpgHome } from "../support/gpg.ts";
import { cluster } from "../support/cluster.ts";
import { methodsOf, sendByGrpc } from "../support/grpc.ts";
import { application, configMap, deployment, inNamespace, job, secret } from "../support/manifests.ts";
import { listOf, setManifest } from "../support/sets.ts";
import { until } from "../support/until.ts";

const OWN = [
  "applications, *, other/*",
  "applicationsets, *, other/*",
  "logs, get, other/*",
  "projects, get, other",
  "clusters, *, other/*",
  "repositories, *, other/*",
];
const api = await apiServer({
  users: {
    reader: ["role:readonly"],
    other: OWN,
    deployer: ["applications, get, default/*", "applications, sync, default/*"],
    spare: [],
  },
});
afterAll(api.stop);
const { admin, namespace, users } = api;

const MARKERS = Object.fromEntries(
  ["git", "edited", "repository", "template", "cluster", "url", "child", "server", "patch"].map((name) => [
    name,
    `marker-${name}-7f3a`,
  ]),
);
// Nothing serves these two: the test's own API server answers for them, and refuses.
const NOWHERE = cluster.server.replace("127.0.0.1", "localhost");
const withPassword = (password: string) => `${NOWHERE.replace("://", `://ada:${password}@`)}/shop.git`;
const typed = (type: string, fields: Record<string, string>) =>
  cluster.create(secret(type, fields, { namespace, labels: { "argocd.argoproj.io/secret-type": type } }));
const project = (name: string, spec: object) =>
  admin.ok("POST", "/api/v1/projects", { project: { metadata: { name }, spec } });

const otherNamespace = await cluster.namespace("other");
await Promise.all([
  typed("repository", { url: `${NOWHERE}/private.git`, username: "ada", password: MARKERS.repository }),
  typed("repo-creds", { url: `${NOWHERE}/team`, username: "ada", password: MARKERS.template }),
  typed("cluster", { name: "far", server: NOWHERE, config: JSON.stringify({ bearerToken: MARKERS.cluster }) }),
  cluster.patch(secret("argocd-secret", {}, { namespace }), {
    stringData: { "webhook.github.secret": MARKERS.server },
  }),
  project("other", { sourceRepos: ["*"], destinations: [{ server: "*", namespace: otherNamespace }] }),
]);
const database = secret("db", { password: MARKERS.git });
const child = application(
  "child",
  { repoURL: withPassword(MARKERS.child), namespace: "child" },
  { namespace: undefined },
);
const [shop, broken] = await Promise.all([
  api.deploy({ "all.yaml": [database, child, deployment("web")] }, { syncPolicy: { automated: {} } }),
  api.deploy({ "a.yaml": configMap("a") }, { source: { repoURL: withPassword(MARKERS.url) } }),
]);
await shop.reaches(
  "is deployed",
  ({ health, operationState }) => health?.status === "Healthy" && operationState?.phase === "Succeeded",
);
await cluster.patch(inNamespace(shop.name, database), { stringData: { password: MARKERS.edited } });
await cluster.patch(inNamespace(shop.name, child), { spec: { source: { repoURL: withPassword(MARKERS.edited) } } });
await shop.reaches("has drifted", ({ sync }) => sync.status === "OutOfSync");
const [pod] = await cluster.list("v1", "Pod", shop.name);
await cluster.patch(
  { ...pod, apiVersion: "v1", kind: "Pod" },
  {
    metadata: { annotations: { "tercet.dev/simulate-log": `the password is ${MARKERS.edited}` } },
  },
);

const setIn = (name: string, project: string) => ({
  ...setManifest(namespace, { generators: listOf(), template: { spec: { project } } }),
  metadata: { name, namespace },
});
await Promise.all([cluster.create(setIn(shop.name, "default")), cluster.create(setIn("theirs", "other"))]);

const objectQuery = (group: string, kind: string, name: string) =>
  `namespace=${shop.name}&group=${group}&kind=${kind}&resourceName=${name}`;
const SECRET = objectQuery("", "Secret", "db");
const WEB = objectQuery("apps", "Deployment", "web");
const keyOf = ({ method, path }) => `${method} ${path}`;

const gnupg = await gpgHome();
const signer = gnupg.newKey("signer");
gnupg.stop();
await admin.ok("POST", "/api/v1/gpgkeys", { keyData: signer.publicKey });

/** A request that an administrator would be granted, so that a refusal can only come from the caller's rights. */
function requestFor(route, app = shop, query = WEB) {
  const area = route.path
    .split("/")
    .find((part) => /^(?:account|projects|clusters|repositories|repocreds)$/.test(part));
  const params = {
    name: { account: "spare", projects: "default" }[area] ?? app.name,
    id: { clusters: "far", repositories: `${NOWHERE}/private.git`, repocreds: `${NOWHERE}/team` }[area] ?? "id",
    podName: pod.metadata.name,
    revision: "HEAD",
    keyID: signer.id,
    resource: "applications",
    action: "get",
  };
  const wrapped = { project: { metadata: { name: "default" }, spec: {} } };
  const bodies = [
    [/^(?:POST|PUT) \/api\/v1\/applications(?:\/:name)?$/, app.manifest],
    [/applicationsets$/, setIn("new", "default")],
    [/\/generate$/, { applicationSet: setIn("new", "default") }],
    [/WithFiles$/, { query: { name: app.name }, chunk: { chunk: "" } }],
    [/^POST .*\/freeze$/, { reason: "a test" }],
    [/\/check-edit$/, { delete: true }],
    [/\/spec$/, app.manifest.spec],
    [/^PATCH/, { patch: "[]" }],
    [/\/resource$/, "{}"],
    [/\/actions$/, "restart"],
    [/\/actions\/v2$/, { ...Object.fromEntries(new URLSearchParams(WEB)), action: "restart" }],
    [/\/projects(?:\/:name)?$/, wrapped],
    [/\/notifications$/, { trigger: "on-deployed" }],
    [/\/clusters/, { server: NOWHERE }],
    [/\/repo/, { repo: `${NOWHERE}/new.git`, url: `${NOWHERE}/new` }],
    [/\/password$/, { name: "spare", newPassword: "a long enough password" }],
  ];
  const path = route.path.replace(/:(\w+)(?:\{.*\})?/g, (_, name) => encodeURIComponent(params[name] ?? "1"));
  const body = route.method === "GET" ? undefined : (bodies.find(([pattern]) => pattern.test(keyOf(route)))?.[1] ?? {});
  if (route.path.endsWith("/notifications")) return { path: `${path}?trigger=on-deployed`, body };
  if (route.path.endsWith(":name/links")) return { path, body };
  return { path: `${path}?${route.path.includes("/:name/") ? query : "initial=true"}`, body };
}

async function send(client, route, request = requestFor(route)) {
  if (!route.path.includes("/stream/")) return client.call(route.method, request.path, request.body);
  const stream = await client.stream(request.path);
  await until("the stream has a line", () => stream.lines.length);
  stream.close();
  return { status: stream.status, text: JSON.stringify(stream.lines) };
}

describe("every route", async () => {
  const manifest = application(
    otherNamespace,
    { repoURL: broken.repo.url, namespace: otherNamespace, project: "other" },
    { namespace },
  );
  await users.other.ok("POST", "/api/v1/applications", manifest);
  const isAbsent = ({ path }) => path.includes("/write-repo");
  const guarded = api.routes.filter((route) => !route.public && !isAbsent(route));
  const statuses = async (client, routes) =>
    Object.fromEntries(
      await Promise.all(routes.map(async (route) => [keyOf(route), (await send(client, route)).status])),
    );
  const all = (routes, status: number) => Object.fromEntries(routes.map((route) => [keyOf(route), status]));
  const isHarmless = ({ path }) => /\/v1\/validate$|\/can-i\//.test(path);

  test("refuses an anonymous caller, but for those that say how to log in", async () => {
    expect(
      api.routes
        .filter((route) => route.public)
        .map(keyOf)
        .sort(),
    ).toEqual([
      "DELETE /api/v1/session",
      "GET /api/tercet/v1/login",
      "GET /api/tercet/v1/openapi.json",
      "GET /api/v1/session/userinfo",
      "GET /api/v1/settings",
      "GET /api/version",
      "POST /api/v1/session",
    ]);
    expect(await statuses(api.anonymous, guarded)).toEqual(all(guarded, 401));
  });

  test("of the hydrator's write credentials has none to show, and stores none", async () => {
    const absent = api.routes.filter(isAbsent);
    expect(await statuses(api.anonymous, absent)).toEqual(all(absent, 401));
    expect(await statuses(admin, absent)).toEqual({ ...all(absent, 501), "GET /api/v1/write-repocreds": 200 });
  });

  test("lets a read-only caller read, and change nothing", async () => {
    const writes = guarded.filter((route) => route.method !== "GET" && !isHarmless(route));
    // No repository answers here, so these get as far as asking it. What it holds is for those who may deploy it.
    const asking = guarded.filter(({ path }) => /\/(?:refs|oci-tags|helmcharts)$/.test(path));
    writes.push(...guarded.filter(({ path }) => path.endsWith("/apps")));
    const reads = guarded.filter(
      (route) => ![...writes, ...asking].includes(route) && !/chartdetails|ocimetadata/.test(route.path),
    );
    expect(await statuses(users.reader, asking)).toEqual(all(asking, 400));
    expect(await statuses(users.reader, writes)).toEqual(all(writes, 403));
    expect(await statuses(users.reader, reads)).toEqual(all(reads, 200));
  });

  test("shows a caller from another project nothing, not even what exists", async () => {
    const lists = guarded.filter(({ method, path }) => method === "GET" && !/:|certificates|gpgkeys/.test(path));
    const others = guarded.filter((route) => !lists.includes(route) && !isHarmless(route));
    expect(await statuses(users.other, others)).toEqual(all(others, 403));
    for (const route of others.filter(({ path }) => /\/application(?:set)?s\/:name/.test(path))) {
      const absent = requestFor(route, { ...shop, name: "absent" });
      expect((await send(users.other, route)).text, keyOf(route)).toBe((await send(users.other, route, absent)).text);
    }
    for (const route of lists) {
      const { status, text } = await send(users.other, route);
      expect([
        keyOf(route),
        status,
        [shop.name, broken.name, NOWHERE, '"default"'].filter((word) => text.includes(word)),
      ]).toEqual([keyOf(route), 200, []]);
    }
  });

  test("answers each kind of caller over gRPC as it does by REST", async () => {
    const served = methodsOf(api.routes).filter(({ route }) => !route.public);
    expect(served.map(({ method }) => method.name)).toEqual(expect.arrayContaining(["Sync", "Watch", "RotateAuth"]));
    const callers = { anonymous: api.anonymous, reader: users.reader, other: users.other };
    for (const [who, client] of Object.entries(callers)) {
      const replies = await Promise.all(
        served.map(async ({ method, route }) => ({
          name: `${who}: ${method.service}/${method.name}`,
          rest: await send(client, route),
          grpc: await sendByGrpc(api.url, client.token, method, requestFor(route)),
        })),
      );
      expect(replies.map(({ name, grpc }) => [name, grpc.status])).toEqual(
        replies.map(({ name, rest }) => [name, rest.status]),
      );
      const unseen = [...Object.values(MARKERS), ...(who === "reader" ? [] : [shop.name, broken.name])];
      expect(replies.filter(({ grpc }) => unseen.some((word) => grpc.text.includes(word)))).toEqual([]);
    }
  });

  test("keeps secrets to itself", async () => {
    const reads = api.routes.filter(({ method }) => method === "GET");
    const views = [
      [shop, `${SECRET}&explain=true`],
      [shop, objectQuery("argoproj.io", "Application", "child")],
      [shop, "preview=true"],
      [shop, ""],
      [broken, ""],
    ];
    const replies = [];
    for (const [app, query] of views) {
      const routes = query ? reads.filter(({ path }) => path.includes("/applications/:name/")) : reads;
      replies.push(
        ...(await Promise.all(
          routes.map(async (route) => [keyOf(route), (await send(admin, route, requestFor(route, app, query))).text]),
        )),
      );
    }
    const resource = `${shop.argo}/resource?${SECRET}`;
    const writes = [
      ["POST", resource, JSON.stringify({ stringData: { more: MARKERS.patch } })],
      ["POST", resource, JSON.stringify({ data: { password: 5 } })],
      ["POST", resource, JSON.stringify({ data: { password: MARKERS.patch } })],
      ["POST", resource, `{"stringData": ${MARKERS.patch}`],
      ["POST", `${shop.argo}/sync`, { dryRun: true, manifests: [JSON.stringify(database)] }],
      ["GET", shop.argo],
      ["POST", `${broken.argo}/sync`, {}],
      ["PATCH", broken.argo, { patch: '[{"op":"copy","from":"/spec/source/repoURL","path":"/spec/source/path"}]' }],
      ["PUT", `${broken.argo}?validate=false`, await admin.get(broken.argo)],
      ["POST", "/api/v1/applications", broken.manifest],
      ["POST", "/api/tercet/v1/validate", broken.manifest],
      ["POST", "/api/v1/repositories", { repo: withPassword(MARKERS.url) }],
      ["POST", "/api/v1/repocreds?upsert=true", { url: `${NOWHERE}/team`, password: MARKERS.patch }],
      ["PUT", "/api/v1/clusters/far", { name: "far" }],
      ["GET", "/api/v1/repositories?forceRefresh=true"],
    ];
    for (const [method, path, body] of writes)
      replies.push([`${method} ${path}`, (await admin.call(method, path, body)).text]);

    const stored = await cluster.get(secret("argocd-secret", {}, { namespace }));
    const values = [
      ...Object.values(MARKERS),
      api.password,
      ...["server.secretkey", "admin.password"].map((key) => atob(stored.data[key])),
    ];
    const spellings = values.flatMap((value) => [value, btoa(value).replace(/=+$/, "")]);
    expect(replies.filter(([, text]) => spellings.some((spelling) => text.includes(spelling)))).toEqual([]);
    // The search proves something only if the replies did hold these objects.
    const said = (part: string) => replies.filter(([key]) => key.includes(part)).join();
    for (const part of [
      "GET /api/v1/applications/:name/resource",
      "/managed-resources",
      "/manifests",
      "/diff",
      "/why",
      ":name/logs",
      `POST ${resource}`,
      `${shop.argo}/sync`,
    ])
      expect(said(part), part).toContain("<hidden");
    expect((await broken.read()).spec.source.repoURL).toBe(withPassword(MARKERS.url));
  });

  test("no patch can test a guess at a hidden value", async () => {
    const asJson = `${shop.argo}/resource?${SECRET}&patchType=application/json-patch%2Bjson`;
    const guesses = (guess: string) => [
      admin.call("POST", asJson, JSON.stringify([{ op: "test", path: "/data/password", value: btoa(guess) }])),
      admin.call(
        "POST",
        asJson,
        JSON.stringify([{ op: "copy", from: "/data/password", path: "/metadata/labels/seen" }]),
      ),
      admin.call("POST", `${shop.argo}/resource?${SECRET}`, JSON.stringify({ metadata: { annotations: { guess } } })),
      admin.call("PATCH", broken.argo, {
        patch: JSON.stringify([{ op: "test", path: "/spec/source/repoURL", value: withPassword(guess) }]),
      }),
    ];
    const answers = async (guess: string) =>
      (await Promise.all(guesses(guess))).map(({ status, text }) => [status, text]);
    const wrong = await answers("a-wrong-guess");
    expect(wrong.map(([status]) => status)).toEqual([400, 400, 400, 400]);
    expect([await answers(MARKERS.edited), await answers(MARKERS.url)]).toEqual([wrong, wrong]);
  });

  test("a failed hook's log reaches only those who may read logs", async () => {
    const podAnnotations = { "tercet.dev/simulate-log": 'first\nthe "last" words' };
    const migrate = job(
      "migrate",
      { simulate: "fail", podAnnotations },
      { annotations: { "argocd.argoproj.io/hook": "PreSync" } },
    );
    const failing = await api.deploy(
      { "a.yaml": [migrate, configMap("a")] },
      { syncPolicy: { automated: {}, retry: { limit: 0 } } },
    );
    await failing.reaches("has failed", ({ operationState }) => operationState?.phase === "Failed");
    await until("the event is there", async () =>
      (await admin.call("GET", `${failing.argo}/events`)).text.includes("migrate failed"),
    );
    const stored = [await failing.read(), await cluster.list("v1", "Event", namespace)];
    expect(JSON.stringify(stored)).not.toContain("words");
    // The manifests hold the simulated log.
    const read = async (client) => {
      const routes = api.routes.filter(
        ({ method, path }) => method === "GET" && /\/applications\b/.test(path) && !/\/(?:logs|manifests)$/.test(path),
      );
      const replies = await Promise.all(
        routes.map((route) =>
          send(
            client,
            route,
            route.path.includes("/stream/")
              ? { path: `${route.path}?initial=true&name=${failing.name}` }
              : requestFor(route, failing, ""),
          ),
        ),
      );
      return routes
        .filter((_, index) => replies[index].text.includes("words"))
        .map(({ path }) => path.split("/").at(-1));
    };
    expect((await read(admin)).sort()).toEqual(["plan", "why"]);
    expect((await admin.get(`${failing.tercet}/plan`)).message).toMatch(
      /migrate failed: .*\nThe end of its log:\n {2}first\n/,
    );
    expect(await read(users.deployer)).toEqual([]);

    // Earlier versions stored the log in the status, and a dry run keeps that failure in the state annotation.
    const { message } = stored[0].status.operationState;
    const operationState = { message: `${message}\nThe end of its log:\n  the "last" words` };
    const patch = JSON.stringify({ status: { operationState } });
    await cluster.kubectl([
      "-n",
      namespace,
      "patch",
      "application",
      failing.name,
      "--type=merge",
      "--field-manager=tercet",
      "-p",
      patch,
    ]);
    await until("the server has seen it", async () => (await admin.call("GET", failing.argo)).text.includes("words"));
    expect(await read(users.deployer)).toEqual([]);
    expect((await users.deployer.get(failing.argo)).status.operationState.message).toBe(message);
    await failing.patch({ operation: { sync: { dryRun: true } } });
    await failing.reaches("has had a dry run", ({ operationState }) => operationState?.operation.sync.dryRun);
    await until("the server has seen it", async () =>
      (await admin.get(failing.argo)).metadata.annotations["tercet.dev/state"].includes("words"),
    );
    expect(await read(users.deployer)).toEqual([]);
    await failing.reaches("has ended it", ({ operationState }) => operationState?.finishedAt);
    expect(JSON.stringify(await users.deployer.ok("POST", `${failing.argo}/sync`, { dryRun: true }))).not.toContain(
      "words",
    );
  });

  test("a right goes no further than it says", async () => {
    const own = `/api/v1/applications/${otherNamespace}`;
    const change = (spec: object) =>
      users.other.call("PATCH", own, { patch: JSON.stringify({ spec }), patchType: "merge" });
    const register = (config: object, server = `${NOWHERE}/own`) =>
      users.other.call("POST", "/api/v1/clusters", { server, project: "other", config });
    const refused = await Promise.all([
      change({ project: "default" }),
      change({ destination: { namespace: shop.name } }),
      users.other.call("POST", "/api/v1/applications?upsert=true", { ...manifest, metadata: shop.manifest.metadata }),
      users.deployer.call("POST", `${broken.argo}/sync`, { manifests: [JSON.stringify(configMap("x"))] }),
      users.deployer.call("GET", `${shop.argo}/logs`),
      register({ execProviderConfig: { command: "true", apiVersion: "client.authentication.k8s.io/v1" } }),
      register({}, "https://kubernetes.default.svc"),
      users.other.call("POST", "/api/v1/repositories", {
        repo: `${NOWHERE}/team/a.git`,
        project: "other",
        insecure: true,
      }),
      ...[{ useAzureWorkloadIdentity: true }, { azureActiveDirectoryEndpoint: NOWHERE }].map((fields) =>
        users.other.call("POST", "/api/v1/repositories", {
          repo: `${NOWHERE}/team/a.git`,
          project: "other",
          ...fields,
        }),
      ),
    ]);
    expect(refused.map(({ status }) => status)).toEqual([403, 400, 403, 403, 403, 403, 403, 403, 403, 403]);
    expect(await users.deployer.get(`${shop.tercet}/permissions`)).toEqual({
      sync: true,
      rollback: true,
      update: false,
      delete: false,
      logs: false,
      actions: false,
    });

    // Naming another's object in Git does not make it readable.
    broken.repo.commit({ "b.yaml": inNamespace(shop.name, deployment("web")) });
    await users.other.get(`${own}?refresh=normal`);
    expect((await users.other.call("GET", `${own}/resource?${WEB}`)).status).toBe(400);
    expect((await users.other.get(`${own}/managed-resources?kind=Deployment`)).items[0].liveState).toBe("null");

    // The API does not narrow a project under its applications, but kubectl does.
    await cluster.patch(`/apis/argoproj.io/v1alpha1/namespaces/${api.namespace}/appprojects/other`, {
      spec: { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "elsewhere" }] },
    });
    await until("the project is narrowed", () =>
      api.controller.home.projects.some(({ spec }) => spec.destinations?.[0]?.namespace === "elsewhere"),
    );
    expect((await change({ destination: { namespace: "elsewhere" } })).body.message).toContain(
      "breaks its project's rules",
    );
  });
});
