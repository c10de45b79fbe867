import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import * as z from "zod";
import { PULL_REQUEST_PAYLOADS, type PullRequestPayload } from "./pull-requests.ts";
import { optional, text } from "./shapes.ts";

/** What a Git host says has changed. It is a hint from outside, and can do no more than ask for a refresh. */
export interface Push {
  /** URLs of the one repository. */
  readonly urls: readonly string[];
  /** Full names, such as `refs/heads/main`. */
  readonly refs: readonly string[];
  /** Absent where the host does not say. */
  readonly defaultBranch?: string;
}

export interface WebhookRequest {
  readonly header: (name: string) => string | undefined;
  readonly body: Buffer;
}

export interface Provider {
  readonly name: string;
  /** The header that tells this provider's requests from others'. */
  readonly mark: string;
  /** The keys of argocd-secret that `verify` is given, in order. */
  readonly keys: readonly [string, ...string[]];
  readonly verify: (request: WebhookRequest, ...secrets: string[]) => boolean;
  readonly eventHeader?: string;
  /** The key of the body that names the event, where no header does. */
  readonly eventKey?: string;
  readonly pushEvents?: readonly string[];
  /** Gives nothing for a body that reports something other than a push. */
  readonly payload: z.ZodType<Push | undefined>;
  readonly pullRequests: { readonly events: readonly string[]; readonly payload: PullRequestPayload };
}

const hashed = (text: string): Buffer => createHash("sha256").update(text).digest();
const equal = (given: string | undefined, expected: string): boolean =>
  timingSafeEqual(hashed(given ?? ""), hashed(expected));

const signedIn =
  (name: string, prefix = ""): Provider["verify"] =>
  ({ header, body }, secret) =>
    equal(header(name), prefix + createHmac("sha256", secret).update(body).digest("hex"));

const unbraced = (uuid = ""): string => uuid.replace(/^\{|\}$/g, "");

/** The length is checked first, since zod would gather a fault for each of a million items. */
const list = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z.custom<unknown>((value) => Array.isArray(value) && value.length <= 10_000).pipe(z.array(item));
const pushOf = (urls: (string | undefined)[], refs: string[], defaultBranch?: string): Push => ({
  urls: urls.filter((url) => url !== undefined),
  refs,
  defaultBranch: defaultBranch?.replace(/^refs\/heads\//, ""),
});

const githubPayload = z
  .object({ ref: text, repository: z.object({ html_url: text, ssh_url: optional, default_branch: optional }) })
  .transform(({ ref, repository }) =>
    pushOf([repository.html_url, repository.ssh_url], [ref], repository.default_branch),
  );

const gitlabPayload = z.union([
  z
    .object({ ref: text, project: z.object({ web_url: text, git_ssh_url: optional, default_branch: optional }) })
    .transform(({ ref, project }) => pushOf([project.web_url, project.git_ssh_url], [ref], project.default_branch)),
  z.object({ event_name: text.refine((name) => !name.endsWith("push")) }).transform(() => undefined),
]);

const bitbucketRef = z.object({ type: text, name: text }).nullish();
const bitbucketPayload = z
  .object({
    repository: z.object({ links: z.object({ html: z.object({ href: text }) }) }),
    push: z.object({ changes: list(z.object({ new: bitbucketRef, old: bitbucketRef })) }),
  })
  .transform(({ repository, push }) => {
    const changed = push.changes.flatMap((change) => change.new ?? change.old ?? []);
    const refs = changed.map(({ type, name }) => `refs/${type.endsWith("tag") ? "tags" : "heads"}/${name}`);
    return pushOf([repository.links.html.href], refs);
  });

const bitbucketServerPayload = z
  .object({
    repository: z.object({ links: z.object({ clone: list(z.object({ href: text }).transform(({ href }) => href)) }) }),
    changes: list(z.object({ ref: z.object({ id: text }) }).transform(({ ref }) => ref.id)),
  })
  .transform(({ repository, changes }) => pushOf(repository.links.clone, changes));

const azurePayload = z.union([
  z
    .object({
      eventType: z.literal("git.push"),
      resource: z.object({
        refUpdates: list(z.object({ name: text }).transform(({ name }) => name)),
        repository: z.object({ remoteUrl: text, sshUrl: optional, defaultBranch: optional }),
      }),
    })
    .transform(({ resource: { refUpdates, repository } }) =>
      pushOf([repository.remoteUrl, repository.sshUrl], refUpdates, repository.defaultBranch),
    ),
  z.object({ eventType: text.refine((type) => type !== "git.push") }).transform(() => undefined),
]);

/** In order: Gitea also sends GitHub's headers, and Bitbucket Cloud those of Bitbucket Server. */
export const PROVIDERS: readonly Provider[] = [
  {
    name: "Azure DevOps",
    mark: "x-vss-activityid",
    keys: ["webhook.azuredevops.username", "webhook.azuredevops.password"],
    verify: ({ header }, ...login) =>
      equal(header("authorization"), `Basic ${Buffer.from(login.join(":")).toString("base64")}`),
    eventKey: "eventType",
    payload: azurePayload,
    pullRequests: {
      events: ["git.pullrequest.created", "git.pullrequest.updated", "git.pullrequest.merged"],
      payload: PULL_REQUEST_PAYLOADS.azuredevops,
    },
  },
  {
    name: "Gitea",
    mark: "x-gogs-event",
    keys: ["webhook.gogs.secret"],
    verify: signedIn("x-gogs-signature"),
    pushEvents: ["push"],
    payload: githubPayload,
    pullRequests: { events: ["pull_request"], payload: PULL_REQUEST_PAYLOADS.gitea },
  },
  {
    name: "GitHub",
    mark: "x-github-event",
    keys: ["webhook.github.secret"],
    verify: signedIn("x-hub-signature-256", "sha256="),
    pushEvents: ["push"],
    payload: githubPayload,
    pullRequests: { events: ["pull_request"], payload: PULL_REQUEST_PAYLOADS.github },
  },
  {
    name: "GitLab",
    mark: "x-gitlab-event",
    keys: ["webhook.gitlab.secret"],
    verify: ({ header }, secret) => equal(header("x-gitlab-token"), secret),
    pushEvents: ["Push Hook", "Tag Push Hook", "System Hook"],
    payload: gitlabPayload,
    pullRequests: { events: ["Merge Request Hook"], payload: PULL_REQUEST_PAYLOADS.gitlab },
  },
  {
    name: "Bitbucket Cloud",
    mark: "x-hook-uuid",
    keys: ["webhook.bitbucket.uuid"],
    verify: ({ header }, uuid) => equal(unbraced(header("x-hook-uuid")), unbraced(uuid)),
    eventHeader: "x-event-key",
    pushEvents: ["repo:push"],
    payload: bitbucketPayload,
    pullRequests: {
      events: ["pullrequest:created", "pullrequest:updated", "pullrequest:fulfilled", "pullrequest:rejected"],
      payload: PULL_REQUEST_PAYLOADS.bitbucket,
    },
  },
  {
    name: "Bitbucket Server",
    mark: "x-event-key",
    keys: ["webhook.bitbucketserver.secret"],
    verify: signedIn("x-hub-signature", "sha256="),
    pushEvents: ["repo:refs_changed"],
    payload: bitbucketServerPayload,
    pullRequests: {
      events: ["pr:opened", "pr:from_ref_updated", "pr:modified", "pr:merged", "pr:declined", "pr:deleted"],
      payload: PULL_REQUEST_PAYLOADS.bitbucketServer,
    },
  },
];
