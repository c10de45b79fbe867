import * as z from "zod";
import {
  type PullRequestGenerator,
  type ScmProviderGenerator,
  stringAt,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { type HostClient, named, slashed } from "../client/client.ts";
import { ifNotFound } from "../client/errors.ts";
import { listAll, PAGE_SIZE, type Paging } from "../client/pages.ts";
import { bitbucketAuthorization, clientFor } from "../sign-in.ts";
import type { Branch, HostContext, Organization, PullRequest, Repository } from "../types.ts";
import { byName, byNumber, byPath, cloneLinks, textOrEmpty } from "./shapes.ts";

const FIRST_PAGE = { limit: PAGE_SIZE };
const NO_DEFAULT_BRANCH = "com.atlassian.bitbucket.repository.NoDefaultBranchException";

const paging: Paging = (read, item) => {
  const values = z.array(item);
  const page = read(
    z.discriminatedUnion("isLastPage", [
      z.object({ values, isLastPage: z.literal(true) }),
      z.object({ values, isLastPage: z.literal(false), nextPageStart: z.int() }),
    ]),
  );
  return { items: page.values, next: page.isLastPage ? undefined : { start: page.nextPageStart } };
};

type Login = NonNullable<(PullRequestGenerator | ScmProviderGenerator)["bitbucketServer"]>;

async function connect(login: Login, context: HostContext): Promise<HostClient> {
  const baseUrl = `${withoutFinalSlashes(login.api).replace(/\/rest$/, "")}/rest/api/1.0/projects/${named(login.project)}`;
  return clientFor(
    { baseUrl, headers: { authorization: await bitbucketAuthorization(login, context) } },
    login,
    context,
  );
}

const branch = z
  .object({ displayId: z.string(), latestCommit: z.string() })
  .transform(({ displayId, latestCommit }): Branch => ({ name: displayId, sha: latestCommit }));

const pullRequest = z
  .object({
    id: z.int(),
    title: z.string(),
    fromRef: branch,
    toRef: z.object({ displayId: z.string() }),
    author: z.object({ user: z.object({ name: textOrEmpty }) }).nullish(),
  })
  .transform(
    ({ id, title, fromRef, toRef, author }): PullRequest => ({
      number: id,
      title,
      author: author?.user.name ?? "",
      branch: fromRef.name,
      targetBranch: toRef.displayId,
      sha: fromRef.sha,
      labels: [],
    }),
  );

export async function pullRequests(generator: PullRequestGenerator, context: HostContext): Promise<PullRequest[]> {
  const spec = generator.bitbucketServer!;
  const path = `/repos/${named(spec.repo)}/pull-requests`;
  return listAll(await connect(spec, context), paging, path, FIRST_PAGE, { item: pullRequest, key: byNumber });
}

const repository = z
  .object({
    id: z.int(),
    name: z.string(),
    slug: z.string().optional(),
    project: z.object({ key: z.string() }),
    links: cloneLinks,
  })
  .transform(
    ({ id, name, slug = name, project, links }): Repository => ({
      id,
      organization: project.key,
      name,
      path: `/repos/${named(slug)}`,
      urls: links,
      labels: [],
    }),
  );

export async function organization(generator: ScmProviderGenerator, context: HostContext): Promise<Organization> {
  const spec = generator.bitbucketServer!;
  const client = await connect(spec, context);
  return {
    allBranches: spec.allBranches,
    repositories: () => listAll(client, paging, "/repos", FIRST_PAGE, { item: repository, key: byPath }),
    branches: ({ path }) => listAll(client, paging, `${path}/branches`, FIRST_PAGE, { item: branch, key: byName }),
    async defaultBranch({ path }) {
      const reply = await client
        .request("GET", `${path}/branches/default`)
        .catch(ifNotFound((body) => stringAt(body, "errors", 0, "exceptionName") === NO_DEFAULT_BRANCH));
      // An empty repository answers 204.
      return reply && reply.status !== 204 ? client.read(reply, branch) : undefined;
    },
    hasPath: ({ path }, { name }, file) => client.has(`${path}/browse/${slashed(file)}`, { at: name, type: true }),
  };
}
