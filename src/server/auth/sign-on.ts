import { type Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Identity } from "../../access/index.ts";
import { messageOf, withoutFinalSlashes } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import { cookieOptions, setSession, tokenOf } from "../http/cookies.ts";
import { baseOf } from "../http/root-path.ts";
import type { Authenticator } from "./authenticator.ts";
import type { Directory } from "./directory.ts";
import { newToken, nowSeconds, revoke, SSO_ISSUER, sessionSeconds, sign, verify } from "./tokens.ts";

const FLOW_COOKIE = "tercet.sign-on";
const FLOW_ISSUER = "tercet-sign-on";
const FLOW_SECONDS = 600;
/** A browser keeps a cookie of at most 4,096 bytes. */
const GROUPS_BYTES = 2000;

const originOf = ({ settings }: Directory, context: Context): string =>
  withoutFinalSlashes(settings.url?.trim() ?? "") || new URL(context.req.url).origin + baseOf(context);

const homeOf = (context: Context): string => `${baseOf(context)}/`;

/** Only a path of this server: anything else would make the login an open redirect. */
export function localPath(wanted: string | undefined): string {
  const base = "http://local.invalid";
  const url = URL.canParse(wanted ?? "/", base) ? new URL(wanted ?? "/", base) : undefined;
  return url?.origin === base && /^\/(?!\/)/.test(url.pathname) ? url.pathname + url.search : "/";
}

/** With too many groups for a cookie, the session keeps those that the policy or a project mentions. */
function groupsToKeep(directory: Directory, { groups }: Identity): readonly string[] {
  if (JSON.stringify(groups).length <= GROUPS_BYTES) return groups;
  const inProjects = directory.projects().flatMap(({ spec }) => spec.roles?.flatMap((role) => role.groups ?? []) ?? []);
  return groups.filter((group) => directory.policy.rules.roles.has(group) || inProjects.includes(group));
}

/** The browser's side of single sign-on and of signing out, to be mounted at /auth. */
export function signOnRoutes(authenticator: Authenticator, log: Log): Hono {
  const { directory } = authenticator;

  async function begin(context: Context): Promise<Response> {
    const [oidc, { client, parameters }] = await Promise.all([import("openid-client"), authenticator.provider()]);
    const flow = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
      path: localPath(context.req.query("return_url") || homeOf(context)),
    };
    const token = await sign(directory, { iss: FLOW_ISSUER, sub: "flow", ...flow }, newToken(FLOW_SECONDS));
    setCookie(context, FLOW_COOKIE, token, { ...cookieOptions(context), maxAge: FLOW_SECONDS });
    const url = oidc.buildAuthorizationUrl(client, {
      redirect_uri: `${originOf(directory, context)}/auth/callback`,
      ...parameters,
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: "S256",
    });
    return context.redirect(url.href, 303);
  }

  async function complete(context: Context): Promise<Response> {
    const [oidc, { ssoIdentity }, { client, signOn }] = await Promise.all([
      import("openid-client"),
      import("./provider.ts"),
      authenticator.provider(),
    ]);
    const flow = await verify(directory, getCookie(context, FLOW_COOKIE) ?? "", FLOW_ISSUER);
    deleteCookie(context, FLOW_COOKIE, cookieOptions(context));
    const url = new URL(`${originOf(directory, context)}/auth/callback${new URL(context.req.url).search}`);
    const checks = {
      expectedState: String(flow.state),
      expectedNonce: String(flow.nonce),
      pkceCodeVerifier: String(flow.verifier),
    };
    const identity = ssoIdentity(
      { ...(await oidc.authorizationCodeGrant(client, url, checks)).claims() },
      directory.policy.scopes,
    );
    const claims = {
      iss: SSO_ISSUER,
      sub: identity.subject,
      provider: identity.issuer,
      signOn,
      preferred_username: identity.name,
      groups: groupsToKeep(directory, identity),
    };
    const life = Math.min(sessionSeconds(directory), (identity.expiresAt ?? 0) - nowSeconds());
    setSession(context, await sign(directory, claims, newToken(Math.max(1, life))));
    log.info({ user: identity.name }, "Signed in through single sign-on");
    return context.redirect(localPath(String(flow.path)), 303);
  }

  async function signOut(context: Context): Promise<Response> {
    // A link on another site must not sign anyone out.
    if (context.req.header("sec-fetch-site") === "cross-site") return context.redirect(homeOf(context), 303);
    const identity = await authenticator.identify(tokenOf(context) ?? "").catch(() => undefined);
    if (identity) await revoke(directory, identity);
    setSession(context, undefined);
    return context.redirect(homeOf(context), 303);
  }

  return new Hono()
    .get("/login", begin)
    .get("/callback", complete)
    .get("/logout", signOut)
    .onError((error, context) => {
      log.warn({}, `Single sign-on failed: ${messageOf(error)}`);
      return context.text(
        "Signing in failed. Start again from the sign-in page; the server's log has the cause.\n",
        401,
      );
    });
}
