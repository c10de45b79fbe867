import { describe, expect, onTestFinished, test, vi } from "vitest";
import { answer, hostContext, mockHost, tokenRef } from "../../../../test/support/hosts.ts";
import { pullRequestParameters, scmProviderParameters } from "../index.ts";

const sha = "0123456789abcdef0123456789abcdef01234567";
const basicAuth = { username: "kim", passwordRef: tokenRef };
const basic = (user) => (token) => ({ authorization: `Basic ${btoa(`${user}:${token}`)}` });
const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** Each serves its items one to a page, in its host's way. */
const paged = {
  github:
    (items) =>
    ({ query: { page = 1 } }) =>
      answer(
        200,
        [items[page - 1]],
        page < items.length ? { link: `</?page=1>; rel="first", </?page=${Number(page) + 1}>; rel="next"` } : {},
      ),
  gitlab:
    (items) =>
    ({ query: { page = 1 } }) =>
      answer(200, [items[page - 1]], { "x-next-page": page < items.length ? Number(page) + 1 : "" }),
  gitea:
    (items) =>
    ({ query: { page } }) =>
      items.slice(page - 1, page),
  server:
    (items) =>
    ({ query: { start = 0 } }) => ({
      values: [items[start]],
      isLastPage: start >= items.length - 1,
      nextPageStart: Number(start) + 1,
    }),
  cloud:
    (items) =>
    ({ query: { page = 1 } }) => ({
      values: [items[page - 1]],
      next: page < items.length ? `/?page=${Number(page) + 1}` : undefined,
    }),
  skipping:
    (items) =>
    ({ query: { $skip = 0 } }) => ({ value: items.slice($skip, Number($skip) + 1) }),
  continued:
    (items) =>
    ({ query: { continuationToken: at = 0 } }) =>
      answer(200, { value: [items[at]] }, at < items.length - 1 ? { "x-ms-continuationtoken": Number(at) + 1 } : {}),
};

const [title, from] = ["A cart", "feature/Menú_2"];
const githubPull = (number, label = "preview") => ({
  number,
  title,
  head: { ref: from, sha },
  base: { ref: "main" },
  user: { login: "kim" },
  labels: [{ name: label }],
});
const azurePull = (pullRequestId, name = "shop") => ({
  pullRequestId,
  title,
  repository: { name },
  sourceRefName: `refs/heads/${from}`,
  targetRefName: "refs/heads/main",
  lastMergeSourceCommit: { commitId: sha },
  createdBy: { uniqueName: "kim@example.test" },
  labels: [{ name: "preview" }],
});
const shop = { owner: "acme", repo: "shop" };
const labels = ["preview"];
const azure = { organization: "acme", project: "web", repo: "shop", tokenRef, labels };

test.each([
  [
    "github",
    { ...shop, tokenRef, labels },
    "/api/v3/repos/acme/shop/pulls",
    paged.github([githubPull(1), githubPull(9, "other"), githubPull(2)]),
    bearer,
    {},
  ],
  [
    "gitea",
    { ...shop, tokenRef, labels },
    "/api/v1/repos/acme/shop/pulls",
    paged.gitea([githubPull(1), githubPull(9, "other"), githubPull(2)]),
    (token) => ({ authorization: `token ${token}` }),
    { state: "open" },
  ],
  [
    "gitlab",
    { project: "acme/shop", tokenRef, labels, pullRequestState: "opened" },
    "/api/v4/projects/acme%2Fshop/merge_requests",
    paged.gitlab(
      [1, 2].map((iid) => ({
        id: 77,
        iid,
        title,
        source_branch: from,
        target_branch: "main",
        sha,
        labels,
        author: { username: "kim" },
      })),
    ),
    (token) => ({ "private-token": token }),
    { labels: "preview", state: "opened" },
  ],
  [
    "bitbucketServer",
    { project: "AC", repo: "shop", basicAuth },
    "/rest/api/1.0/projects/AC/repos/shop/pull-requests",
    paged.server(
      [1, 2].map((id) => ({
        id,
        title,
        fromRef: { displayId: from, latestCommit: sha },
        toRef: { displayId: "main" },
        author: { user: { name: "kim" } },
      })),
    ),
    basic("kim"),
    {},
  ],
  [
    "bitbucket",
    { ...shop, bearerToken: { tokenRef } },
    "/repositories/acme/shop/pullrequests/",
    paged.cloud(
      [1, 2].map((id) => ({
        id,
        title,
        source: { branch: { name: from }, commit: { hash: sha } },
        destination: { branch: { name: "main" } },
        author: { nickname: "kim" },
      })),
    ),
    bearer,
    {},
  ],
  [
    "azuredevops",
    azure,
    "/acme/web/_apis/git/pullrequests",
    paged.skipping([azurePull(1), azurePull(9, "other"), azurePull(2)]),
    basic(""),
    {},
  ],
])("the pull requests of %s, from every page", async (host, spec, path, route, login, query) => {
  const [{ api, requests }, context] = [await mockHost({ [path]: route }), hostContext()];
  expect(await pullRequestParameters({ [host]: { api: `${api}/`, ...spec } }, context)).toEqual(
    ["1", "2"].map((number) => ({
      number,
      title,
      author: "kim",
      branch: from,
      branch_slug: "feature-menu-2",
      target_branch: "main",
      target_branch_slug: "main",
      head_sha: sha,
      head_short_sha: "01234567",
      head_short_sha_7: "0123456",
      labels: spec.labels ?? [],
    })),
  );
  for (const request of requests) expect(request).toMatchObject({ headers: login(context.token), query });
});

