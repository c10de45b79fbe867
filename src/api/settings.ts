import * as z from "zod";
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
  annotations: map(text).optional(),
  shard: z.int().min(0).optional(),
  config: anyObject.optional(),
});
export type ClusterInput = Readonly<z.infer<typeof clusterInputSchema>>;

/** The body that creates or updates a project. The service checks the project itself. */
export const projectRequestSchema = z.object({ project: anyObject, upsert: flag.optional() });

/** An item of `GET /api/v1/clusters`. */
export interface ClusterItem extends Omit<ClusterInput, "config"> {
  readonly name: string;
  readonly config: {
    readonly tlsClientConfig: { readonly insecure: boolean; readonly serverName?: string };
    readonly awsAuthConfig?: { readonly clusterName?: string; readonly roleARN?: string; readonly profile?: string };
    readonly proxyUrl?: string;
  };
  readonly connectionState: ConnectionState;
  readonly serverVersion?: string;
  readonly refreshRequestedAt?: string;
  readonly info: {
    readonly connectionState: ConnectionState;
    readonly serverVersion?: string;
    readonly applicationsCount: number;
    readonly cacheInfo: { readonly apisCount?: number };
    readonly apiVersions?: readonly string[];
  };
}

/** The settings of a repository or a template that are no secret. */
export interface RepositoryOptions {
  readonly enableOCI?: boolean;
  readonly enableLfs?: boolean;
  readonly forceHttpBasicAuth?: boolean;
  readonly insecureOCIForceHttp?: boolean;
  readonly proxy?: string;
  readonly noProxy?: string;
  readonly githubAppID?: number;
  readonly githubAppInstallationID?: number;
  readonly githubAppEnterpriseBaseUrl?: string;
  readonly useAzureWorkloadIdentity?: boolean;
  readonly depth?: number;
}

/** An item of `GET /api/v1/repositories`. */
export interface RepositoryItem extends RepositoryOptions {
  readonly repo: string;
  readonly type: string;
  readonly name?: string;
  readonly project?: string;
  readonly insecure?: boolean;
  /** Its credentials are a template's. */
  readonly inheritedCreds?: boolean;
  /** Their kind, such as `ssh-key` or `none`. Argo CD has no such field. */
  readonly credentials: string;
  /** That of its Secret. Argo CD has no such field. */
  readonly resourceVersion?: string;
  readonly connectionState: ConnectionState;
}

/** One way to log in to a repository, by the keys of its Secret. */
const repositoryLoginSchema = z
  .strictObject({
    username: text,
    password: text,
    bearerToken: text,
    sshPrivateKey: text,
    githubAppID: text,
    githubAppInstallationID: text,
    githubAppPrivateKey: text,
  })
  .partial();
export type RepositoryLogin = Readonly<z.infer<typeof repositoryLoginSchema>>;

/** With `resourceVersion`, it is a conflict if the repository has changed since. */
export const loginRequestSchema = z.object({
  project: text.optional(),
  resourceVersion: text.optional(),
  login: repositoryLoginSchema.default({}),
});
export type LoginRequest = Readonly<z.infer<typeof loginRequestSchema>>;

/** An item of `GET /api/v1/repocreds`. */
export interface CredentialTemplateItem extends RepositoryOptions {
  readonly url: string;
  readonly username?: string;
  readonly type: string;
  readonly credentials: string;
}

/** `GET /api/v1/projects/{name}/detailed`. */
export interface DetailedProject {
  readonly project: AppProject;
  readonly globalProjects: readonly AppProject[];
  readonly repositories: readonly RepositoryItem[];
  readonly clusters: readonly ClusterItem[];
}

type Windows = Readonly<NonNullable<AppProject["spec"]["syncWindows"]>>;

/** `GET /api/v1/applications/{name}/syncwindows`. */
export interface ApplicationWindows {
  readonly assignedWindows: Windows;
  readonly activeWindows: Windows;
  readonly canSync: boolean;
}

/** An item of `/api/v1/certificates`: a host's SSH key, or a certificate that is trusted for it. */
export const certificateSchema = z.object({
  serverName: text,
  certType: z.enum(["ssh", "https"]),
  /** The kind of key, such as `ssh-ed25519` or `rsa`. */
  certSubType: text.optional(),
  /** In base64: the key as known_hosts has it, or PEM text. */
  certData: text.optional(),
  /** The key's fingerprint, or the certificate's subject. */
  certInfo: text.optional(),
});
export type CertificateItem = Readonly<z.infer<typeof certificateSchema>>;
