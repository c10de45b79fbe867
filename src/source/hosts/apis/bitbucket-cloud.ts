import * as z from "zod";
import type { PullRequestGenerator, ScmProviderGenerator } from "../../../model/index.ts";
import { named, slashed } from "../client/client.ts";
import { listAll, PAGE_SIZE, type Paging, queryOf } from "../client/pages.ts";
import { bitbucketAuthorization, clientFor } from "../sign-in.ts";
import type { Branch, HostContext, Organization, PullRequest } from "../types.ts";
import { byName, byNumber, byPath, cloneLinks, textOrEmpty } from "./shapes.ts";

const PUBLIC_API = "https://api.bitbucket.org/2.0";
const FIRST_PAGE = { pagelen: PAGE_SIZE };
/** Bitbucket refuses larger pages of pull requests. */
const MOST_PULL_REQUESTS = 50;

const paging: Paging = (read, item) => {
  const { values, next } = read(z.object({ values: z.array(item), next: z.string().nullish() }));
  return { items: values, next: next ? queryOf(next) : undefined };
};

const reference = z.object({ name: z.string() });
const commit = z.object({ hash: z.string() });

const pullRequest = z
  .object({
    id: z.int(),
    title: z.string(),
    // It has no commit once its fork is deleted.
    source: z.object({ branch: reference, commit: commit.nullable() }),
    destination: z.object({ branch: reference }),
    author: z.object({ nickname: textOrEmpty }).nullish(),
  })
  .transform(
    ({ id, title, source, destination, author }): PullRequest => ({
      number: id,
      title,
      author: author?.nickname ?? "",
      branch: source.branch.name,
      targetBranch: destination.branch.name,
      sha: source.commit?.hash ?? "",
      labels: [],
    }),
  );

export async function pullRequests(generator: PullRequestGenerator, context: HostContext): Promise<PullRequest[]> {
  const spec = generator.bitbucket!;
  const headers = { authorization: await bitbucketAuthorization(spec, context) };
  const client = await clientFor({ baseUrl: spec.api || PUBLIC_API, headers }, {}, context);
  const path = `/repositories/${named(spec.owner)}/${named(spec.repo)}/pullrequests/`;
  return listAll(client, paging, path, { pagelen: MOST_PULL_REQUESTS }, { item: pullRequest, key: byNumber });
}

const branch = z
  .object({ name: z.string(), target: commit })
  .transform(({ name, target }): Branch => ({ name, sha: target.hash }));

export async function organization(generator: ScmProviderGenerator, context: HostContext): Promise<Organization> {
  const { owner, user, appPasswordRef, allBranches } = generator.bitbucket!;
  const authorization = await bitbucketAuthorization(
    { basicAuth: { username: user, passwordRef: appPasswordRef } },
    context,
  );
  // This generator has no `api`. Argo CD's client takes another address from the same variable.
  const baseUrl = process.env.BITBUCKET_API_BASE_URL || PUBLIC_API;
  const client = await clientFor({ baseUrl, headers: { authorization } }, {}, context);
  const all = `/repositories/${named(owner)}`;
  const repository = z
    .object({ uuid: z.string(), slug: z.string(), mainbranch: reference.nullish(), links: cloneLinks })
    .transform(({ uuid, slug, mainbranch, links }) => ({
      id: uuid,
      organization: owner,
      name: slug,
      path: `${all}/${named(slug)}`,
      urls: links,
      defaultBranch: mainbranch?.name,
      labels: [],
      empty: mainbranch === null,
    }));
  return {
    allBranches,
    async repositories() {
      const found = await listAll(
        client,
        paging,
        all,
        { ...FIRST_PAGE, role: "member" },
        { item: repository, key: byPath },
      );
      return found.filter(({ empty }) => !empty);
    },
    branches: ({ path }) => listAll(client, paging, `${path}/refs/branches`, FIRST_PAGE, { item: branch, key: byName }),
    defaultBranch: ({ path, defaultBranch }) =>
      client.get(`${path}/refs/branches/${slashed(defaultBranch ?? "")}`, branch),
    hasPath: ({ path }, { sha }, file) => client.has(`${path}/src/${named(sha)}/${slashed(file)}`, { format: "meta" }),
  };
}
