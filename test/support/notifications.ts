import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { type Application, applyMergePatch, readSettings } from "../../src/model/index.ts";
import { type Informant, occasionOf, readNotificationSettings } from "../../src/notify/index.ts";
import { explain } from "../../src/why/index.ts";

export interface Received {
  readonly method: string;
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

/** Nothing leaves the request unanswered. */
type Reply = { status?: number; headers?: Record<string, string>; json?: unknown } | undefined;

/** Stands for any service on loopback, and keeps what it is sent. */
export async function receiver(answer: (request: Received) => Reply = () => ({})) {
  const received: Received[] = [];
  const server = createServer((request, response) => {
    const { method = "", url: path = "", headers } = request;
    void text(request).then((body) => {
      received.push({ method, path, headers, body });
      const reply = answer({ method, path, headers, body });
      if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(JSON.stringify(reply.json ?? {}));
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, received, close };
}

export const SHA = "a".repeat(40);
export const NOW = Date.parse("2026-01-01T12:00:00Z");
const JUST_NOW = "2026-01-01T11:59:00Z";

export const subscribed = (entries: Record<string, string>) =>
  Object.fromEntries(Object.entries(entries).map(([key, to]) => [`notifications.argoproj.io/subscribe.${key}`, to]));

/** An Application that has just been deployed, with these merge patches. */
export function deployed(...changes: object[]): Application {
  const source = { repoURL: "https://git.example.com/acme/shop.git", path: "." };
  const base = {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "shop", namespace: "argocd", creationTimestamp: JUST_NOW },
    spec: { project: "default", source, destination: {} },
    status: {
      sync: { status: "Synced", revision: SHA },
      health: { status: "Healthy", lastTransitionTime: JUST_NOW },
      operationState: {
        phase: "Succeeded",
        operation: { sync: {} },
        startedAt: JUST_NOW,
        finishedAt: JUST_NOW,
        syncResult: { revision: SHA, source },
      },
    },
  };
  return changes.reduce(
    (whole, change) => applyMergePatch(whole as never, change as never) as object,
    base,
  ) as Application;
}

/** A value that is no text is stored as JSON. */
export const asData = (entries: object): Record<string, string> =>
  Object.fromEntries(
    Object.entries(entries).map(([key, value]) => [key, typeof value === "string" ? value : JSON.stringify(value)]),
  );

export const settingsOf = (entries: object, secrets: Record<string, string> = {}, namespace?: string) =>
  readNotificationSettings(asData(entries), secrets, { ...readSettings({}), namespace });

export function occasionFor(application: Application, { home = {}, subject = "Add a cart" } = {}) {
  const informant: Informant = {
    shown: (same) => same,
    why: async () => explain({ application }),
    commit: async () => ({ author: "Robin Lane <robin@example.com>", date: JUST_NOW, message: `${subject}\n\nMore.` }),
    details: async () => ({ type: "Helm", helm: { parameters: [{ name: "image.tag", value: "1.2" }] } }),
  };
  return occasionOf(application, { namespace: "argocd", settings: readSettings(home), projects: [] }, informant, NOW);
}
