import { randomUUID } from "node:crypto";
import { decodeJwt, type JWTPayload } from "jose";
import { LRUCache } from "lru-cache";
import type { Identity } from "../../../access/index.ts";
import { RequestRefused } from "../../../api/index.ts";
import { messageOf, TercetError } from "../../../model/index.ts";
import { type Log, remembered } from "../../../platform/index.ts";
import type { Directory } from "../directory.ts";
import { nowSeconds, SSO_ISSUER, sessionSeconds, sign, tokenFault, verify } from "../tokens.ts";
import { type GrantChange, Grants } from "./grants.ts";
import { fetchGroups, needsGroups } from "./groups.ts";
import { ssoIdentity } from "./identity.ts";
import type { Provider, Tokens } from "./provider.ts";

/** A browser keeps a cookie of at most 4,096 bytes. */
const GROUPS_BYTES = 2000;
/** Requests that left the browser with the old cookie get the same new one: a refresh token may work only once. */
const RENEWAL_KEPT_MS = 30_000;
const REMEMBERED = 5000;

/** What stays the same while a session is renewed. */
interface Session {
  readonly id: string;
  readonly iat: number;
  readonly until: number;
}

interface AskedGroups {
  readonly groups: readonly string[];
  readonly until: number;
}

const refused = (why: string): RequestRefused => new RequestRefused("unauthenticated", `invalid session: ${why}`);

/** With too many groups for a cookie, the session keeps those that the policy or a project mentions. */
function groupsToKeep(directory: Directory, { groups }: Identity): readonly string[] {
  if (JSON.stringify(groups).length <= GROUPS_BYTES) return groups;
  const inProjects = directory.projects().flatMap(({ spec }) => spec.roles?.flatMap((role) => role.groups ?? []) ?? []);
  return groups.filter((group) => directory.policy.rules.roles.has(group) || inProjects.includes(group));
}

const identityIn = (session: JWTPayload): Identity => ({
  ...ssoIdentity({ ...session, iss: String(session.provider) }, ["groups"]),
  signOn: String(session.signOn),
  endsAt: Number(session.until ?? session.exp),
});

/** The users of the provider: their browsers' sessions, and the ID tokens that their CLIs bring. */
export class SignOnSessions {
  readonly #directory: Directory;
  readonly #provider: () => Promise<Provider>;
  readonly #log: Log;
  readonly #grants: Grants;
  readonly #groups = new LRUCache<string, Promise<AskedGroups>>({ max: REMEMBERED });
  readonly #renewals = new LRUCache<string, Promise<string | undefined>>({ max: REMEMBERED, ttl: RENEWAL_KEPT_MS });

  constructor(directory: Directory, provider: () => Promise<Provider>, log: Log) {
    this.#directory = directory;
    this.#provider = provider;
    this.#log = log;
    this.#grants = new Grants(directory);
  }

  /** The token of a new session. */
  begin(provider: Provider, tokens: Tokens): Promise<string> {
    const iat = nowSeconds();
    return this.#issue(provider, tokens, { id: randomUUID(), iat, until: iat + sessionSeconds(this.#directory) });
  }

