import * as z from "zod";
import {
  isMissingBranch,
  type PullRequestGenerator,
  type ScmProviderGenerator,
  type SecretRef,
  TercetError,
  tryParseJson,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { withAppToken } from "../../fetch/access/github-app.ts";
import type { Reply } from "../../fetch/access/http.ts";
import { readRepositorySecret, serverOf } from "../../fetch/access/index.ts";
import { type HostClient, named, parseApiUrl, slashed } from "../client/client.ts";
import { ifNotFound } from "../client/errors.ts";
import { byLink, listAll, nextLink, PAGE_SIZE } from "../client/pages.ts";
import { accessTo, clientFor, entryOf, existing, tokenOrOwn } from "../sign-in.ts";
import type { Branch, HostContext, Organization, PullRequest } from "../types.ts";
import { byName, byNumber, byPath, githubPullRequest, listOrEmpty, withLabels } from "./shapes.ts";

const PUBLIC_API = "https://api.github.com";
const FIRST_PAGE = { per_page: PAGE_SIZE };

interface Login {
  readonly api?: string;
  readonly tokenRef?: SecretRef;
  readonly appSecretName?: string;
}

function baseUrlOf(api: string): string {
  const base = withoutFinalSlashes(api);
  return /(?:^|\.)api\./.test(parseApiUrl(api).hostname) || base.endsWith("/api/v3") ? base : `${base}/api/v3`;
}

/** The App's Secret is the administrator's, so a set cannot take its login to an address of its own. */
async function appLogin(
  name: string,
  given: string | undefined,
  subject: string,
  context: HostContext,
): Promise<{ api: string; token?: string }> {
  const { set, homeNamespace, rules } = context;
  const secret = await existing(context, "Secret", homeNamespace, name);
  const { secretType, fields } = readRepositorySecret(secret);
  if (secretType !== "repo-creds")
    throw new TercetError(`appSecretName must name a Secret of the type repo-creds, and ${name} is none.`);
  const stored = fields.githubAppEnterpriseBaseUrl ?? PUBLIC_API;
  const api = given || stored;
  const { origin, hostname, protocol } = parseApiUrl(api);
  const isItsHost =
    origin === parseApiUrl(stored).origin || (protocol === "https:" && hostname === serverOf(fields.url ?? "")?.host);
  // Such a set could name the same Secret in tokenRef.
  const readsAnySecret = set.namespace === homeNamespace && !rules.strictTokenRefs;
  if (!isItsHost && !readsAnySecret && !rules.allowedProviders.includes(api)) {
    throw new TercetError(
      `The GitHub App in Secret ${name} is not for ${origin}. Remove api, or set githubAppEnterpriseBaseUrl in the Secret.`,
    );
  }
  const githubApp = {
    id: entryOf("Secret", secret, "githubAppID"),
    privateKey: entryOf("Secret", secret, "githubAppPrivateKey"),
    installationId: fields.githubAppInstallationID?.replace(/^0$/, "") || undefined,
    baseUrl: api,
  };
  const access = { ...(await accessTo(api, {}, context)), secretNames: [name], githubApp };
  return { api, token: (await withAppToken(`${origin}/${subject}`, access)).password };
}

/** A 304 costs nothing of the rate limit. But a full last page keeps its ETag when another page comes to follow it. */
function keeps(reply: Reply): boolean {
  if (nextLink(reply)) return true;
  const items = tryParseJson(reply.body.toString());
  return !Array.isArray(items) || items.length < PAGE_SIZE;
}

/** `subject` is the owner, or the owner and the repository. */
async function connect(login: Login, subject: string, needed: boolean, context: HostContext): Promise<HostClient> {
  const given = login.api || PUBLIC_API;
  const own = { variable: "GITHUB_TOKEN", atHome: parseApiUrl(given).origin === PUBLIC_API, needed };
  const { api, token } = login.appSecretName
    ? await appLogin(login.appSecretName, login.api, subject, context)
    : { api: given, token: await tokenOrOwn(login.tokenRef, own, context) };
  const headers = { accept: "application/vnd.github+json", authorization: token && `Bearer ${token}` };
  return clientFor({ baseUrl: baseUrlOf(api), headers, keeps }, {}, context);
}

export async function pullRequests(generator: PullRequestGenerator, context: HostContext): Promise<PullRequest[]> {
  const spec = generator.github!;
  const repository = `${named(spec.owner)}/${named(spec.repo)}`;
  const client = await connect(spec, repository, Boolean(generator.continueOnRepoNotFoundError), context);
  const listing = { item: githubPullRequest, key: byNumber };
  return withLabels(await listAll(client, byLink, `/repos/${repository}/pulls`, FIRST_PAGE, listing), spec.labels);
}

const repository = z
  .object({
    id: z.int(),
    name: z.string(),
    owner: z.object({ login: z.string() }),
    default_branch: z.string().nullish(),
    ssh_url: z.string().nullish(),
    clone_url: z.string().nullish(),
    topics: listOrEmpty(z.string()),
    archived: z.boolean().nullish(),
  })
  .transform((found) => ({
    id: found.id,
    organization: found.owner.login,
    name: found.name,
    path: `/repos/${named(found.owner.login)}/${named(found.name)}`,
    urls: { ssh: found.ssh_url, https: found.clone_url },
    defaultBranch: found.default_branch,
    labels: found.topics,
    archived: found.archived,
  }));

const branch = z
  .object({ name: z.string(), commit: z.object({ sha: z.string() }) })
  .transform(({ name, commit }): Branch => ({ name, sha: commit.sha }));

export async function organization(generator: ScmProviderGenerator, context: HostContext): Promise<Organization> {
  const spec = generator.github!;
  const owner = named(spec.organization);
  const client = await connect(spec, owner, true, context);
  return {
    allBranches: spec.allBranches,
    async repositories() {
      const all = await listAll(client, byLink, `/orgs/${owner}/repos`, FIRST_PAGE, { item: repository, key: byPath });
      return all.filter(({ archived }) => !(archived && spec.excludeArchivedRepos));
    },
    branches: ({ path }) => listAll(client, byLink, `${path}/branches`, FIRST_PAGE, { item: branch, key: byName }),
    defaultBranch: ({ path, defaultBranch }) =>
      client.get(`${path}/branches/${named(defaultBranch ?? "")}`, branch).catch(ifNotFound(isMissingBranch)),
    hasPath: ({ path }, { name }, file) => client.has(`${path}/contents/${slashed(file)}`, { ref: name }),
  };
}
