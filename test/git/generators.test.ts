import { afterAll, expect, test } from "vitest";
import { pullRequestParameters, scmProviderParameters } from "../../src/source/index.ts";
import { cluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { startGitea } from "../support/gitea.ts";
import { hostContext, tokenRef } from "../support/hosts.ts";
import { repository } from "../support/repository.ts";
import { serve } from "../support/serve.ts";
import { createSet, templateOf } from "../support/sets.ts";
import { until } from "../support/until.ts";

const gitea = await startGitea({ pageSize: 2 });
afterAll(() => gitea.stop());
const scopes = ["read:repository", "read:organization", "read:issue"];
const { sha1: token } = await gitea.api("POST", `/users/${gitea.username}/tokens`, { name: "sets", scopes });
const context = hostContext({ token });

const createRepository = (owner: string, name: string, more = {}) =>
  gitea.api("POST", `/orgs/${owner}/repos`, { name, private: true, auto_init: true, default_branch: "main", ...more });
const branchWith = async (repo: string, branch: string, file: string): Promise<string> =>
  (await gitea.api("POST", `/repos/${repo}/contents/${file}`, { content: btoa(branch), new_branch: branch })).commit
    .sha;
const createLabel = async (repo: string, name: string): Promise<number> =>
  (await gitea.api("POST", `/repos/${repo}/labels`, { name, color: "#336699" })).id;

test("the pull request generator reads every page of a real Gitea, and a set follows its webhooks", async () => {
  await gitea.api("POST", "/orgs", { username: "team" });
  await createRepository("team", "shop");
  const label = await createLabel("team/shop", "preview");
  const shas = [];
  for (const number of [1, 2, 3]) {
    const head = `feature/Cart_${number}`;
    shas.push(await branchWith("team/shop", head, "cart.yaml"));
    await gitea.api("POST", "/repos/team/shop/pulls", {
      title: `Cart ${number}`,
      head,
      base: "main",
      labels: number === 2 ? [] : [label],
    });
  }
  const spec = { api: gitea.url, owner: "team", repo: "shop", tokenRef };
  const generate = async (more = {}) =>
    (await pullRequestParameters({ gitea: { ...spec, ...more } }, context)).toSorted(
      (a, b) => Number(a.number) - Number(b.number),
    );

  expect(await gitea.api("GET", "/repos/team/shop/pulls?limit=100")).toHaveLength(2);
  expect(await generate()).toMatchObject(
    shas.map((head_sha, index) => ({
      number: `${index + 1}`,
      head_sha,
      branch_slug: `feature-cart-${index + 1}`,
      author: gitea.username,
    })),
  );
  await expect(generate({ tokenRef: undefined })).rejects.toThrow("answered 404");

  const { namespace } = await home();
  const metadata = { name: tokenRef.secretName, namespace };
  await cluster.create({ apiVersion: "v1", kind: "Secret", metadata, stringData: { token } });
  const server = await serve(namespace, { kubeconfig: cluster.kubeconfig });
  const template = templateOf(repository({ "README.md": "" }).url, namespace, { name: "{{number}}" });
  const generators = [{ pullRequest: { gitea: { ...spec, labels: ["preview"] }, requeueAfterSeconds: 0 } }];
  const set = await createSet(namespace, namespace, { generators, template });
  await set.has("1", "3");

  const config = { url: `${server.url}/api/webhook`, content_type: "json" };
  await gitea.api("POST", "/repos/team/shop/hooks", { type: "gitea", active: true, events: ["pull_request"], config });
  await gitea.api("PATCH", "/repos/team/shop/pulls/3", { state: "closed" });
  await set.has("1");
  await gitea.api("POST", "/repos/team/shop/issues/2/labels", { labels: [label] });
  await set.has("1", "2");
  await server.stop();
});

test("the SCM provider generator reads every page of repositories, labels and branches", async () => {
  await gitea.api("POST", "/orgs", { username: "acme" });
  for (const name of ["cart", "old", "site"]) await createRepository("acme", name);
  await createRepository("acme", "empty", { auto_init: false });
  await gitea.api("PATCH", "/repos/acme/old", { archived: true });
  for (const name of ["a", "b", "service"]) await createLabel("acme/site", name);
  for (const branch of ["work/1", "work/2"]) await branchWith("acme/site", branch, "deploy/app.yaml");
  const generate = async (more, filters = []) =>
    (
      await scmProviderParameters(
        { gitea: { api: gitea.url, owner: "acme", tokenRef, ...more }, filters, cloneProtocol: "https" },
        context,
      )
    )
      .map(({ url, branch }) => `${url as string} ${branch as string}`.replace(gitea.url, ""))
      .toSorted();

  // Gitea learns of a push in a queue of its own.
  await until(
    "Gitea lists the branches",
    async () => (await gitea.api("GET", "/repos/acme/site/branches?page=2&limit=2")).length === 1,
  );
  expect(await generate({ excludeArchivedRepos: true })).toEqual(["/acme/cart main", "/acme/site main"]);
  expect(await generate({ allBranches: true }, [{ labelMatch: "^service$" }])).toEqual([
    "/acme/site main",
    "/acme/site work/1",
    "/acme/site work/2",
  ]);
  expect(await generate({ allBranches: true }, [{ pathsExist: ["deploy/", "deploy/app.yaml"] }])).toEqual([
    "/acme/site work/1",
    "/acme/site work/2",
  ]);
});
