import { type Context, Hono, type MiddlewareHandler } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { decodeJwt } from "jose";
import { attempt, messageOf } from "../../../model/index.ts";
import type { Log } from "../../../platform/index.ts";
import { cookieOptions, hasSetSession, sessionOf, setSession, tokenOf } from "../../http/cookies.ts";
import { baseOf } from "../../http/root-path.ts";
import type { Authenticator } from "../authenticator.ts";
import type { Directory } from "../directory.ts";
import { newToken, nowSeconds, sign, verify } from "../tokens.ts";
import { outsideUrl } from "./config.ts";

const FLOW_COOKIE = "tercet.sign-on";
const FLOW_ISSUER = "tercet-sign-on";
const FLOW_SECONDS = 600;

function originOf({ settings }: Directory, context: Context): string {
  const { host, origin } = new URL(context.req.url);
  return outsideUrl(settings, host) || origin + baseOf(context);
}

const homeOf = (context: Context): string => `${baseOf(context)}/`;

/** Only a path of this server: anything else would make the login an open redirect. */
export function localPath(wanted: string | undefined): string {
  const base = "http://local.invalid";
  const url = URL.canParse(wanted ?? "/", base) ? new URL(wanted ?? "/", base) : undefined;
  return url?.origin === base && /^\/(?!\/)/.test(url.pathname) ? url.pathname + url.search : "/";
}

/** Renews a browser's session with its refresh token, once the time in its cookie has come. */
export function sessionRenewal(authenticator: Authenticator): MiddlewareHandler {
  return async (context, next) => {
    const token = sessionOf(context);
    const isDue = token && Number(attempt(() => decodeJwt(token).renewAt)) <= nowSeconds();
    const renewed = isDue ? await (await authenticator.sessions()).renew(token) : undefined;
    context.set("renewed", renewed);
    await next();
    if (!renewed || hasSetSession(context)) return;
    setSession(context, renewed);
    // Any reply may carry it, and a shared cache must not hand it on.
    context.header("cache-control", "no-store");
  };
}

/** A provider's refusal has its cause in a field, and a failed request in the error before it. */
function causeOf(error: Error): string {
  const cause =
    (error as { error?: string }).error ?? (error.cause instanceof Error ? messageOf(error.cause) : undefined);
  return cause ? `${messageOf(error)} (${cause})` : messageOf(error);
}

/** The browser's side of single sign-on and of signing out, to be mounted at /auth. */
export function signOnRoutes(authenticator: Authenticator, log: Log): Hono {
  const { directory } = authenticator;

  async function begin(context: Context): Promise<Response> {
    const [oidc, provider] = await Promise.all([import("openid-client"), authenticator.provider()]);
    const flow = {
      state: oidc.randomState(),
      nonce: oidc.randomNonce(),
      verifier: oidc.randomPKCECodeVerifier(),
      path: localPath(context.req.query("return_url") || homeOf(context)),
    };
    const token = await sign(directory, { iss: FLOW_ISSUER, sub: "flow", ...flow }, newToken(FLOW_SECONDS));
    setCookie(context, FLOW_COOKIE, token, { ...cookieOptions(context), maxAge: FLOW_SECONDS });
    const url = provider.authorizationUrl({
      redirect_uri: `${originOf(directory, context)}/auth/callback`,
      state: flow.state,
      nonce: flow.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(flow.verifier),
      code_challenge_method: "S256",
    });
    return context.redirect(url.href, 303);
  }

  async function complete(context: Context): Promise<Response> {
    const [provider, sessions] = await Promise.all([authenticator.provider(), authenticator.sessions()]);
    const flow = await verify(directory, getCookie(context, FLOW_COOKIE) ?? "", FLOW_ISSUER);
    deleteCookie(context, FLOW_COOKIE, cookieOptions(context));
    const url = new URL(`${originOf(directory, context)}/auth/callback${new URL(context.req.url).search}`);
    const checks = {
      expectedState: String(flow.state),
      expectedNonce: String(flow.nonce),
      pkceCodeVerifier: String(flow.verifier),
    };
    const token = await sessions.begin(provider, await provider.redeem(url, checks));
    // Whoever would be refused at their first request is told here, where the sign-in page cannot loop.
    const identity = await authenticator.identify(token);
    setSession(context, token);
    log.info({ user: identity.name }, "Signed in through single sign-on");
    return context.redirect(localPath(String(flow.path)), 303);
  }

  async function signOut(context: Context): Promise<Response> {
    // A link on another site must not sign anyone out.
    if (context.req.header("sec-fetch-site") === "cross-site") return context.redirect(homeOf(context), 303);
    const token = tokenOf(context) ?? "";
    const identity = await authenticator
      .identify(token)
      .catch(async () => (directory.signOn ? (await authenticator.sessions()).holderOf(token) : undefined))
      .catch(() => undefined);
    const kept = identity && (await authenticator.logOut(identity));
    const idToken = identity && decodeJwt(token).iss === identity.issuer ? token : kept;
    setSession(context, undefined);
    const provider = identity?.kind === "sso" ? await authenticator.provider().catch(() => undefined) : undefined;
    const onward = provider?.client.logoutUrl
      ?.replaceAll("{{token}}", idToken ?? "")
      .replaceAll("{{logoutRedirectURL}}", () => originOf(directory, context));
    return context.redirect(onward || homeOf(context), 303);
  }

  return new Hono()
    .get("/login", begin)
    .get("/callback", complete)
    .on(["GET", "POST"], "/logout", signOut)
    .onError((error, context) => {
      log.warn({}, `Single sign-on failed: ${causeOf(error)}`);
      return context.text(
        "Signing in failed. Start again from the sign-in page; the server's log has the cause.\n",
        401,
      );
    });
}
