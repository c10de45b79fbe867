import * as z from "zod";
import {
  type PullRequestGenerator,
  type ScmProviderGenerator,
  TercetError,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { type HostClient, named, slashed } from "../client/client.ts";
import { listAll, nextLink, PAGE_SIZE, type Paging } from "../client/pages.ts";
import { headerOf } from "../client/rate-limit.ts";
import { mapFew } from "../few.ts";
import { clientFor, tokenOrOwn } from "../sign-in.ts";
import type { HostContext, Organization, PullRequest } from "../types.ts";
import { branchWithId, byName, byNumber, byPath, githubPullRequest, labelName, withLabels } from "./shapes.ts";

const FIRST_PAGE = { page: 1, limit: PAGE_SIZE };

/** The server chooses the size of a page, and some lists have no Link header. Its total counts hidden items too. */
const paging: Paging = (read, item, { reply, query, count }) => {
  const total = Number(headerOf(reply, "x-total-count"));
  const items = read(total === 0 ? z.array(item).nullable() : z.array(item)) ?? [];
  const next = { page: Number(query.page) + 1 };
  if (nextLink(reply)) return { items, next };
  if (Number.isNaN(total)) return { items, next, unsure: true };
  return { items, next: items.length > 0 && count + items.length < total ? next : undefined };
};

/** No pull request is hidden from one who may list them, so here the total must be reached. */
const pagingToTotal: Paging = (read, item, at) => {
  const page = paging(read, item, at);
  const [count, total] = [at.count + page.items.length, Number(headerOf(at.reply, "x-total-count"))];
  if (page.next || count >= total) return page;
  throw new TercetError(`Gitea listed only ${count} of ${total} pull requests. Check the server and its proxy.`);
};

type Login = NonNullable<(PullRequestGenerator | ScmProviderGenerator)["gitea"]>;

async function connect(login: Login, needed: boolean, context: HostContext): Promise<HostClient> {
  const token = await tokenOrOwn(login.tokenRef, { variable: "GITEA_TOKEN", atHome: false, needed }, context);
  const baseUrl = `${withoutFinalSlashes(login.api).replace(/\/api\/v1$/, "")}/api/v1`;
  return clientFor({ baseUrl, headers: { authorization: token && `token ${token}` } }, login, context);
}

export async function pullRequests(generator: PullRequestGenerator, context: HostContext): Promise<PullRequest[]> {
  const spec = generator.gitea!;
  const client = await connect(spec, Boolean(generator.continueOnRepoNotFoundError), context);
  const path = `/repos/${named(spec.owner)}/${named(spec.repo)}/pulls`;
  const query = { ...FIRST_PAGE, state: "open" };
  return withLabels(
    await listAll(client, pagingToTotal, path, query, { item: githubPullRequest, key: byNumber }),
    spec.labels,
  );
}

export async function organization(generator: ScmProviderGenerator, context: HostContext): Promise<Organization> {
  const spec = generator.gitea!;
  const client = await connect(spec, true, context);
  const repository = z
    .object({
      id: z.int(),
      name: z.string(),
      default_branch: z.string().nullish(),
      ssh_url: z.string().nullish(),
      html_url: z.string().nullish(),
      archived: z.boolean().nullish(),
      empty: z.boolean().nullish(),
    })
    .transform((found) => ({
      id: found.id,
      organization: spec.owner,
      name: found.name,
      path: `/repos/${named(spec.owner)}/${named(found.name)}`,
      urls: { ssh: found.ssh_url, https: found.html_url },
      defaultBranch: found.default_branch,
      wanted: !found.empty && !(found.archived && spec.excludeArchivedRepos),
    }));
  return {
    allBranches: spec.allBranches,
    async repositories() {
      const all = await listAll(client, paging, `/orgs/${named(spec.owner)}/repos`, FIRST_PAGE, {
        item: repository,
        key: byPath,
      });
      // Its labels are those for issues, as in Argo CD.
      return mapFew(
        all.filter(({ wanted }) => wanted),
        async (found) => ({
          ...found,
          labels: await listAll(client, paging, `${found.path}/labels`, FIRST_PAGE, { item: labelName, key: String }),
        }),
      );
    },
    branches: ({ path }) =>
      listAll(client, paging, `${path}/branches`, FIRST_PAGE, { item: branchWithId, key: byName }),
    defaultBranch: ({ path, defaultBranch }) =>
      client.get(`${path}/branches/${slashed(defaultBranch ?? "")}`, branchWithId),
    hasPath: ({ path }, { name }, file) => client.has(`${path}/contents/${slashed(file)}`, { ref: name }),
  };
}
