import * as z from "zod";
import {
  type PullRequestGenerator,
  type ScmProviderGenerator,
  type SecretRef,
  stringAt,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { type HostClient, named } from "../client/client.ts";
import { ifNotFound } from "../client/errors.ts";
import { listAll, PAGE_SIZE, type Paging } from "../client/pages.ts";
import { headerOf } from "../client/rate-limit.ts";
import { clientFor, tokenOf } from "../sign-in.ts";
import type { Branch, HostContext, Organization, PullRequest } from "../types.ts";
import { byName, byPath, labelName, listOrEmpty, textOrEmpty, withLabels } from "./shapes.ts";

const PUBLIC_API = "https://dev.azure.com";
/** Azure DevOps Server 2020 has it too. */
const VERSION = { "api-version": "6.0" };

const byToken: Paging = (read, item, { reply }) => {
  const continuationToken = headerOf(reply, "x-ms-continuationtoken");
  return {
    items: read(z.object({ value: z.array(item) })).value,
    next: continuationToken ? { continuationToken } : undefined,
  };
};

/** Nothing says whether more pull requests follow. */
const bySkipping: Paging = (read, item, { count }) => {
  const items = read(z.object({ value: z.array(item) })).value;
  return { items, next: { $skip: count + items.length }, unsure: true };
};

async function connect(
  { api, organization }: { api?: string; organization: string },
  project: string,
  tokenRef: SecretRef | undefined,
  context: HostContext,
): Promise<HostClient> {
  const baseUrl = `${withoutFinalSlashes(api || PUBLIC_API)}/${named(organization)}/${named(project)}/_apis/git`;
  const authorization = tokenRef && `Basic ${Buffer.from(`:${await tokenOf(tokenRef, context)}`).toString("base64")}`;
  return clientFor({ baseUrl, headers: { authorization } }, {}, context);
}

const branchName = z.string().transform((ref) => ref.replace(/^refs\/heads\//, ""));
const commit = z.object({ commitId: z.string() });
const withName = z.object({ name: z.string() });

const pullRequest = z.object({
  pullRequestId: z.int(),
  title: z.string(),
  repository: withName,
  sourceRefName: branchName,
  targetRefName: branchName,
  lastMergeSourceCommit: commit.nullish(),
  labels: listOrEmpty(labelName),
  createdBy: z.object({ uniqueName: textOrEmpty }).nullish(),
});

export async function pullRequests(generator: PullRequestGenerator, context: HostContext): Promise<PullRequest[]> {
  const spec = generator.azuredevops!;
  const client = await connect(spec, spec.project, spec.tokenRef, context);
  const query = { ...VERSION, $top: PAGE_SIZE };
  const all = await listAll(client, bySkipping, "/pullrequests", query, {
    item: pullRequest,
    key: (each) => each.pullRequestId,
  });
  const own = all.filter(({ repository }) => repository.name.toLowerCase() === spec.repo.toLowerCase());
  // The list is the whole project's, so a misspelt or renamed repository would look like one without pull requests.
  if (own.length === 0) await client.get(`/repositories/${named(spec.repo)}`, withName, VERSION);
  const pulls = own.flatMap(({ lastMergeSourceCommit: head, ...found }) =>
    // A new one has no commit until Azure has tried to merge it.
    head
      ? {
          number: found.pullRequestId,
          title: found.title,
          author: found.createdBy?.uniqueName.split("@")[0] ?? "",
          branch: found.sourceRefName,
          targetBranch: found.targetRefName,
          sha: head.commitId,
          labels: found.labels,
        }
      : [],
  );
  return withLabels(pulls, spec.labels);
}

const branch = z
  .object({ name: z.string(), commit })
  .transform((found): Branch => ({ name: found.name, sha: found.commit.commitId }));

export async function organization(generator: ScmProviderGenerator, context: HostContext): Promise<Organization> {
  const spec = generator.azureDevOps!;
  const client = await connect(spec, spec.teamProject, spec.accessTokenRef, context);
  const repository = z
    .object({
      id: z.string(),
      name: z.string(),
      remoteUrl: z.string().nullish(),
      defaultBranch: branchName.nullish(),
      isDisabled: z.boolean().nullish(),
    })
    .transform(({ remoteUrl, ...found }) => ({
      ...found,
      organization: spec.organization,
      path: `/repositories/${named(found.name)}`,
      urls: { ssh: remoteUrl, https: remoteUrl },
      labels: [],
    }));
  return {
    allBranches: spec.allBranches,
    async repositories() {
      const all = await listAll(client, byToken, "/repositories", VERSION, { item: repository, key: byPath });
      // An empty one has no default branch.
      return all.filter(({ defaultBranch, isDisabled }) => defaultBranch && !isDisabled);
    },
    branches: ({ path }) => listAll(client, byToken, `${path}/stats/branches`, VERSION, { item: branch, key: byName }),
    defaultBranch: ({ path, defaultBranch }) =>
      client.get(`${path}/stats/branches`, branch, { ...VERSION, name: defaultBranch ?? "" }),
    async hasPath({ id }, { name }, path) {
      const item = await client
        .get(`/repositories/${named(id)}/items`, z.object({}), { ...VERSION, path, "versionDescriptor.version": name })
        .catch(ifNotFound((body) => stringAt(body, "typeKey") === "GitItemNotFoundException"));
      return item !== undefined;
    },
  };
}