test("on Gitea, fewer pull requests than its total are an error", async () => {
  const { api } = await mockHost({
    "/api/v1/repos/acme/shop/pulls": ({ query }) =>
      answer(200, query.page === "1" ? [githubPull(1)] : [], { "x-total-count": 2 }),
  });
  await expect(pullRequestParameters({ gitea: { api, ...shop } }, hostContext())).rejects.toThrow("1 of 2");
});

test("on Azure DevOps, a misspelt repository and a sign-in page are not empty lists", async () => {
  const routes = {
    "/acme/web/_apis/git/pullrequests": paged.skipping([azurePull(1, "other")]),
    "/acme/web/_apis/git/repositories/shop": { name: "shop" },
  };
  const { api } = await mockHost(routes);
  const generate = (repo) => pullRequestParameters({ azuredevops: { ...azure, api, repo } }, hostContext());
  expect(await generate("shop")).toEqual([]);
  await expect(generate("shpo")).rejects.toThrow("repositories/shpo answered 404");
  routes["/acme/web/_apis/git/pullrequests"] = answer(203, "<h1>Sign in</h1>");
  await expect(generate("shop")).rejects.toThrow("Check the token");
});

test.each([
  [[{ branchMatch: "^feature/", targetBranchMatch: "next" }], 0],
  [[{ branchMatch: "^fix/" }, { titleMatch: "(?i)CART" }], 1],
])("the pull request filters %j keep %i, and the plain syntax has no labels", async (filters, length) => {
  const { api } = await mockHost({ "/api/v3/repos/acme/shop/pulls": [githubPull(1)] });
  const found = await pullRequestParameters(
    { github: { api, ...shop }, filters },
    hostContext({ set: { goTemplate: false } }),
  );
  expect(found.map((each) => "labels" in each)).toEqual(Array(length).fill(false));
});

const [ssh, https] = ["ssh://git.example.test/shop", "https://git.example.test/shop"];
const links = (web) => ({
  clone: [
    { name: web, href: https },
    { name: "ssh", href: ssh },
  ],
});
const githubRepository = (name, more = {}) => ({
  id: 123456789,
  name,
  owner: { login: "acme" },
  default_branch: "main",
  ssh_url: ssh,
  clone_url: https,
  ...more,
});
const githubBranch = (name) => ({ name, commit: { sha } });
const gitlabBranch = (name) => ({ name, commit: { id: sha } });
const serverBranch = (displayId) => ({ displayId, latestCommit: sha });
const cloudBranch = (name) => ({ name, target: { hash: sha } });
const azureBranch = (name) => ({ name, commit: { commitId: sha } });
const BRANCHES = ["main", "Fix/It"];
const under = (prefix, routes) =>
  Object.fromEntries(Object.entries(routes).map(([path, route]) => [prefix + path, route]));

