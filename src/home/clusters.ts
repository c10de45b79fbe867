import * as z from "zod";
import type { Connection, ExecPlugin } from "../cluster/index.ts";
import {
  ANNOTATION,
  annotationOf,
  attempt,
  displayUrl,
  IN_CLUSTER,
  isObject,
  isTrue,
  type Json,
  type KubeObject,
  messageOf,
  SECRET_TYPE_LABEL,
  TercetError,
  withoutFinalSlashes,
} from "../model/index.ts";
import { awsLogin, withCloudProgram } from "./cloud-login.ts";
import { dataOf } from "./resources.ts";

/** A destination, as a cluster Secret describes it. It holds credentials: never log it or send it out whole. */
export interface RegisteredCluster {
  readonly name: string;
  /** Without credentials and trailing slashes. */
  readonly server: string;
  /** The only namespaces that may be used. Empty means all. */
  readonly namespaces: readonly string[];
  /** Whether cluster-scoped objects may be used despite `namespaces`. */
  readonly clusterResources: boolean;
  readonly project?: string;
  readonly skipReconcile: boolean;
  /** Absent for the local cluster where it has none. */
  readonly secret?: KubeObject;
  /** Absent for the local cluster under Tercet's own credentials, and where there is a `problem`. */
  readonly connection?: Connection;
  /** Why the Secret cannot be used. It quotes no credential. */
  readonly problem?: string;
}

export type Reach = Pick<RegisteredCluster, "namespaces" | "clusterResources">;

export const LOCAL_CLUSTER: RegisteredCluster = {
  ...IN_CLUSTER,
  namespaces: [],
  clusterResources: false,
  skipReconcile: false,
};

export const normalizeServer = (server: string): string => withoutFinalSlashes(displayUrl(server));

// Argo CD writes null and empty text for what is not set.
const optional = <T extends z.ZodType>(type: T) =>
  z.preprocess((value) => (value === null || value === "" ? undefined : value), type.optional());
const [text, flag] = [optional(z.string()), optional(z.boolean())];
const pem = optional(
  z
    .string()
    .transform((data) => Buffer.from(data, "base64").toString())
    .refine((decoded) => decoded.includes("-----BEGIN "), "expected PEM text, encoded as base64"),
);

/** Go reads a field under any casing of its name, and the last one counts. */
function struct<Shape extends z.ZodRawShape>(shape: Shape) {
  const names = new Map(Object.keys(shape).map((name) => [name.toLowerCase(), name]));
  const respelt = (object: object): object =>
    Object.fromEntries(Object.entries(object).map(([key, value]) => [names.get(key.toLowerCase()) ?? key, value]));
  return z.preprocess((value) => (isObject(value) ? respelt(value) : value), z.object(shape));
}

const configSchema = struct({
  bearerToken: text,
  username: text,
  password: text,
  proxyUrl: optional(z.url({ protocol: /^(?:https?|socks5)$/, error: "expected an http, https or socks5 URL" })),
  disableCompression: flag,
  tlsClientConfig: optional(struct({ insecure: flag, serverName: text, caData: pem, certData: pem, keyData: pem })),
  awsAuthConfig: optional(struct({ clusterName: text, roleARN: text, profile: text })),
  execProviderConfig: optional(
    struct({
      command: z.string().min(1),
      args: optional(z.array(z.string())),
      env: optional(z.record(z.string(), z.string())),
      apiVersion: z.string().min(1),
      installHint: text,
      provideClusterInfo: flag,
      config: optional(z.custom<Json>()),
    }),
  ),
});

type Config = z.infer<typeof configSchema>;

function configFrom(json: string | undefined): Config {
  // The parser's own message would quote the text.
  const parsed: unknown = attempt(() => JSON.parse(json?.trim() || "{}"));
  if (parsed === undefined) throw new TercetError("config is not valid JSON. Correct it");
  const { data, error } = configSchema.safeParse(parsed);
  if (data) return data;
  const faults = error.issues.map(({ path, message }) => `${["config", ...path].join(".")} is wrong (${message})`);
  throw new TercetError(faults.join("; "));
}

function pluginOf({ awsAuthConfig, execProviderConfig }: Config): ExecPlugin | undefined {
  if (awsAuthConfig) return awsLogin(awsAuthConfig);
  if (!execProviderConfig) return undefined;
  const { config: clusterConfig, ...plugin } = execProviderConfig;
  return withCloudProgram({ ...plugin, clusterConfig });
}

function connectionOf(server: string, config: Config): Connection | undefined {
  if (!/^https?:\/\//i.test(server) || !URL.canParse(server)) {
    throw new TercetError("server is no http or https URL. Give the API server's address");
  }
  const { bearerToken: token, username, password, proxyUrl, disableCompression } = config;
  const { insecure, serverName, caData: ca, certData: cert, keyData: key } = config.tlsClientConfig ?? {};
  if (!cert !== !key) throw new TercetError("config.tlsClientConfig has only one of certData and keyData. Give both");
  const exec = pluginOf(config);
  if (server === IN_CLUSTER.server && !(exec || token || username || cert)) return undefined;
  const login = exec ? { exec } : { token, username, password, cert, key };
  return { server, ca, insecure, tlsServerName: serverName, proxyUrl, disableCompression, ...login };
}

function readClusterSecret(secret: KubeObject): RegisteredCluster {
  const data = dataOf(secret);
  const server = normalizeServer(data.server ?? "");
  const described = {
    name: data.name?.trim() || (server === IN_CLUSTER.server ? IN_CLUSTER.name : server),
    server,
    namespaces: [...new Set((data.namespaces ?? "").split(",").flatMap((namespace) => namespace.trim() || []))],
    clusterResources: data.clusterResources?.trim() === "true",
    project: data.project?.trim() || undefined,
    skipReconcile: isTrue(annotationOf(secret, ANNOTATION.skipReconcile)),
    secret,
  };
  try {
    return { ...described, connection: connectionOf(server, configFrom(data.config)) };
  } catch (error) {
    const { namespace, name } = secret.metadata;
    return { ...described, problem: `The cluster Secret ${namespace}/${name} cannot be used: ${messageOf(error)}.` };
  }
}

/** The clusters that have a Secret among these, in the order of the Secrets' names. A bad Secret harms no other. */
export const registeredClusters = (secrets: readonly KubeObject[]): RegisteredCluster[] =>
  secrets
    .filter(({ metadata }) => metadata.labels?.[SECRET_TYPE_LABEL] === "cluster")
    .toSorted((a, b) => ((a.metadata.name ?? "") < (b.metadata.name ?? "") ? -1 : 1))
    .map(readClusterSecret);
