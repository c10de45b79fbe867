import { describe, expect, test } from "vitest";
import { pullRequestAffects, readWebhook } from "../index.ts";

const send = (headers, body, secrets = {}) =>
  readWebhook({ header: (name) => headers[name], body: Buffer.from(JSON.stringify(body)) }, secrets);
const repository = { name: "shop", owner: { login: "Acme" }, url: "https://api.github.com/repos/Acme/shop" };
const shop = { owner: "acme", repo: "shop" };
const elsewhere = { api: "https://git.example.test" };

describe.each([
  [
    "github",
    { "x-github-event": "pull_request" },
    { action: "labeled", repository },
    [shop, { owner: "acme", repo: "{{.repository}}" }],
    [
      { ...shop, repo: "site" },
      { ...shop, owner: "other" },
      { ...shop, ...elsewhere },
    ],
  ],
  [
    "gitea",
    { "x-gogs-event": "pull_request", "x-github-event": "pull_request" },
    { action: "synchronized", repository },
    [{ ...shop, ...elsewhere }],
    [{ ...shop, repo: "site" }],
  ],
  [
    "gitlab",
    { "x-gitlab-event": "Merge Request Hook" },
    {
      project: { web_url: "https://gitlab.com/acme/shop", path_with_namespace: "acme/shop" },
      object_attributes: { action: "merge", target_project_id: 7 },
    },
    [{ project: "7" }, { project: "acme/shop" }],
    [{ project: "8" }, { project: "7", ...elsewhere }],
  ],
  [
    "bitbucket",
    { "x-hook-uuid": "1", "x-event-key": "pullrequest:fulfilled" },
    { repository: { full_name: "acme/shop" } },
    [shop],
    [{ ...shop, repo: "site" }],
  ],
  [
    "bitbucketServer",
    { "x-event-key": "pr:opened" },
    { pullRequest: { toRef: { repository: { slug: "shop", project: { key: "AC" } } } } },
    [{ project: "AC", repo: "shop" }],
    [{ project: "XY", repo: "shop" }],
  ],
  [
    "azuredevops",
    { "x-vss-activityid": "1" },
    { eventType: "git.pullrequest.updated", resource: { repository: { name: "shop", project: { name: "web" } } } },
    [{ project: "web", repo: "shop" }],
    [{ project: "web", repo: "site" }],
  ],
])("a pull request event of %s", (host, headers, body, concerned, others) => {
  test("concerns the generators of its repository", () => {
    const { event } = send(headers, body);
    const generators = [...concerned, ...others].map((spec) => ({ [host]: spec }));
    expect([...generators, {}].filter((each) => pullRequestAffects(event, each)).map((each) => each[host])).toEqual(
      concerned,
    );
  });

  test("is refused without its signature or its repository", () => {
    expect(send(headers, body, { "webhook.github.secret": "set" }).outcome).toBe("refused");
    expect(send(headers, { eventType: body.eventType, action: "opened" })).toEqual({
      outcome: "refused",
      reason: expect.stringContaining("pull request event"),
    });
  });
});

test("a review changes no result", () => {
  expect(send({ "x-github-event": "pull_request" }, { action: "review_requested", repository }).outcome).toBe(
    "ignored",
  );
});
