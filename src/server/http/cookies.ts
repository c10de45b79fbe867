import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { baseOf } from "./root-path.ts";

declare module "hono" {
  interface ContextVariableMap {
    /** The token that has taken the place of the one in the request's cookie. */
    renewed: string | undefined;
  }
}

const SESSION_COOKIE = "argocd.token";

export const cookieOptions = (context: Context): CookieOptions => ({
  path: baseOf(context) || "/",
  httpOnly: true,
  sameSite: "Lax",
  secure: context.req.url.startsWith("https:") || context.req.header("x-forwarded-proto") === "https",
});

export function setSession(context: Context, token: string | undefined): void {
  if (token) setCookie(context, SESSION_COOKIE, token, cookieOptions(context));
  else deleteCookie(context, SESSION_COOKIE, cookieOptions(context));
}

/** A `Cookie` header without the session. */
export const withoutSession = (header: string): string =>
  header
    .split(/; */)
    .filter((pair) => !pair.startsWith(SESSION_COOKIE))
    .join("; ");

export const sessionOf = (context: Context): string | undefined =>
  context.get("renewed") ?? (getCookie(context, SESSION_COOKIE) || undefined);

export const hasSetSession = (context: Context): boolean =>
  context.res.headers.getSetCookie().some((line) => line.startsWith(`${SESSION_COOKIE}=`));

export const tokenOf = (context: Context): string | undefined =>
  /^Bearer +(\S+)/i.exec(context.req.header("authorization") ?? "")?.[1] ?? sessionOf(context);
