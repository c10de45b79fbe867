import type { Context, MiddlewareHandler } from "hono";
import { getPath } from "hono/utils/url";
import { setting } from "../../model/index.ts";

type Settings = Parameters<typeof setting>[0];

declare module "hono" {
  interface ContextVariableMap {
    base: string | undefined;
  }
}

/** Nothing, or `/a/b`, in a form that is safe in a page, a cookie and a redirect. */
export const pathFrom = (text: string): string =>
  text
    .trim()
    .split("/")
    .filter((part) => !/^\.{0,2}$/.test(part))
    .map((part) => `/${encodeURIComponent(part)}`)
    .join("");

/** The path under which requests arrive. */
const rootOf = (settings: Settings): string => pathFrom(setting(settings, "server.rootpath"));

/** The path under which a browser sees this server. It differs from the root where a proxy takes it off. */
export const baseOf = (context: Context): string => context.get("base") ?? "";

const isUnder = (root: string, request: Request): boolean => getPath(request).startsWith(`${decodeURI(root)}/`);

/** What the routes are matched against: the path below the root. */
export const routedPath = (settings: Settings, request: Request): string => {
  const root = rootOf(settings);
  return getPath(request).slice(isUnder(root, request) ? decodeURI(root).length : 0);
};

/** Refuses what lies outside the root, unless it is `exempt`. */
export function withinRoot(settings: () => Settings, exempt: (context: Context) => boolean): MiddlewareHandler {
  return async (context, next) => {
    const root = rootOf(settings());
    context.set("base", root || pathFrom(setting(settings(), "server.basehref")));
    if (isUnder(root, context.req.raw) || exempt(context)) return next();
    if (["/", decodeURI(root)].includes(context.req.path)) return context.redirect(`${root}/`, 307);
    return context.text(`Not Found. This server answers under ${root}/, as server.rootpath says.\n`, 404);
  };
}
