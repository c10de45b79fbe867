import { decodeJwt } from "jose";
import { allows, type Caller, type Identity } from "../../access/index.ts";
import { RequestRefused } from "../../api/index.ts";
import { setting } from "../../model/index.ts";
import type { Directory } from "./directory.ts";
import type { Provider } from "./provider.ts";
import { LOCAL_ISSUER, localIdentity, SSO_ISSUER, tokenFault, verify } from "./tokens.ts";

/** A provider that could not be reached is not asked again for every request. */
const PROVIDER_KEPT_MS = { found: 3_600_000, failed: 5000 };

/** Turns tokens into callers. */
export class Authenticator {
  readonly directory: Directory;
  #provider:
    | { readonly settings: unknown; readonly secret: unknown; readonly found: Promise<Provider>; until: number }
    | undefined;

  constructor(directory: Directory) {
    this.directory = directory;
  }

  get anonymous(): boolean {
    return setting(this.directory.settings, "users.anonymous.enabled");
  }

  /** Loaded on first use: most installations have none. */
  provider(): Promise<Provider> {
    const { settings, secret } = this.directory;
    const known = this.#provider;
    if (known?.settings === settings && known.secret === secret && Date.now() < known.until) return known.found;
    const found = import("./provider.ts").then(({ discoverProvider }) => discoverProvider(this.directory));
    const entry = { settings, secret, found, until: Date.now() + PROVIDER_KEPT_MS.found };
    found.catch(() => {
      entry.until = Date.now() + PROVIDER_KEPT_MS.failed;
    });
    this.#provider = entry;
    return found;
  }

  /** It throws for any token that is not valid: the claims of a bad one never count. */
  async identify(token: string): Promise<Identity> {
    const { lockout } = this.directory;
    if (lockout) throw new RequestRefused("unauthenticated", `invalid session: ${lockout}`);
    const identity = await this.#verified(token).catch((error: unknown) => {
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
    if (!directory.settings["oidc.config"]) throw new Error("The token is of an unknown issuer.");
    const { ssoIdentity } = await import("./provider.ts");
    if (iss !== SSO_ISSUER) {
      const provider = await this.provider();
      return { ...ssoIdentity(await provider.verify(token), directory.policy.scopes), signOn: provider.signOn };
    }
    const session = await verify(directory, token, SSO_ISSUER);
    return {
      ...ssoIdentity({ ...session, iss: String(session.provider) }, ["groups"]),
      signOn: String(session.signOn),
    };
  }
}
