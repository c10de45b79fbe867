import type { Json } from "../model/index.ts";

/** A program that prints an ExecCredential. */
export interface ExecPlugin {
  readonly apiVersion: string;
  readonly command: string;
  readonly args?: readonly string[];
  /** Added to Tercet's own environment. */
  readonly env?: Readonly<Record<string, string>>;
  readonly installHint?: string;
  /** Given for the user's own plugin, which writes to our standard error and may read our terminal. */
  readonly interactiveMode?: "Never" | "IfAvailable" | "Always";
  readonly provideClusterInfo?: boolean;
  /** The cluster's own settings for the plugin, passed on with the cluster's info. */
  readonly clusterConfig?: Json;
  /** Called before each run. It throws to refuse. */
  readonly approve?: () => Promise<void>;
}

/** Decides whether a program that a cluster's Secret names may run here. */
export type ExecConsent = (plugin: ExecPlugin, origin: { secret: string; server: string }) => Promise<boolean>;

export interface Impersonation {
  readonly user: string;
  readonly uid?: string;
  readonly groups?: readonly string[];
  readonly extra?: Readonly<Record<string, readonly string[]>>;
}

/** How to reach one cluster, and as whom. It holds credentials: never log it. Certificates and keys are PEM text. */
export interface Connection {
  /** An http or https URL, which may end in a path prefix. */
  readonly server: string;
  /** The context's default namespace. */
  readonly namespace?: string;
  /** Absent means Node's own certificate authorities. */
  readonly ca?: string;
  readonly insecure?: boolean;
  readonly tlsServerName?: string;
  /** An http, https or socks5 URL. Absent means that the environment decides. */
  readonly proxyUrl?: string;
  readonly disableCompression?: boolean;
  readonly token?: string;
  /** This file and the next two are read again while Tercet runs, so they may be rotated. */
  readonly tokenFile?: string;
  readonly certFile?: string;
  readonly keyFile?: string;
  readonly cert?: string;
  readonly key?: string;
  readonly username?: string;
  readonly password?: string;
  /** Used only where no other credential is given. */
  readonly exec?: ExecPlugin;
  readonly impersonate?: Impersonation;
  /** For the clusters that this one's Secrets register. Without it, none of their programs runs. */
  readonly consent?: ExecConsent;
}

export const basicAuthorization = (username: string, password: string): string =>
  `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
