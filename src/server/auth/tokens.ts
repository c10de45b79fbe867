import { randomUUID } from "node:crypto";
import { type JWTPayload, jwtVerify, SignJWT } from "jose";
import type { Identity } from "../../access/index.ts";
import { RequestRefused } from "../../api/index.ts";
import { type Json, setting, stringAt, valueAt } from "../../model/index.ts";
import { accountOf, type IssuedToken, tokensIn } from "./accounts.ts";
import type { Directory } from "./directory.ts";
import type { Data } from "./sign-on/config.ts";

/** Argo CD's own, so that its tokens and ours are valid under both. */
export const LOCAL_ISSUER = "argocd";
/** For the session of someone who came through single sign-on. */
export const SSO_ISSUER = "tercet-sso";

const REVOKED_KEY = "tercet.revokedTokens";
/** Sessions that began at or before this time have all ended. */
const REVOKED_UNTIL_KEY = "tercet.revokedUntil";
const MOST_REVOKED = 5000;
const DAY_SECONDS = 86_400;

export const nowSeconds = (): number => Math.floor(Date.now() / 1000);

export const sessionSeconds = ({ settings }: Directory): number =>
  setting(settings, "users.session.duration") || DAY_SECONDS;

function keyOf({ signingKey, lockout = "" }: Directory): Uint8Array {
  if (!signingKey) throw new RequestRefused("unavailable", lockout);
  return signingKey;
}

export const newToken = (lifeSeconds: number, id: string = randomUUID()): IssuedToken => ({
  id,
  iat: nowSeconds(),
  exp: lifeSeconds > 0 ? nowSeconds() + lifeSeconds : undefined,
});

export const sign = (directory: Directory, claims: JWTPayload, { id, iat, exp }: IssuedToken): Promise<string> =>
  new SignJWT({ iss: LOCAL_ISSUER, ...claims, jti: id, iat, nbf: iat, exp })
    .setProtectedHeader({ alg: "HS256", typ: "JWT" })
    .sign(keyOf(directory));

/** The claims of a token that this server signed. */
export async function verify(
  directory: Directory,
  token: string,
  issuer: string,
  { evenExpired = false } = {},
): Promise<JWTPayload> {
  const clockTolerance = evenExpired ? Number.MAX_SAFE_INTEGER : 5;
  const expected = { algorithms: ["HS256"], issuer, requiredClaims: ["sub", "iat"], clockTolerance };
  return (await jwtVerify(token, keyOf(directory), expected)).payload;
}

export function localIdentity({ sub = "", iat = 0, exp, jti }: JWTPayload): Identity {
  const common = { issuer: LOCAL_ISSUER, groups: [], issuedAt: iat, expiresAt: exp, tokenId: jti };
  if (/^proj:[^:]+:[^:]+$/.test(sub)) return { ...common, kind: "project", subject: sub, name: sub };
  const [, name = sub, capability] = /^(.*):(login|apiKey)$/.exec(sub) ?? [];
  return { ...common, kind: "account", subject: name, name, capability: capability === "login" ? "login" : "apiKey" };
}

/** A new token may take a deleted one's id, which must not bring that one back. */
const isListedAs = ({ tokenId, issuedAt }: Identity, { id, iat }: { id?: string; iat: number }): boolean =>
  id && tokenId ? id === tokenId && issuedAt >= iat : iat === issuedAt;

function projectTokenFault(directory: Directory, identity: Identity): string | undefined {
  const [, name = "", roleName = ""] = identity.subject.split(":");
  const project = directory.project(name);
  const role = project?.spec.roles?.find((each) => each.name === roleName);
  const listed = [...(project?.status?.jwtTokensByRole?.[roleName]?.items ?? []), ...(role?.jwtTokens ?? [])];
  return role && listed.some((token) => isListedAs(identity, token))
    ? undefined
    : "the project's role no longer has this token";
}

