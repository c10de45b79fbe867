import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { CookieOptions } from "hono/utils/cookie";
import { baseOf } from "./root-path.ts";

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

export const tokenOf = (context: Context): string | undefined =>
  /^Bearer +(\S+)/i.exec(context.req.header("authorization") ?? "")?.[1] ??
  (getCookie(context, SESSION_COOKIE) || undefined);
