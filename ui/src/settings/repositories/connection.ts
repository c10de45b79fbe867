// What the dialogs of a repository ask for, and the requests that they make of it.
import type { RepositoryItem, RepositoryLogin } from "../../api/types.ts";

export const TYPES = ["Git", "Helm", "OCI"] as const;
type Type = (typeof TYPES)[number];

/** The keys of each way to log in. */
const WAYS = {
  Password: ["username", "password"],
  "Bearer token": ["bearerToken"],
  "GitHub App": ["githubAppID", "githubAppInstallationID", "githubAppPrivateKey"],
  "SSH key": ["sshPrivateKey"],
} as const;
export type Way = keyof typeof WAYS;

export interface LoginDraft {
  readonly way: Way;
  /** All that was typed, for any way. */
  readonly typed: RepositoryLogin;
}

export function waysFor(type: string, url: string): readonly [Way, ...Way[]] {
  if (type.toLowerCase() !== "git") return ["Password"];
  return /^(?:ssh:\/\/|[\w.-]+@[\w.-]+:)/.test(url.trim()) ? ["SSH key"] : ["Password", "Bearer token", "GitHub App"];
}

export const wayOf = ({ way }: LoginDraft, ways: readonly [Way, ...Way[]]): Way => (ways.includes(way) ? way : ways[0]);

export const keysOf = (way: Way): readonly (keyof RepositoryLogin)[] => WAYS[way];

/** Only what the dialog shows is sent. */
export const loginOf = (draft: LoginDraft, ways: readonly [Way, ...Way[]]): RepositoryLogin =>
  Object.fromEntries(keysOf(wayOf(draft, ways)).map((key) => [key, draft.typed[key] || undefined]));

const STORED_WAYS: Readonly<Record<string, Way>> = { token: "Bearer token", "github-app": "GitHub App" };

export const draftFor = ({ credentials, githubAppID, githubAppInstallationID }: RepositoryItem): LoginDraft => ({
  way: STORED_WAYS[credentials] ?? "Password",
  typed: { githubAppID: githubAppID?.toString(), githubAppInstallationID: githubAppInstallationID?.toString() },
});

export interface Place {
  readonly type: Type;
  readonly url: string;
  readonly name: string;
  readonly project: string;
}

/** A Helm repository with no http address is a registry, which Argo CD writes with no scheme. */
export function repositoryOf({ type, url, name, project }: Place, login: LoginDraft): object {
  const isRegistry = type === "Helm" && !/^https?:\/\//i.test(url.trim());
  return {
    repo: isRegistry ? url.trim().replace(/^oci:\/\//, "") : url.trim(),
    type: type.toLowerCase(),
    name: (type === "Helm" && name.trim()) || undefined,
    project: project || undefined,
    enableOCI: isRegistry || undefined,
    ...loginOf(login, waysFor(type, url)),
  };
}
