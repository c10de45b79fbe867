import { isDeepStrictEqual } from "node:util";
import { decodeJwt } from "jose";
import { allows, type Caller, type Identity } from "../../access/index.ts";
import { RequestRefused } from "../../api/index.ts";
import { setting } from "../../model/index.ts";
import { type Log, silentLog } from "../../platform/index.ts";
import type { Directory } from "./directory.ts";
import type { Provider } from "./sign-on/provider.ts";
import type { SignOnSessions } from "./sign-on/sessions.ts";
import { LOCAL_ISSUER, localIdentity, revoke, tokenFault, verify } from "./tokens.ts";

/** A provider that could not be reached is not asked again for every request. */
const FAILURE_KEPT_MS = 5000;
const PROVIDER_KEPT_MS = 3_600_000;
/** Dex's certificate may be replaced, and its Secret is not watched. */
const DEX_KEPT_MS = 60_000;

/** Finds something on first use, and again when the settings have changed or it is too old. */
function keeping<T>(directory: Directory, keptMs: () => number, find: () => Promise<T>): () => Promise<T> {
  let known: { settings: unknown; secret: unknown; found: Promise<T>; until: number } | undefined;
  return () => {
    const { settings, secret } = directory;
    if (known?.settings === settings && known.secret === secret && Date.now() < known.until) return known.found;
    const entry = { settings, secret, found: find(), until: Date.now() + keptMs() };
    entry.found.catch(() => {
      entry.until = Date.now() + FAILURE_KEPT_MS;
    });
    known = entry;
    return entry.found;
  };
}

/** Turns tokens into callers. What single sign-on needs is loaded on first use: most installations have none. */
export class Authenticator {
  readonly directory: Directory;
  readonly provider: () => Promise<Provider>;
  /** The way to Argo CD's Dex. */
  readonly dex: () => Promise<typeof fetch>;
  readonly #log: Log;
  #sessions: Promise<SignOnSessions> | undefined;

  constructor(directory: Directory, log: Log = silentLog) {
    this.directory = directory;
    this.#log = log;
    this.provider = keeping(
      directory,
      () => (setting(directory.settings, "server.dex.server.strict.tls") ? DEX_KEPT_MS : PROVIDER_KEPT_MS),
      async () => (await import("./sign-on/provider.ts")).discoverProvider(directory),
    );
    this.dex = keeping(
      directory,
      () => DEX_KEPT_MS,
      async () => (await import("./sign-on/dex.ts")).dexFetch(directory),
    );
  }

  get anonymous(): boolean {
    return setting(this.directory.settings, "users.anonymous.enabled");
  }

  sessions(): Promise<SignOnSessions> {
    this.#sessions ??= import("./sign-on/sessions.ts").then(
      ({ SignOnSessions }) => new SignOnSessions(this.directory, this.provider, this.#log),
    );
    return this.#sessions;
  }

  /** Ends a session on every replica. It gives the provider's ID token, if one was kept for `logoutURL`. */
  async logOut(identity: Identity): Promise<string | undefined> {
    await revoke(this.directory, identity);
    return identity.kind === "sso" ? (await this.sessions()).end(identity) : undefined;
  }

  /** It throws for any token that is not valid: the claims of a bad one never count. */
  async identify(token: string): Promise<Identity> {
    const { lockout } = this.directory;
    if (lockout) throw new RequestRefused("unauthenticated", `invalid session: ${lockout}`);
    const identity = await this.#verified(token).catch((error: unknown) => {
      if (error instanceof RequestRefused) throw error;
      const expired = (error as { code?: string }).code === "ERR_JWT_EXPIRED";
      throw new RequestRefused(
        "unauthenticated",
        `invalid session: ${expired ? "the token has expired" : "the token cannot be verified"}`,
      );
    });
    const fault = tokenFault(this.directory, identity);
    if (fault) throw new RequestRefused("unauthenticated", `invalid session: ${fault}`);
    return identity;
  }

  /** Whether a caller would still be let in. */
  admits(identity: Identity | undefined): boolean {
    return identity ? !tokenFault(this.directory, identity) : this.anonymous;
  }

  /** Whether an open stream's caller still has the groups that they had. It asks the provider only when that is due. */
  async keepsGroups(token: string | undefined, identity: Identity | undefined): Promise<boolean> {
    if (!token || !identity?.hasAskedGroups) return true;
    const current = await this.identify(token).catch(() => undefined);
    return isDeepStrictEqual(new Set(current?.groups), new Set(identity.groups)) && current !== undefined;
  }

  callerFor(identity: Identity | undefined): Caller {
    const { directory } = this;
    return {
      name: identity?.name ?? "",
      may: (resource, action, object) =>
        (identity !== undefined || this.anonymous) &&
        allows(directory.policy, identity, { resource, action, object }, (name) => directory.project(name)),
    };
  }

  async #verified(token: string): Promise<Identity> {
    const { directory } = this;
    const { iss } = decodeJwt(token);
    if (iss === LOCAL_ISSUER) return localIdentity(await verify(directory, token, LOCAL_ISSUER));
    if (!directory.signOn) throw new Error("The token is of an unknown issuer.");
    return (await this.sessions()).identify(token);
  }
}
