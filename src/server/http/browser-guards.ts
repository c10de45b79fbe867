import type { MiddlewareHandler } from "hono";
import { setting } from "../../model/index.ts";
import type { Authenticator } from "../auth/authenticator.ts";
import { isLoopback } from "./listener.ts";

const HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
  "x-frame-options": "DENY",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const hostOf = (url: string | undefined): string | undefined =>
  url && URL.canParse(url) ? new URL(url).host : undefined;

/** Keeps other sites from acting through a user's browser. A route may set a header of its own in place of these. */
export function browserGuards(authenticator: Authenticator, onLoopback: boolean): MiddlewareHandler {
  return async (context, next) => {
    const { host, hostname } = new URL(context.req.url);
    const external = hostOf(authenticator.directory.settings.url?.trim());
    // With no login in the way, a site could reach a loopback server by pointing its own name at it.
    if (onLoopback && authenticator.anonymous && !isLoopback(hostname) && host !== external) {
      return context.text("This server does not answer to that host name. Set url in argocd-cm to allow it.\n", 403);
    }
    const origin = context.req.header("origin");
    const ours = [host, external, context.req.header("x-forwarded-host")];
    if (origin !== undefined && !["GET", "HEAD"].includes(context.req.method) && !ours.includes(hostOf(origin) ?? "")) {
      return context.text("A write from another site is refused.\n", 403);
    }
    await next();
    for (const [name, value] of Object.entries(HEADERS))
      if (!context.res.headers.has(name)) context.res.headers.set(name, value);
    // A browser enforces every policy that it is sent.
    const policy = setting(authenticator.directory.settings, "server.content.security.policy")
      .replace(/\s+/g, " ")
      .trim();
    if (policy) context.res.headers.append("content-security-policy", policy);
    return context.res;
  };
}
