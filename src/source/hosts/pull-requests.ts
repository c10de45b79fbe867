import { isObject, type JsonObject, type PullRequestGenerator } from "../../model/index.ts";
import { slug } from "../../template/index.ts";
import { APIS } from "./apis/index.ts";
import { ifNotFound } from "./client/errors.ts";
import { matcher } from "./filters.ts";
import { chosenHost } from "./sign-in.ts";
import type { HostContext, PullRequest } from "./types.ts";

const HOSTS = { ...APIS, azuredevops: () => import("./apis/azure-devops.ts") };

function filterOf({ filters = [] }: PullRequestGenerator): (pull: PullRequest) => boolean {
  const tests = filters.map((filter) => {
    const branch = matcher("branchMatch", filter.branchMatch);
    const target = matcher("targetBranchMatch", filter.targetBranchMatch);
    const title = matcher("titleMatch", filter.titleMatch);
    return (pull: PullRequest) => branch(pull.branch) && target(pull.targetBranch) && title(pull.title);
  });
  return (pull) => tests.length === 0 || tests.some((test) => test(pull));
}

export async function generate(generator: PullRequestGenerator, context: HostContext): Promise<JsonObject[]> {
  const host = chosenHost("pullRequest", generator, Object.keys(HOSTS) as (keyof typeof HOSTS)[], context);
  const wanted = filterOf(generator);
  const { pullRequests } = await HOSTS[host]();
  const pulls = await pullRequests(generator, context).catch(
    // Every host says so in JSON. Any other 404 is from a proxy, whose host may only be down.
    ifNotFound((body) => generator.continueOnRepoNotFoundError === true && isObject(body)),
  );
  const parameters = (pulls ?? []).filter(wanted).map(async (pull) => ({
    number: String(pull.number),
    title: pull.title,
    author: pull.author,
    branch: pull.branch,
    branch_slug: await slug(pull.branch),
    target_branch: pull.targetBranch,
    target_branch_slug: await slug(pull.targetBranch),
    head_sha: pull.sha,
    head_short_sha: pull.sha.slice(0, 8),
    head_short_sha_7: pull.sha.slice(0, 7),
    ...(context.set.goTemplate && { labels: pull.labels }),
  }));
  return Promise.all(parameters);
}