  async identify(token: string): Promise<Identity> {
    if (decodeJwt(token).iss === SSO_ISSUER) {
      const session = await verify(this.#directory, token, SSO_ISSUER);
      return session.asksGroups ? this.#withGroups(identityIn(session), String(session.user)) : identityIn(session);
    }
    const provider = await this.#provider();
    const claims = await provider.verify(token);
    const identity = { ...this.#identityOf(provider, claims), signOn: provider.signOn };
    return needsGroups(provider.client, claims) ? this.#withGroups(identity, claims.sub ?? "") : identity;
  }

  /** Whose token this is, without asking for groups or a renewal: signing out must work while the provider does not. */
  async holderOf(token: string): Promise<Identity> {
    if (decodeJwt(token).iss === SSO_ISSUER)
      return identityIn(await verify(this.#directory, token, SSO_ISSUER, { evenExpired: true }));
    const provider = await this.#provider();
    return ssoIdentity(await provider.verify(token), []);
  }

  /** A session's next token, even after this one has expired. Nothing where the session cannot go on. */
  async renew(token: string): Promise<string | undefined> {
    const session = await verify(this.#directory, token, SSO_ISSUER, { evenExpired: true }).catch(() => {});
    if (!session) return undefined;
    const identity = identityIn(session);
    const until = Math.min(Number(session.until), identity.issuedAt + sessionSeconds(this.#directory));
    if (tokenFault(this.#directory, { ...identity, expiresAt: until })) return undefined;
    return remembered(this.#renewals, token, () =>
      this.#refresh({ id: String(session.jti), iat: identity.issuedAt, until }, session.user).catch((error: unknown) =>
        this.#warn(`The session of ${identity.name} could not be renewed`, error),
      ),
    );
  }

  /** Forgets a session's tokens. It gives the ID token, if `logoutURL` needs it. */
  async end({ tokenId = "" }: Identity): Promise<string | undefined> {
    try {
      const { idToken } = await this.#grants.get(["session", tokenId]);
      await this.#grants.change([[["session", tokenId]]]);
      return idToken;
    } catch (error) {
      return this.#warn("An ended session's tokens could not be removed", error);
    }
  }

  #warn(what: string, error: unknown): undefined {
    this.#log.warn({}, `${what}: ${messageOf(error)}`);
  }

  async #refresh(session: Session, user: unknown): Promise<string | undefined> {
    const [{ refreshToken }, provider] = await Promise.all([
      this.#grants.get(["session", session.id]),
      this.#provider(),
    ]);
    if (!refreshToken) return undefined;
    const tokens = await provider.refresh(refreshToken);
    if (!tokens) return undefined;
    if (tokens.claims.sub !== user) throw new TercetError("The provider's new ID token is for another user.");
    return this.#issue(provider, { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken }, session);
  }

  /** Groups that are to be asked for replace those of the token, so these never count. */
  #identityOf({ client }: Provider, claims: JWTPayload): Identity {
    return ssoIdentity(needsGroups(client, claims) ? { ...claims, groups: [] } : claims, this.#directory.policy.scopes);
  }

  async #issue(provider: Provider, tokens: Tokens, { id, iat, until }: Session): Promise<string> {
    const { client, signOn } = provider;
    if (signOn !== this.#directory.signOn) throw new TercetError("Single sign-on has been changed meanwhile.");
    const { claims, accessToken, refreshToken } = tokens;
    const [identity, asksGroups] = [this.#identityOf(provider, claims), needsGroups(client, claims)];
    const [user, expiresAt] = [claims.sub ?? "", Math.floor(claims.exp ?? 0)];
    const exp = Math.min(expiresAt, until);
    const idToken = client.logoutUrl?.includes("{{token}}") ? tokens.idToken : undefined;
    const changes: GrantChange[] = [];
    if (refreshToken || idToken)
      changes.push([["session", id], { refreshToken, idToken, exp: refreshToken ? until : exp }]);
    if (asksGroups) changes.push([["user", user], { accessToken, exp: expiresAt }]);
    // The session then cannot be renewed, and groups that must be asked for cannot be had.
    await this.#grants.change(changes).catch((error: unknown) => this.#warn("Tokens could not be stored", error));
    // A threshold longer than the token's life would have every request renew it.
    const early = Math.min(client.refreshSeconds ?? 0, (exp - nowSeconds()) / 2);
    const session = {
      iss: SSO_ISSUER,
      sub: identity.subject,
      user,
      provider: identity.issuer,
      signOn,
      preferred_username: identity.name,
      groups: groupsToKeep(this.#directory, identity),
      ...(asksGroups && { asksGroups }),
      ...(refreshToken && exp < until && { until, renewAt: Math.floor(exp - early) }),
    };
    return sign(this.#directory, session, { id, iat, exp });
  }

  /** It fails closed: whoever's groups cannot be had is not let in, as one of them may be denied something. */
  async #withGroups(identity: Identity, user: string): Promise<Identity> {
    // The caller refuses such a token, and the provider need not hear of it.
    if (tokenFault(this.#directory, identity)) return identity;
    const provider = await this.#provider();
    const source = provider.client.groups;
    if (!source) throw new TercetError("The provider is no longer asked for groups.");
    // A new token has another key, so signing in again brings new groups on every replica.
    const key = JSON.stringify([
      provider.signOn,
      source,
      user,
      identity.tokenId,
      identity.issuedAt,
      identity.expiresAt,
    ]);
    const ask = async (): Promise<AskedGroups> => {
      const { accessToken } = await this.#grants.get(["user", user]);
      if (!accessToken)
        throw refused("your groups are read with the token of a browser's session, so sign in to the web UI first");
      const groups = await fetchGroups(provider, source, user, accessToken).catch((error: unknown) => {
        this.#warn(`The groups of ${identity.name} could not be read`, error);
        throw refused("the provider did not tell your groups");
      });
      const until = Math.min(nowSeconds() + Math.ceil(source.keptSeconds), identity.expiresAt ?? 0);
      return { groups, until };
    };
    const known = remembered<AskedGroups>(this.#groups, key, ask);
    if ((await known).until <= nowSeconds() && this.#groups.get(key) === known) this.#groups.delete(key);
    const { groups } = await remembered<AskedGroups>(this.#groups, key, ask);
    const counted = this.#directory.policy.scopes.includes("groups") ? groups : [];
    return { ...identity, groups: [...counted, ...identity.groups], hasAskedGroups: true };
  }
}
