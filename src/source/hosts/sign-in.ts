// The rules on where a set may send which credentials.
import {
  displayUrl,
  type KubeObject,
  SECRET_TYPE_LABEL,
  type SecretRef,
  stringAt,
  TercetError,
} from "../../model/index.ts";
import { accessFor, authorizationOf, type RepositoryAccess } from "../fetch/access/index.ts";
import { HostClient, type HostOptions } from "./client/client.ts";
import type { HostContext } from "./types.ts";

const SETTING = "applicationsetcontroller";

/** The one host that a generator names, once the administrator's rules allow it. */
export function chosenHost<K extends string>(
  kind: "pullRequest" | "scmProvider",
  generator: { readonly [key in NoInfer<K>]?: object },
  hosts: readonly K[],
  { rules }: HostContext,
): K {
  if (!rules.enabled) {
    throw new TercetError(
      `The ${kind} generator is switched off by ${SETTING}.enable.scm.providers in argocd-cmd-params-cm.`,
    );
  }
  const [host, ...others] = hosts.filter((name) => generator[name]);
  if (!host || others.length > 0)
    throw new TercetError(`A ${kind} generator needs exactly one of ${hosts.join(", ")}.`);
  const api = stringAt(generator[host], "api");
  if (!api || rules.allowedProviders.length === 0 || rules.allowedProviders.includes(api)) return host;
  throw new TercetError(`${displayUrl(api)} is not an allowed provider.`, {
    fix: `Write one of ${rules.allowedProviders.map(displayUrl).join(", ")}, or add it to ${SETTING}.allowed.scm.providers in argocd-cmd-params-cm.`,
  });
}

export async function existing(
  context: HostContext,
  kind: "Secret" | "ConfigMap",
  namespace: string,
  name: string,
): Promise<KubeObject> {
  const object = name ? await context.read(kind, namespace, name) : undefined;
  if (object) return object;
  throw new TercetError(
    `${kind} ${JSON.stringify(name)} was not found in namespace ${namespace}. Create it, or correct the name.`,
  );
}

/** An empty value is an error too: without its token, a host would list only what is public. */
export function entryOf(kind: "Secret" | "ConfigMap", object: KubeObject, key: string): string {
  const stored = stringAt(object, "data", key) ?? "";
  const value = (kind === "Secret" ? Buffer.from(stored, "base64").toString() : stored).trim();
  if (value) return value;
  throw new TercetError(
    `${kind} ${object.metadata.name} has no value for the key ${JSON.stringify(key)}. Add it, or correct the key.`,
  );
}

/** Read in the set's own namespace. */
export async function tokenOf({ secretName, key }: SecretRef, context: HostContext): Promise<string> {
  const secret = await existing(context, "Secret", context.set.namespace, secretName);
  if (context.rules.strictTokenRefs && secret.metadata.labels?.[SECRET_TYPE_LABEL] !== "scm-creds") {
    throw new TercetError(
      `Secret ${secretName} needs the label ${SECRET_TYPE_LABEL}: scm-creds, since ${SETTING}.enable.tokenref.strict.mode is on.`,
    );
  }
  return entryOf("Secret", secret, key);
}

interface OwnToken {
  readonly variable: string;
  /** Whether the request goes to the public service that the variable is for, and not to an address of the set's choice. */
  readonly atHome: boolean;
  /** Whether the lack of a token would shorten the result, where it would otherwise be an error. */
  readonly needed: boolean;
}

/** The set's token, or else the one in this process's environment. */
export async function tokenOrOwn(
  tokenRef: SecretRef | undefined,
  own: OwnToken,
  context: HostContext,
): Promise<string | undefined> {
  if (tokenRef) return tokenOf(tokenRef, context);
  const token = process.env[own.variable]?.trim() || undefined;
  if (own.atHome) return token;
  if (!token || !own.needed) return undefined;
  throw new TercetError(
    `Tercet does not send its own ${own.variable} to an address that a set chose, and without it private repositories would seem gone.`,
    { fix: `Give the generator a tokenRef, or unset ${own.variable}.` },
  );
}

interface BitbucketLogin {
  readonly basicAuth?: { readonly username: string; readonly passwordRef: SecretRef };
  readonly bearerToken?: { readonly tokenRef: SecretRef };
}

export async function bitbucketAuthorization(
  { basicAuth, bearerToken }: BitbucketLogin,
  context: HostContext,
): Promise<string | undefined> {
  if (bearerToken) return `Bearer ${await tokenOf(bearerToken.tokenRef, context)}`;
  return (
    basicAuth &&
    authorizationOf({ username: basicAuth.username, password: await tokenOf(basicAuth.passwordRef, context) })
  );
}

interface Trust {
  readonly insecure?: boolean;
  readonly caRef?: { readonly configMapName: string; readonly key: string };
}

export async function accessTo(
  url: string,
  { insecure = false, caRef }: Trust,
  context: HostContext,
): Promise<RepositoryAccess> {
  const access = accessFor(url, "", { secrets: [], certificates: context.certificates });
  const ca =
    caRef &&
    entryOf("ConfigMap", await existing(context, "ConfigMap", context.set.namespace, caRef.configMapName), caRef.key);
  return { ...access, insecure, ca: [ca, access.ca].filter(Boolean).join("\n") || undefined };
}

export async function clientFor(
  options: Omit<HostOptions, "access" | "limits" | "signal">,
  trust: Trust,
  context: HostContext,
): Promise<HostClient> {
  const { limits, signal } = context;
  return new HostClient({ ...options, access: await accessTo(options.baseUrl, trust, context), limits, signal });
}
