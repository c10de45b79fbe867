import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { randomUUID } from "node:crypto";
import { onTestFinished } from "vitest";
import { DEFAULT_LIMITS } from "../../src/model/index.ts";

export const tokenRef = { secretName: "host", key: "token" };

export const secret = (name: string, fields: Record<string, string>, labels = {}, namespace = "argocd") => ({
  kind: "Secret",
  metadata: { name, namespace, labels },
  data: Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, btoa(value)])),
});

/** What a host's generator is given. Limits and kept replies go by the token, so each context has its own. */
export function hostContext({
  token = `marker-${randomUUID()}`,
  objects = [],
  rules = {},
  set = {},
  limits = {},
} = {}) {
  const all = [...objects, secret("host", { token: `${token}\n` })];
  return {
    token,
    set: { name: "previews", namespace: "argocd", goTemplate: true, ...set },
    homeNamespace: "argocd",
    read: async (kind, namespace, name) =>
      all.find((each) => each.kind === kind && each.metadata.namespace === namespace && each.metadata.name === name),
    rules: { enabled: true, allowedProviders: [], strictTokenRefs: false, ...rules },
    limits: { ...DEFAULT_LIMITS, ...limits },
  };
}

class Answer {
  constructor(
    readonly status: number,
    readonly body: unknown,
    readonly headers: object,
  ) {}
}
export const answer = (status: number, body: unknown = {}, headers = {}) => new Answer(status, body, headers);

/** A host on loopback until the test ends. A path leads to a body, an `answer`, or a function that gives either. */
export async function mockHost(routes: Record<string, unknown>, tls?: { cert: string; key: string }) {
  const requests = [];
  async function respond(incoming, response) {
    const url = new URL(incoming.url, api);
    const [{ method, headers }, body] = [incoming, Buffer.concat(await incoming.toArray()).toString()];
    const request = { method, path: url.pathname, query: Object.fromEntries(url.searchParams), headers, body };
    requests.push(request);
    const route = Object.hasOwn(routes, url.pathname) ? routes[url.pathname] : answer(404, { message: "Not Found" });
    const given = typeof route === "function" ? await route(request) : route;
    const reply = given instanceof Answer ? given : answer(200, given);
    response.writeHead(reply.status, { ...reply.headers });
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  }
  const server = tls ? createTlsServer(tls) : createServer();
  server.on("request", (incoming, response) => void respond(incoming, response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const api = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  return { api, requests };
}
