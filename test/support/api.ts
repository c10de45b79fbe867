import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import type { Log } from "../../src/platform/index.ts";
import { startServer } from "../../src/server/server.ts";
import { cluster } from "./cluster.ts";
import { home } from "./controller.ts";
import { configMap, inNamespace } from "./manifests.ts";
import { until } from "./until.ts";

interface ApiOptions {
  /** For each account, its rules as `resource, action, object`, or roles such as `role:readonly`. */
  users?: Record<string, string[]>;
  /** More keys of argocd-cm. */
  settings?: Record<string, string>;
  log?: Log;
}

/** Calls a server with a token, or with none. No status code throws. */
export function apiClient(url: string, token?: string) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };

  async function call(method: string, path: string, body?: unknown) {
    const response = await fetch(url + path, {
      method,
      headers,
      ...(body !== undefined && { body: JSON.stringify(body) }),
    });
    const text = await response.text();
    return {
      status: response.status,
      text,
      get body() {
        return JSON.parse(text);
      },
    };
  }

  /** The body of a reply, which must be a success. */
  async function ok(method: string, path: string, body?: unknown) {
    const reply = await call(method, path, body);
    if (reply.status !== 200) throw new Error(`${method} ${path}: ${reply.status} ${reply.text}`);
    return reply.body;
  }

  /** Opens a stream, whose lines gather in `lines` until `close()`. */
  async function stream(path: string) {
    const closing = new AbortController();
    const response = await fetch(url + path, { headers, signal: closing.signal });
    const lines = [];
    createInterface({ input: Readable.fromWeb(response.body) })
      .on("line", (line) => line && lines.push(JSON.parse(line)))
      .on("error", () => {});
    return {
      status: response.status,
      lines,
      sees: (what: string, test) =>
        until(what, () => lines.map(({ result }) => result).find((each) => each && test(each))),
      close: () => closing.abort(),
    };
  }

  return { token, call, ok, stream, get: (path: string) => ok("GET", path) };
}

/** A controller and its server in this process, with a home namespace of their own. The test must `stop()` them. */
export async function apiServer({ users = {}, settings = {}, log }: ApiOptions = {}) {
  const place = await home();
  const { namespace } = place;
  const names = Object.keys(users);
  const accounts = Object.fromEntries(names.map((name) => [`accounts.${name}`, "apiKey, login"]));
  const rules = Object.entries(users).flatMap(([name, own]) =>
    own.map((rule) => (rule.startsWith("role:") ? `g, ${name}, ${rule}` : `p, ${name}, ${rule}, allow`)),
  );
  await cluster.create(inNamespace(namespace, configMap("argocd-cm", { ...accounts, ...settings })));
  await cluster.create(inNamespace(namespace, configMap("argocd-rbac-cm", { "policy.csv": rules.join("\n") })));
  const running = await place.start();
  const server = await startServer(running.controller, { host: "127.0.0.1", port: 0, log });
  const { url, routes } = server;

  const initial = await cluster.get(`/api/v1/namespaces/${namespace}/secrets/argocd-initial-admin-secret`);
  const password = Buffer.from(initial.data.password, "base64").toString();
  const anonymous = apiClient(url);
  const admin = apiClient(url, (await anonymous.ok("POST", "/api/v1/session", { username: "admin", password })).token);
  const clients: Record<string, ReturnType<typeof apiClient>> = {};
  for (const name of names)
    clients[name] = apiClient(url, (await admin.ok("POST", `/api/v1/account/${name}/token`, {})).token);

  /** As `home().deploy`. It returns once the API shows the first comparison, and adds the two roots of its routes. */
  async function deploy(...given: Parameters<typeof place.deploy>) {
    const app = await place.deploy(...given);
    const [argo, tercet] = [`/api/v1/applications/${app.name}`, `/api/tercet/v1/applications/${app.name}`];
    await until(`${app.name} has been compared`, async () => (await admin.get(argo)).status.reconciledAt);
    return { ...app, argo, tercet };
  }

  return {
    ...place,
    url,
    routes,
    controller: running.controller,
    password,
    anonymous,
    admin,
    users: clients,
    deploy,
    stop: () => server.close().finally(running.stop),
  };
}
