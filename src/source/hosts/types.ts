import type { KubeObject, Limits } from "../../model/index.ts";
import type { RepositoryConfig } from "../types.ts";

/** What an administrator allows the pullRequest and scmProvider generators. */
interface HostRules {
  readonly enabled: boolean;
  /** Compared with `api` as exact strings. An empty list allows any. */
  readonly allowedProviders: readonly string[];
  /** A token's Secret must have the type `scm-creds`. */
  readonly strictTokenRefs: boolean;
}

export interface HostContext {
  readonly set: { readonly name: string; readonly namespace: string; readonly goTemplate: boolean };
  readonly homeNamespace: string;
  /** Gives nothing for an object that does not exist. */
  read(kind: "Secret" | "ConfigMap", namespace: string, name: string): Promise<KubeObject | undefined>;
  readonly rules: HostRules;
  readonly certificates?: RepositoryConfig["certificates"];
  readonly limits: Limits;
  readonly signal?: AbortSignal;
}

export interface PullRequest {
  readonly number: number;
  readonly title: string;
  readonly author: string;
  readonly branch: string;
  readonly targetBranch: string;
  readonly sha: string;
  readonly labels: string[];
}

export interface Repository {
  readonly id: number | string;
  readonly organization: string;
  readonly name: string;
  /** Its place in the host's API. */
  readonly path: string;
  readonly urls: { readonly ssh?: string | null; readonly https?: string | null };
  readonly defaultBranch?: string | null;
  readonly labels: readonly string[];
}

export interface Branch {
  readonly name: string;
  readonly sha: string;
}

/** The repositories of one organization. */
export interface Organization {
  readonly allBranches?: boolean;
  /** Leaves out those that the host calls empty or disabled. */
  repositories(): Promise<Repository[]>;
  branches(repository: Repository): Promise<Branch[]>;
  /** Gives nothing where the host says that there is no such branch, and throws `NotFound` for any other 404. */
  defaultBranch(repository: Repository): Promise<Branch | undefined>;
  hasPath(repository: Repository, branch: Branch, path: string): Promise<boolean>;
}
