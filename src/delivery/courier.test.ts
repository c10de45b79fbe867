import { generateKeyPairSync } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { receiver, SHA } from "../../test/support/notifications.ts";
import { homeFrom } from "../home/index.ts";
import type { JsonObject } from "../model/index.ts";
import { Fields, type Letter, type ServiceType, type StatusLetter } from "../notify/index.ts";
import { Courier, Undelivered } from "./index.ts";

const TOKEN = "the-secret-token";
const letterOf = (type: ServiceType, settings: JsonObject, part: JsonObject = {}, recipient = "ops"): Letter => ({
  type,
  service: type,
  recipient,
  message: "up",
  settings: new Fields(settings),
  part: new Fields(part),
});

async function service(answer?: Parameters<typeof receiver>[0]) {
  const mock = await receiver(answer);
  onTestFinished(mock.close);
  const data = { url: btoa(mock.url), password: btoa(TOKEN) };
  const metadata = { name: "git", labels: { "argocd.argoproj.io/secret-type": "repo-creds" } };
  const project = {
    apiVersion: "",
    kind: "",
    metadata: { name: "default" },
    spec: { sourceRepos: [`${mock.url}/acme/**`] },
  };
  const home = homeFrom("argocd", [], [{ apiVersion: "v1", kind: "Secret", metadata, data }], [project]);
  const courier = new Courier();
  const send = (letter: Letter | StatusLetter) =>
    courier.deliver(letter, { home, signal: new AbortController().signal });
  const calls = () => mock.received.map(({ method, path }) => `${method} ${path.replace(/\?.*page=/, " page ")}`);
  const forms = () => mock.received.map(({ body }) => Object.fromEntries(new URLSearchParams(body)));
  return { ...mock, send, calls, forms, json: (index = -1) => JSON.parse(mock.received.at(index)?.body ?? "") };
}

const FACTS = { title: "T", facts: '[{"name": "a", "value": 1}]' };
const CARD = { content: { body: [{ text: "T" }, { text: "up" }, { facts: [{ title: "a", value: "1" }] }] } };

test.each<[ServiceType, (url: string) => JsonObject, JsonObject, string, unknown]>([
  ["webhook", (url) => ({ url: `${url}/a/` }), { method: "put", path: "/b?c=d", body: "1" }, "PUT /a/b?c=d", 1],
  ["mattermost", (url) => ({ apiUrl: url }), {}, "POST /api/v4/posts", { channel_id: "ops", message: "up" }],
  ["grafana", (url) => ({ apiUrl: `${url}/api` }), {}, "POST /api/annotations", { tags: ["ops"], text: "up" }],
  [
    "teams",
    (url) => ({ recipientUrls: { ops: url } }),
    FACTS,
    "POST /",
    { text: "up", sections: [{ facts: [{ name: "a" }] }] },
  ],
  ["teams-workflows", (url) => ({ recipientUrls: { ops: url } }), FACTS, "POST /", { attachments: [CARD] }],
  [
    "googlechat",
    (url) => ({ webhooks: { ops: url } }),
    { cardsV2: "- header: {title: T}" },
    "POST /",
    { cardsV2: [{ card: { header: { title: "T" } } }] },
  ],
  [
    "alertmanager",
    (url) => ({ targets: [new URL(url).host] }),
    { labels: { a: 1 } },
    "POST /api/v2/alerts",
    [{ labels: { a: "1" } }],
  ],
  [
    "pagerdutyv2",
    (apiURL) => ({ apiURL, serviceKeys: { ops: "k" } }),
    { summary: "s", dedupKey: "d" },
    "POST /v2/enqueue",
    { routing_key: "k", dedup_key: "d", payload: { summary: "s" } },
  ],
  [
    "pagerduty",
    (apiURL) => ({ apiURL }),
    { title: "T" },
    "POST /incidents",
    { incident: { title: "T", service: { id: "ops" } } },
  ],
])("the request of %s", async (type, settings, part, call, body) => {
  const { url, send, calls, json } = await service(() => ({ json: 1 }));
  await send(letterOf(type, settings(url), part));
  expect([calls(), json()]).toMatchObject([[call], body]);
});

test("Slack replies in a thread, updates its first message, and may refuse with 200", async () => {
  const { url, send, calls, forms } = await service(({ body }) => ({
    json:
      body.includes("channel=ops") || body.includes("C1")
        ? { ok: true, channel: "C1", ts: "1.5" }
        : { error: "channel_not_found" },
  }));
  const settings = { apiURL: url, token: TOKEN };
  for (const deliveryPolicy of ["Update", "Post", "Update"])
    await send(letterOf("slack", settings, { groupingKey: "g", deliveryPolicy }));
  expect(calls()).toEqual(["POST /chat.postMessage", "POST /chat.postMessage", "POST /chat.update"]);
  expect(forms()).toMatchObject([{ token: TOKEN, text: "up" }, { thread_ts: "1.5" }, { channel: "C1", ts: "1.5" }]);
  await expect(send(letterOf("slack", settings, {}, "none"))).rejects.toThrow("channel_not_found");
});

