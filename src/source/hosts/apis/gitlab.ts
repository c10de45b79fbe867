import * as z from "zod";
import {
  isMissingBranch,
  type PullRequestGenerator,
  type ScmProviderGenerator,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { type HostClient, named, parseApiUrl } from "../client/client.ts";
import { ifNotFound } from "../client/errors.ts";
import { listAll, nextLink, PAGE_SIZE, type Paging } from "../client/pages.ts";
import { headerOf } from "../client/rate-limit.ts";
import { clientFor, tokenOrOwn } from "../sign-in.ts";
import type { HostContext, Organization, PullRequest } from "../types.ts";
import { branchWithId, byName, byNumber, byPath, listOrEmpty, textOrEmpty } from "./shapes.ts";

const PUBLIC_API = "https://gitlab.com";
const FIRST_PAGE = { per_page: PAGE_SIZE };

/** Above 10,000 items GitLab leaves out the totals, so only the next page counts. */
const paging: Paging = (read, item, { reply }) => {
  const page = headerOf(reply, "x-next-page");
  return { items: read(z.array(item)), next: page ? { page } : nextLink(reply) };
};

type Login = NonNullable<(PullRequestGenerator | ScmProviderGenerator)["gitlab"]>;

async function connect(login: Login, needed: boolean, context: HostContext): Promise<HostClient> {
  const api = withoutFinalSlashes(login.api || PUBLIC_API);
  const own = {
    variable: "GITLAB_TOKEN",
    atHome: parseApiUrl(api).origin === PUBLIC_API && !login.insecure && !login.caRef,
    needed,
  };
  const headers = { "private-token": await tokenOrOwn(login.tokenRef, own, context) };
  return clientFor({ baseUrl: api.endsWith("/api/v4") ? api : `${api}/api/v4`, headers }, login, context);
}

const mergeRequest = z
  .object({
    iid: z.int(),
    title: z.string(),
    source_branch: z.string(),
    target_branch: z.string(),
    sha: z.string().nullable(),
    labels: listOrEmpty(z.string()),
    author: z.object({ username: textOrEmpty }).nullish(),
  })
  .transform(
    (found): PullRequest => ({
      number: found.iid,
      title: found.title,
      author: found.author?.username ?? "",
      branch: found.source_branch,
      targetBranch: found.target_branch,
      sha: found.sha ?? "",
      labels: found.labels,
    }),
  );

export async function pullRequests(generator: PullRequestGenerator, context: HostContext): Promise<PullRequest[]> {
  const spec = generator.gitlab!;
  const client = await connect(spec, Boolean(generator.continueOnRepoNotFoundError), context);
  const query = {
    ...FIRST_PAGE,
    labels: spec.labels?.join(",") || undefined,
    state: spec.pullRequestState || undefined,
  };
  return listAll(client, paging, `/projects/${named(spec.project)}/merge_requests`, query, {
    item: mergeRequest,
    key: byNumber,
  });
}

const project = z
  .object({
    id: z.int(),
    path: z.string(),
    namespace: z.object({ full_path: z.string() }),
    default_branch: z.string().nullish(),
    ssh_url_to_repo: z.string().nullish(),
    http_url_to_repo: z.string().nullish(),
    topics: listOrEmpty(z.string()),
    tag_list: listOrEmpty(z.string()),
    empty_repo: z.boolean().nullish(),
    repository_access_level: z.string().nullish(),
  })
  .transform((found) => ({
    id: found.id,
    organization: found.namespace.full_path,
    name: found.path,
    path: `/projects/${found.id}/repository`,
    urls: { ssh: found.ssh_url_to_repo, https: found.http_url_to_repo },
    defaultBranch: found.default_branch,
    labels: found.topics.length > 0 ? found.topics : found.tag_list,
    empty: found.empty_repo || found.repository_access_level === "disabled",
  }));

export async function organization(generator: ScmProviderGenerator, context: HostContext): Promise<Organization> {
  const spec = generator.gitlab!;
  const client = await connect(spec, true, context);
  // Archived projects are listed whatever includeArchivedRepos says. Argo CD lists them without it, so leaving them
  // out would delete Applications.
  const query = {
    ...FIRST_PAGE,
    include_subgroups: spec.includeSubgroups ?? false,
    with_shared: spec.includeSharedProjects ?? true,
    topic: spec.topic || undefined,
  };
  return {
    allBranches: spec.allBranches,
    async repositories() {
      const all = await listAll(client, paging, `/groups/${named(spec.group)}/projects`, query, {
        item: project,
        key: byPath,
      });
      return all.filter(({ empty }) => !empty);
    },
    branches: ({ path }) =>
      listAll(client, paging, `${path}/branches`, FIRST_PAGE, { item: branchWithId, key: byName }),
    defaultBranch: ({ path, defaultBranch }) =>
      client.get(`${path}/branches/${named(defaultBranch ?? "")}`, branchWithId).catch(ifNotFound(isMissingBranch)),
    async hasPath({ path }, { name: ref }, file) {
      if (await client.has(`${path}/files/${named(file)}`, { ref })) return true;
      // Older versions give an empty list for a folder that does not exist.
      const entries = await client.get(`${path}/tree`, z.array(z.unknown()), { path: file, ref }).catch(ifNotFound());
      return Boolean(entries?.length);
    },
  };
}
