import { createHmac } from "node:crypto";
import { describe, expect, test } from "vitest";
import { pushAffects, readWebhook } from "../index.ts";

const [url, ref] = ["https://git.example.test/team/shop", "refs/heads/main"];
const hmac = (key, body) => createHmac("sha256", key).update(body).digest("hex");
const github = { ref, repository: { html_url: url, default_branch: "main" } };
const send = (headers, body, secrets = {}) =>
  readWebhook({ header: (name) => headers[name], body: Buffer.from(body) }, secrets);

describe.each([
  [
    "webhook.gogs.secret",
    github,
    (key, body) => ({ "x-gogs-event": "push", "x-github-event": "push", "x-gogs-signature": hmac(key, body) }),
  ],
  [
    "webhook.github.secret",
    github,
    (key, body) => ({ "x-github-event": "push", "x-hub-signature-256": `sha256=${hmac(key, body)}` }),
  ],
  [
    "webhook.gitlab.secret",
    { ref, project: { web_url: url } },
    (key) => ({ "x-gitlab-event": "Push Hook", "x-gitlab-token": key }),
  ],
  [
    "webhook.bitbucket.uuid",
    {
      repository: { links: { html: { href: url } } },
      push: { changes: [{ new: null, old: { type: "branch", name: "main" } }] },
    },
    (key) => ({ "x-event-key": "repo:push", "x-hook-uuid": `{${key}}` }),
  ],
  [
    "webhook.bitbucketserver.secret",
    { repository: { links: { clone: [{ href: url }] } }, changes: [{ ref: { id: ref } }] },
    (key, body) => ({ "x-event-key": "repo:refs_changed", "x-hub-signature": `sha256=${hmac(key, body)}` }),
  ],
  [
    "webhook.azuredevops.password",
    { eventType: "git.push", resource: { refUpdates: [{ name: ref }], repository: { remoteUrl: url } } },
    (key) => ({ "x-vss-activityid": "1", authorization: `Basic ${btoa(`:${key}`)}` }),
  ],
])("with %s", (name, payload, headers) => {
  const [body, secrets] = [JSON.stringify(payload), { [name]: "right" }];

  test("takes a signed push, and any push while no secret is set", () => {
    const push = { outcome: "push", push: { urls: [url], refs: [ref] } };
    expect(send(headers("right", body), body, secrets)).toMatchObject(push);
    expect(send(headers("any", body), body)).toMatchObject(push);
  });

  test("refuses a wrong signature before it parses", () => {
    expect(send(headers("wrong", "{"), "{", secrets)).toEqual({
      outcome: "refused",
      reason: expect.stringContaining(name),
    });
  });

  test.each(["{", "null", "{}", '{"ref":1,"repository":[],"changes":[null]}'])("refuses the body %s", (bad) => {
    expect(send(headers("right", bad), bad, secrets)).toEqual({
      outcome: "refused",
      reason: expect.stringContaining("not a"),
    });
  });
});

test("one provider's secret is not avoided by posing as another, or by signing with an unresolved reference", () => {
  const body = JSON.stringify(github);
  expect(send({ "x-gogs-event": "push" }, body, { "webhook.github.secret": "set" }).outcome).toBe("refused");
  const headers = { "x-gogs-event": "push", "x-gogs-signature": hmac("$hooks:key", body) };
  expect(send(headers, body, { "webhook.gogs.secret": "$hooks:key" }).outcome).toBe("refused");
});

test("ignores a ping, reads a form, and refuses a stranger", () => {
  expect(send({ "x-github-event": "ping" }, "{}").outcome).toBe("ignored");
  const form = new URLSearchParams({ payload: JSON.stringify(github) }).toString();
  expect(send({ "x-github-event": "push", "content-type": "application/x-www-form-urlencoded" }, form).outcome).toBe(
    "push",
  );
  expect(send({}, "{}").outcome).toBe("refused");
});

test.each([
  [{}, ref, true],
  [{ targetRevision: "HEAD" }, "refs/heads/other", false],
  [{ targetRevision: "other" }, "refs/heads/other", true],
  [{ targetRevision: "other" }, ref, false],
  [{ targetRevision: ref }, ref, true],
  [{ targetRevision: "1.x" }, "refs/tags/v1.4.0", true],
  [{ targetRevision: "1.x" }, "refs/tags/v2.0.0", false],
  [{ targetRevision: "1.x", tagPrefix: "shop/" }, "refs/tags/shop/v1.4.0", true],
  [{ repoURL: "git@git.example.test:Team/shop.git" }, ref, true],
  [{ repoURL: "ssh://git@ssh.git.example.test:443/team/shop/" }, ref, true],
  [{ repoURL: `${url}-two` }, ref, false],
  [{ repoURL: "https://other.test/team/shop" }, ref, false],
])("a source with %j and a push to %s: %s", (source, pushed, affected) => {
  const application = { spec: { sources: [{ repoURL: "not a URL" }, { repoURL: url, ...source }] } };
  expect(pushAffects({ urls: [url], refs: [pushed], defaultBranch: "main" }, application)).toBe(affected);
});