test("Telegram gets as plain text what it cannot read as Markdown", async () => {
  const { url, send, calls, forms } = await service(({ body }) => ({
    status: body.includes("parse_mode") ? 400 : 200,
  }));
  await send(letterOf("telegram", { apiURL: url, token: TOKEN }, {}, "-100|7"));
  expect([calls()[1], forms()[1]]).toEqual([
    `POST /bot${TOKEN}/sendMessage`,
    { chat_id: "-100", message_thread_id: "7", text: "up" },
  ]);
});

test("GitHub gets each part, and a tagged comment is found on a later page", async () => {
  const answers: [RegExp, unknown][] = [
    [/access_tokens/, { token: "installed" }],
    [/pulls/, [{ number: 5 }]],
    [/comments.*page=1$/, Array.from({ length: 100 }, () => ({ id: 1, body: "" }))],
    [/comments.*page=2$/, [{ id: 9, body: "<!-- argocd-notifications t -->" }]],
    [/deployments$/, { id: 3 }],
  ];
  const { url, send, calls, received } = await service(({ path }) => ({
    json: answers.find(([pattern]) => pattern.test(path))?.[1],
  }));
  const privateKey = String(
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  const parts = {
    status: { state: "success" },
    deployment: { state: "success" },
    pullRequestComment: { content: "c", commentTag: "t" },
    checkRun: { name: "n" },
    repositoryDispatch: { event_type: "e" },
  };
  const subject = { repoURLPath: "git@example.com:a/b.git", revisionPath: "f00" };
  await send(
    letterOf("github", { appID: 1, installationID: 2, privateKey, enterpriseBaseURL: url }, { ...parts, ...subject }),
  );
  expect(calls().flatMap((call) => (call.startsWith("GET") ? [] : call.replace("/api/v3/repos/a/b/", "")))).toEqual([
    "POST /api/v3/app/installations/2/access_tokens",
    "POST statuses/f00",
    "POST deployments",
    "POST deployments/3/statuses",
    "PATCH issues/comments/9",
    "POST check-runs",
    "POST dispatches",
  ]);
  expect(received.at(-1)?.headers.authorization).toBe("Bearer installed");
});

test.each([
  ["github", `/api/repos/acme/a/b/statuses/${SHA}`, { state: "failure", context: "c" }],
  ["gitlab", `/api/projects/acme%2Fa%2Fb/statuses/${SHA}`, { state: "failed", name: "c" }],
] as const)(
  "a commit status on %s uses the repository's token, where the project permits it",
  async (host, path, body) => {
    const { url, send, received, json } = await service();
    const about = (name: string): StatusLetter => ({
      ...({
        type: "commit-status",
        host,
        api: `${url}/api`,
        url: `${url}/${name}`,
        repoURL: `${url}/${name}`,
        path: name,
      } as const),
      ...({ sha: SHA, state: "failure", project: "default", context: "c", message: "m", link: "" } as const),
    });
    await send(about("acme/a/b"));
    await expect(send(about("other/b"))).rejects.toThrow("default");
    expect([received, json()]).toMatchObject([[{ path, headers: { authorization: `Bearer ${TOKEN}` } }], body]);
  },
);

test.each([
  [503, true],
  [429, true],
  [401, false],
  [404, false],
])("after %i, whether to wait is %s, and the error holds no token", async (status, mayPass) => {
  const { url, send } = await service(() => ({ status, json: TOKEN }));
  const error = await send(letterOf("webhook", { url: `${url}/${TOKEN}` })).catch((thrown: unknown) => thrown);
  expect([
    error instanceof Undelivered,
    String(error).includes(`answered ${status}`),
    String(error).includes(TOKEN),
  ]).toEqual([mayPass, true, false]);
});

test("Retry-After pauses that recipient, and no other", async () => {
  const { url, send, received } = await service(() => ({ status: 429, headers: { "retry-after": "3000" } }));
  for (const recipient of ["a", "a", "b"]) {
    const error = await send(letterOf("webhook", { url }, {}, recipient)).catch((thrown: unknown) => thrown);
    expect((error as Undelivered).pauseMs).toBeGreaterThan(2_000_000);
  }
  expect(received).toHaveLength(2);
});

test("a redirect is followed on the same server only", async () => {
  const other = await service();
  const { url, send, calls } = await service(({ path }) => ({
    status: 307,
    headers: { location: path === "/" ? "/moved" : other.url },
  }));
  await expect(send(letterOf("webhook", { url }))).rejects.toThrow("another server");
  expect([calls(), other.calls()]).toEqual([["GET /", "GET /moved"], []]);
});