/** API tokens are no sessions: they are deleted instead. */
const isSession = ({ kind, capability }: Identity): boolean => kind === "sso" || capability === "login";

export const isRevoked = (secret: Data, { tokenId, issuedAt }: Pick<Identity, "tokenId" | "issuedAt">): boolean =>
  issuedAt <= Number(secret[REVOKED_UNTIL_KEY]) ||
  Boolean(tokenId && secret[REVOKED_KEY]?.includes(`"id":${JSON.stringify(tokenId)}`));

/** A read-only server keeps a list of its own, which must not hide what another server has added to the stored one. */
const hasEnded = ({ secret, storedSecret }: Directory, session: Identity): boolean =>
  isRevoked(secret, session) || isRevoked(storedSecret, session);

/** Why a well-signed token does not count now. It is asked again while a stream is open. */
export function tokenFault(directory: Directory, identity: Identity): string | undefined {
  const { kind, subject, capability = "apiKey", issuedAt, expiresAt } = identity;
  if (directory.lockout) return directory.lockout;
  if (expiresAt !== undefined && expiresAt <= nowSeconds()) return "the token has expired";
  if (isSession(identity) && hasEnded(directory, identity)) return "the session has ended";
  if (kind === "project") return projectTokenFault(directory, identity);
  if (kind === "sso")
    return identity.signOn && identity.signOn === directory.signOn
      ? undefined
      : "single sign-on has been changed or removed since";
  const account = accountOf(directory, subject);
  if (!account?.enabled || !account.capabilities.includes(capability))
    return `the account is disabled, or lacks the capability ${capability}`;
  if (issuedAt < account.passwordChangedAt) return "the account's password has changed since";
  return capability === "login" || account.tokens.some((token) => isListedAs(identity, token))
    ? undefined
    : "the token has been deleted";
}

/** The keys of argocd-secret that end a session. A full list ends all of the oldest sessions, and so forgets none. */
export function revocationOf(secret: Data, token: IssuedToken, most = MOST_REVOKED): Record<string, string> {
  const current = tokensIn(secret[REVOKED_KEY]).filter(({ exp = Infinity }) => exp > nowSeconds());
  const all = [...current, token].sort((a, b) => a.iat - b.iat);
  const dropped = all.at(-most - 1);
  const until = dropped && Math.max(dropped.iat, Number(secret[REVOKED_UNTIL_KEY]) || 0);
  return { [REVOKED_KEY]: JSON.stringify(all.slice(-most)), ...(until && { [REVOKED_UNTIL_KEY]: String(until) }) };
}

/** Ends a session on every replica. */
export async function revoke(directory: Directory, identity: Identity): Promise<void> {
  const { tokenId: id, issuedAt: iat, expiresAt, endsAt: exp = expiresAt } = identity;
  // To list one token again and again would push the others out.
  if (!id || !isSession(identity) || hasEnded(directory, identity) || (exp ?? Infinity) <= nowSeconds()) return;
  await directory.changeSecret((secret) => revocationOf(secret, { id, iat, exp }));
}

/** The token that a request's `{expiresIn, id}` asks for. */
export function requestedToken(body: Json | undefined): IssuedToken {
  const life = Number(valueAt(body, "expiresIn") ?? 0);
  if (!Number.isSafeInteger(life) || life < 0)
    throw new RequestRefused("invalid", "expiresIn is a number of seconds, or 0 for never.");
  return newToken(life, stringAt(body, "id") || undefined);
}

/** Adds a token to a list. Only a write that is tried again may find that very token there. `owner` is for the error. */
export function adding<T extends Partial<IssuedToken>>(token: T, owner: string): (tokens: readonly T[]) => T[] {
  let tried = false;
  return (tokens) => {
    if (tokens.some(({ id, iat }) => id === token.id && !(tried && iat === token.iat)))
      throw new RequestRefused("invalid", `The ${owner} already has a token "${token.id}".`);
    tried = true;
    return [...tokens.filter(({ id }) => id !== token.id), token];
  };
}
