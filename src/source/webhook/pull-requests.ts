import * as z from "zod";
import { attempt, type PullRequestGenerator } from "../../model/index.ts";
import { optional, text } from "./shapes.ts";

/** A host's word that a pull request has changed. Like a push, it can do no more than ask for a refresh. */
export interface PullRequestEvent {
  readonly host: "github" | "gitlab" | "gitea" | "bitbucket" | "bitbucketServer" | "azuredevops";
  /** The owner or project. GitLab's is part of `names`. */
  readonly owner?: string;
  /** Each name by which a generator may know the repository. */
  readonly names: readonly string[];
  /** Addresses on the server, where it has to be the generator's. */
  readonly urls?: readonly (string | undefined)[];
}

/** Gives nothing for a change that cannot alter a generator's result, such as a review. */
export type PullRequestPayload = z.ZodType<PullRequestEvent | undefined>;

const GITHUB_ACTIONS = ["opened", "closed", "reopened", "edited", "synchronize", "labeled", "unlabeled"];
const GITEA_ACTIONS = ["opened", "closed", "reopened", "edited", "synchronized", "label_updated", "label_cleared"];
const GITLAB_ACTIONS = ["open", "close", "reopen", "update", "merge"];

const githubEvent = z.object({
  action: text,
  repository: z.object({ name: text, owner: z.object({ login: text }), url: optional, html_url: optional }),
});

export const PULL_REQUEST_PAYLOADS: Record<PullRequestEvent["host"], PullRequestPayload> = {
  github: githubEvent.transform(({ action, repository: { owner, name, url, html_url } }) =>
    GITHUB_ACTIONS.includes(action)
      ? { host: "github", owner: owner.login, names: [name], urls: [url, html_url] }
      : undefined,
  ),
  // A Gitea in the cluster is asked at another address than the one that it announces.
  gitea: githubEvent.transform(({ action, repository: { owner, name } }) =>
    GITEA_ACTIONS.includes(action) ? { host: "gitea", owner: owner.login, names: [name] } : undefined,
  ),
  gitlab: z
    .object({
      project: z.object({ web_url: text, path_with_namespace: optional }),
      object_attributes: z.object({ action: optional, target_project_id: z.int() }),
    })
    .transform(({ project, object_attributes: { action = "", target_project_id: id } }) =>
      GITLAB_ACTIONS.includes(action)
        ? { host: "gitlab", names: [String(id), project.path_with_namespace ?? String(id)], urls: [project.web_url] }
        : undefined,
    ),
  bitbucket: z.object({ repository: z.object({ full_name: text }) }).transform(({ repository }) => {
    const [owner, ...names] = repository.full_name.split("/", 2);
    return { host: "bitbucket", owner, names };
  }),
  bitbucketServer: z
    .object({
      pullRequest: z.object({
        toRef: z.object({ repository: z.object({ slug: text, project: z.object({ key: text }) }) }),
      }),
    })
    .transform(({ pullRequest }) => {
      const { project, slug } = pullRequest.toRef.repository;
      return { host: "bitbucketServer", owner: project.key, names: [slug] };
    }),
  azuredevops: z
    .object({ resource: z.object({ repository: z.object({ name: text, project: z.object({ name: text }) }) }) })
    .transform(({ resource: { repository } }) => ({
      host: "azuredevops",
      owner: repository.project.name,
      names: [repository.name],
    })),
};

const PUBLIC_SERVERS: Partial<Record<PullRequestEvent["host"], string>> = {
  github: "https://github.com",
  gitlab: "https://gitlab.com",
};

const serverName = (url = ""): string | undefined => attempt(() => new URL(url).hostname.replace(/^api\./, ""));

/** A matrix may still fill in a field, so one with a template in it can be anything. */
const isTemplate = (field: string): boolean => field.includes("{{");

/** Whether a generator lists the pull requests of the event's repository. */
export function pullRequestAffects(
  { host, owner, names, urls }: PullRequestEvent,
  generator: PullRequestGenerator,
): boolean {
  const spec: { api?: string; owner?: string; project?: string; repo?: string } | undefined = generator[host];
  if (!spec) return false;
  const is = (field = "", value: string): boolean => isTemplate(field) || field.toLowerCase() === value.toLowerCase();
  const api = spec.api || PUBLIC_SERVERS[host] || "";
  return (
    (owner === undefined || is(spec.owner ?? spec.project, owner)) &&
    names.some((name) => is(spec.repo ?? spec.project, name)) &&
    (!urls || isTemplate(api) || urls.some((url) => url && serverName(url) === serverName(api)))
  );
}
