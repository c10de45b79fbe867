// What the hosts' files share to read replies.
import * as z from "zod";
import type { Branch, PullRequest, Repository } from "../types.ts";

/** Hosts send null for an account that was deleted, and for an empty list. */
export const textOrEmpty = z
  .string()
  .nullish()
  .transform((text) => text ?? "");
export const listOrEmpty = <T>(item: z.ZodType<T>): z.ZodType<T[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);

export const labelName = z.object({ name: z.string() }).transform(({ name }) => name);

export const cloneLinks = z
  .object({ clone: z.array(z.object({ name: z.string(), href: z.string() })) })
  .transform(({ clone }): Repository["urls"] => ({
    ssh: clone.find(({ name }) => name === "ssh")?.href,
    https: clone.find(({ name }) => name.startsWith("http"))?.href,
  }));

/** GitHub's, which Gitea has too. */
export const githubPullRequest = z
  .object({
    number: z.int(),
    title: z.string(),
    head: z.object({ ref: z.string(), sha: z.string() }),
    base: z.object({ ref: z.string() }),
    labels: listOrEmpty(labelName),
    user: z.object({ login: textOrEmpty }).nullish(),
  })
  .transform(
    ({ number, title, head, base, labels, user }): PullRequest => ({
      number,
      title,
      labels,
      author: user?.login ?? "",
      branch: head.ref,
      targetBranch: base.ref,
      sha: head.sha,
    }),
  );

/** GitLab's and Gitea's. */
export const branchWithId = z
  .object({ name: z.string(), commit: z.object({ id: z.string() }) })
  .transform(({ name, commit }): Branch => ({ name, sha: commit.id }));

export const byNumber = ({ number }: { number: number }): number => number;
export const byName = ({ name }: { name: string }): string => name;
export const byPath = ({ path }: { path: string }): string => path;

export const withLabels = (pulls: PullRequest[], wanted: readonly string[] = []): PullRequest[] =>
  pulls.filter(({ labels }) => wanted.every((label) => labels.includes(label)));