describe.each([
  [
    "github",
    { organization: "acme", tokenRef, excludeArchivedRepos: true },
    123456789n,
    under("/api/v3", {
      "/orgs/acme/repos": paged.github([
        githubRepository("old", { archived: true }),
        githubRepository("new"),
        githubRepository("shop"),
      ]),
      "/repos/acme/new/branches": [],
      "/repos/acme/shop/branches": paged.github(BRANCHES.map(githubBranch)),
      "/repos/acme/shop/branches/main": githubBranch("main"),
      "/repos/acme/shop/contents/k8s/base": [],
    }),
  ],
  [
    "gitlab",
    { group: "acme", tokenRef },
    2n,
    under("/api/v4", {
      "/groups/acme/projects": paged.gitlab(
        ["new", "shop"].map((path, index) => ({
          id: index + 1,
          path,
          namespace: { full_path: "acme" },
          default_branch: "main",
          ssh_url_to_repo: ssh,
          http_url_to_repo: https,
          empty_repo: path === "new",
        })),
      ),
      "/projects/2/repository/branches": paged.gitlab(BRANCHES.map(gitlabBranch)),
      "/projects/2/repository/branches/main": gitlabBranch("main"),
      "/projects/2/repository/tree": ({ query }) => (query.path === "k8s/base" ? [{ name: "app.yaml" }] : []),
    }),
  ],
  [
    "bitbucketServer",
    { project: "acme", basicAuth },
    2n,
    under("/rest/api/1.0/projects/acme/repos", {
      "": paged.server(
        ["new", "shop"].map((name, index) => ({
          id: index + 1,
          name,
          slug: `${name}-1`,
          project: { key: "acme" },
          links: links("http"),
        })),
      ),
      "/new-1/branches": { values: [], isLastPage: true },
      "/new-1/branches/default": answer(204, ""),
      "/shop-1/branches": paged.server(BRANCHES.map(serverBranch)),
      "/shop-1/branches/default": serverBranch("main"),
      "/shop-1/browse/k8s/base": { type: "DIRECTORY" },
    }),
  ],
  [
    "bitbucket",
    { owner: "acme", user: "kim", appPasswordRef: tokenRef },
    "{shop}",
    under("/repositories/acme", {
      "": paged.cloud(
        ["new", "shop"].map((slug) => ({
          uuid: `{${slug}}`,
          slug,
          mainbranch: slug === "new" ? null : { name: "main" },
          links: links("https"),
        })),
      ),
      "/shop/refs/branches": paged.cloud(BRANCHES.map(cloudBranch)),
      "/shop/refs/branches/main": cloudBranch("main"),
      [`/shop/src/${sha}/k8s/base`]: { type: "commit_directory" },
    }),
  ],
  [
    "azureDevOps",
    { organization: "acme", teamProject: "web", accessTokenRef: tokenRef },
    "id-2",
    under("/acme/web/_apis/git/repositories", {
      "": paged.continued([
        { id: "id-1", name: "new", remoteUrl: https },
        { id: "id-2", name: "shop", remoteUrl: https, defaultBranch: "refs/heads/main" },
      ]),
      "/shop/stats/branches": ({ query }) =>
        query.name ? azureBranch(query.name) : { value: BRANCHES.map(azureBranch) },
      "/id-2/items": ({ query }) =>
        query.path === "k8s/base" ? {} : answer(404, { typeKey: "GitItemNotFoundException" }),
    }),
  ],
])("the repositories of %s", (host, spec, id, routes) => {
  async function generate(more, generator = {}, served = routes) {
    const { api } = await mockHost(served);
    vi.stubEnv("BITBUCKET_API_BASE_URL", api);
    onTestFinished(() => void vi.unstubAllEnvs());
    return scmProviderParameters({ [host]: { api, ...spec, ...more }, ...generator }, hostContext());
  }

  test("give their default branches, but for the empty one", async () => {
    expect(await generate({})).toEqual([
      {
        organization: "acme",
        repository: "shop",
        repository_id: id,
        url: host === "azureDevOps" ? https : ssh,
        branch: "main",
        branchNormalized: "main",
        sha,
        short_sha: "01234567",
        short_sha_7: "0123456",
        labels: "",
      },
    ]);
  });

  test("give every branch that has the paths", async () => {
    const filters = [{ pathsExist: ["k8s/base/"], pathsDoNotExist: ["skip"] }];
    expect(await generate({ allBranches: true }, { filters, cloneProtocol: "https" })).toMatchObject([
      { branch: "main", url: https },
      { branch: "Fix/It", branchNormalized: "fix-it" },
    ]);
    expect(await generate({}, { filters: [{ pathsExist: ["skip"] }] })).toEqual([]);
  });

  test("are an error when a listed one answers 404", async () => {
    const without = Object.fromEntries(Object.entries(routes).filter(([path]) => !/(?:shop|2\/).*branches/.test(path)));
    for (const allBranches of [false, true])
      await expect(generate({ allBranches }, {}, without)).rejects.toThrow("answered 404");
  });
});

test.each([
  [
    [{ repositoryMatch: "^c" }, { labelMatch: "^web$" }],
    ["cart/main", "cart/next", "site/main", "site/next"],
  ],
  [[{ repositoryMatch: "^c" }, { branchMatch: "next" }], ["cart/next"]],
  [
    [
      { repositoryMatch: "^c", branchMatch: "next" },
      { labelMatch: "", branchMatch: "main" },
    ],
    ["cart/next", "site/main"],
  ],
  [
    [{}, { repositoryMatch: "notes" }],
    ["notes/main", "notes/next"],
  ],
])("the repository filters %j keep %j", async (filters, kept) => {
  const all = [githubRepository("cart"), githubRepository("site", { topics: ["a", "web"] }), githubRepository("notes")];
  const branches = all.map(({ name }) => [`/api/v3/repos/acme/${name}/branches`, ["main", "next"].map(githubBranch)]);
  const { api } = await mockHost({ "/api/v3/orgs/acme/repos": all, ...Object.fromEntries(branches) });
  const found = await scmProviderParameters(
    { github: { api, organization: "acme", tokenRef, allBranches: true }, filters },
    hostContext(),
  );
  expect(found.map(({ repository, branch }) => `${repository as string}/${branch as string}`)).toEqual(kept);
});

test("a repository is dropped when its host says that the default branch does not exist", async () => {
  const { api } = await mockHost({
    "/api/v3/orgs/acme/repos": [githubRepository("new")],
    "/api/v3/repos/acme/new/branches/main": answer(404, { message: "Branch not found" }),
  });
  expect(await scmProviderParameters({ github: { api, organization: "acme", tokenRef } }, hostContext())).toEqual([]);
});
