import { randomBytes } from "node:crypto";
import { compare, hash } from "bcryptjs";
import { type Cluster, isStatus } from "../../cluster/index.ts";
import { dataOf, SECRETS } from "../../home/index.ts";
import { isObject, setting, TercetError, timestamp, tryParseJson } from "../../model/index.ts";
import type { Directory } from "./directory.ts";
import type { Data } from "./sign-on/config.ts";

export interface IssuedToken {
  readonly id: string;
  readonly iat: number;
  readonly exp?: number;
}

export interface Account {
  readonly name: string;
  readonly enabled: boolean;
  readonly capabilities: readonly string[];
  readonly passwordHash: string | undefined;
  /** Seconds since 1970. Older tokens are void. */
  readonly passwordChangedAt: number;
  readonly tokens: readonly IssuedToken[];
}

const ADMIN = "admin";
const INITIAL_SECRET = "argocd-initial-admin-secret";
const COST = 10;

const prefixOf = (name: string): string => (name === ADMIN ? ADMIN : `accounts.${name}`);
/** The first is where Argo CD keeps them. The admin's may also lie where other accounts' do. */
const tokenKeys = (name: string): string[] => [...new Set([`${prefixOf(name)}.tokens`, `accounts.${name}.tokens`])];

/** A list of tokens as argocd-secret stores it. One that cannot be read holds none. */
export function tokensIn(text: string | undefined): IssuedToken[] {
  const tokens = tryParseJson(text);
  return Array.isArray(tokens) ? (tokens.filter(isObject) as unknown as IssuedToken[]) : [];
}

const tokensOf = (secret: Data, name: string): IssuedToken[] => tokenKeys(name).flatMap((key) => tokensIn(secret[key]));

export const changeTokens = (
  directory: Directory,
  name: string,
  change: (tokens: IssuedToken[]) => IssuedToken[],
): Promise<void> =>
  directory.changeSecret((secret) => {
    const [first = "", ...others] = tokenKeys(name);
    const emptied = others.filter((key) => secret[key]).map((key) => [key, "[]"] as const);
    return { ...Object.fromEntries(emptied), [first]: JSON.stringify(change(tokensOf(secret, name))) };
  });

export const accountNames = (settings: Data): string[] =>
  [...new Set([ADMIN, ...Object.keys(settings).flatMap((key) => /^accounts\.([^.]+)$/.exec(key)?.[1] ?? [])])].sort();

export function accountOf(
  { settings, secret }: Pick<Directory, "settings" | "secret">,
  name: string,
): Account | undefined {
  if (!accountNames(settings).includes(name)) return undefined;
  const listed = setting(settings, "accounts.*", name);
  return {
    name,
    enabled: (name !== ADMIN || setting(settings, "admin.enabled")) && setting(settings, "accounts.*.enabled", name),
    capabilities: name === ADMIN ? [...new Set(["login", ...listed])] : listed,
    passwordHash: secret[`${prefixOf(name)}.password`] || undefined,
    passwordChangedAt: (Date.parse(secret[`${prefixOf(name)}.passwordMtime`] ?? "") || 0) / 1000,
    tokens: tokensOf(secret, name),
  };
}

export const mayLogIn = (account: Account | undefined): account is Account =>
  Boolean(account?.enabled && account.capabilities.includes("login"));

/** Has the right shape and cost, so that an unknown name takes as long as a wrong password. */
const NOBODY = `$2a$${COST}$${"a".repeat(53)}`;

export async function passwordMatches(account: Account | undefined, password: string): Promise<boolean> {
  return (await compare(password, account?.passwordHash ?? NOBODY)) && account?.passwordHash !== undefined;
}

export const passwordKeys = async (name: string, password: string): Promise<Record<string, string>> => ({
  [`${prefixOf(name)}.password`]: await hash(password, COST),
  [`${prefixOf(name)}.passwordMtime`]: timestamp(Date.now()),
});

/** The readable copy is stored before its hash, so that no crash can leave a password which nobody knows. */
async function initialPassword({ cluster, namespace }: Directory): Promise<string> {
  const stringData = { password: randomBytes(12).toString("base64url").replace(/^-/, "x") };
  const secret = await cluster
    .create(SECRETS, namespace, { apiVersion: "v1", kind: "Secret", metadata: { name: INITIAL_SECRET }, stringData })
    .catch((error: unknown) =>
      isStatus(error, 409) ? cluster.get({ type: SECRETS, namespace, name: INITIAL_SECRET }) : Promise.reject(error),
    );
  return dataOf(secret).password || stringData.password;
}

/** Makes the signing key and the admin's first password, where argocd-secret has none. */
export async function ensureFirstLogin(directory: Directory): Promise<void> {
  const needsPassword = (secret: Data): boolean =>
    !secret["admin.password"] && setting(directory.settings, "admin.enabled");
  if (directory.signingKey && !needsPassword(directory.secret)) return;
  if (directory.cluster.readOnly)
    throw new TercetError("A read-only server makes neither. Argo CD's server does when it first starts.");
  await directory.changeSecret(async (secret) => ({
    ...(!secret["server.secretkey"] && { "server.secretkey": randomBytes(32).toString("base64") }),
    ...(needsPassword(secret) && (await passwordKeys(ADMIN, await initialPassword(directory)))),
  }));
}

/** The password that the admin was given when the server first started. */
export async function firstPassword(cluster: Cluster, namespace: string): Promise<string> {
  return dataOf(await cluster.get({ type: SECRETS, namespace, name: INITIAL_SECRET })).password ?? "";
}
