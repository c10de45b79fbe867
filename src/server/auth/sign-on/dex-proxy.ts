import { type Context, Hono } from "hono";
import { messageOf } from "../../../model/index.ts";
import type { Log } from "../../../platform/index.ts";
import { withoutSession } from "../../http/cookies.ts";
import type { Authenticator } from "../authenticator.ts";
import { dexIssuer } from "./config.ts";

const PREFIX = "/api/dex/";
const TIMEOUT_MS = 60_000;
/** These describe one connection or one encoding, and so stop here. */
const OF_ONE_HOP =
  /^(?:connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|host|proxy-.*|forwarded|x-forwarded-.*|(?:accept|content)-encoding|content-length|:.*)$/;

const passedOn = (headers: Headers): [string, string][] => [...headers].filter(([name]) => !OF_ONE_HOP.test(name));

/** Dex's pages have scripts and styles of their own, and their forms lead to other sites. */
const GUARDS: [string, string][] = [
  ["content-security-policy", "frame-ancestors 'none'"],
  ["x-content-type-options", "nosniff"],
];

/** Passes /api/dex on to Argo CD's Dex. It comes before the check of a write's origin, as SAML providers post here. */
export function dexRoutes(authenticator: Authenticator, log: Log): Hono {
  async function pass(context: Context): Promise<Response> {
    const issuer = dexIssuer(authenticator.directory.settings);
    const { pathname, search } = new URL(context.req.url);
    if (!issuer || !pathname.includes(PREFIX))
      return context.text("Not Found. Dex needs url and dex.config in argocd-cm.\n", 404);
    const { method, headers, body } = context.req.raw;
    const sent = passedOn(headers).map(([name, value]) => [name, name === "cookie" ? withoutSession(value) : value]);
    const send = await authenticator.dex();
    // Dex serves under its issuer's path, whatever a proxy in front has taken off.
    const reply = await send(`${issuer}/${pathname.slice(pathname.indexOf(PREFIX) + PREFIX.length)}${search}`, {
      method,
      headers: sent,
      body,
      duplex: "half",
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    } as RequestInit);
    // Such a page may quote what a connector said, which is not for strangers.
    if (reply.status === 500) {
      await reply.body?.cancel();
      throw new Error("Dex answered 500. Its own log has the cause.");
    }
    return new Response(reply.body, { status: reply.status, headers: [...passedOn(reply.headers), ...GUARDS] });
  }

  return new Hono().all("/*", pass).onError((error, context) => {
    log.warn({}, `Single sign-on failed: ${messageOf(error)}`);
    return context.text("Dex did not answer as it should. The server's log has the cause.\n", 502);
  });
}
