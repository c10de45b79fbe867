import { z } from "zod";
import type { AppProject } from "../model/index.ts";
import { anyObject, flag, list, map, text } from "./values.ts";

export interface ConnectionState {
  readonly status: "Successful" | "Failed" | "Unknown";
  readonly message?: string;
  readonly attemptedAt?: string;
}

/** What a client may say of a cluster. `config` is as in a cluster Secret, and never comes back. */
export const clusterInputSchema = z.object({
  server: text.default(""),
  name: text.optional(),
  project: text.optional(),
  namespaces: list(text).optional(),
  clusterResources: flag.optional(),
  labels: map(text).optional(),
  config: anyObject.optional(),
});
export type ClusterInput = Readonly<z.infer<typeof clusterInputSchema>>;

/** The body that creates or updates a project. The service checks the project itself. */
export const projectRequestSchema = z.object({ project: anyObject, upsert: flag.optional() });

/** An item of `GET /api/v1/clusters`. */
export interface ClusterItem extends Omit<ClusterInput, "config"> {
  readonly name: string;
  readonly config: { readonly tlsClientConfig: { readonly insecure: boolean } };
  readonly connectionState: ConnectionState;
  readonly serverVersion?: string;
  readonly info: {
    readonly connectionState: ConnectionState;
    readonly serverVersion?: string;
    readonly applicationsCount: number;
    readonly cacheInfo: { readonly apisCount?: number };
    readonly apiVersions?: readonly string[];
  };
}

/** An item of `GET /api/v1/repositories`. */
export interface RepositoryItem {
  readonly repo: string;
  readonly type: string;
  readonly name?: string;
  readonly project?: string;
  readonly insecure?: boolean;
  /** Their kind, such as `ssh-key` or `none`. Argo CD has no such field. */
  readonly credentials: string;
  readonly connectionState: ConnectionState;
}

/** An item of `GET /api/v1/repocreds`. */
export interface CredentialTemplateItem {
  readonly url: string;
  readonly type: string;
  readonly credentials: string;
}

/** `GET /api/v1/projects/{name}/detailed`. */
export interface DetailedProject {
  readonly project: AppProject;
  readonly repositories: readonly RepositoryItem[];
  readonly clusters: readonly ClusterItem[];
}
