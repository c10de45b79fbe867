import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type Context, Hono } from "hono";
import { builtPath } from "../platform/index.ts";
import { baseOf } from "./http/root-path.ts";

const TYPES: Readonly<Record<string, string>> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

const PAGE = "index.html";
/** An asset's name holds the hash of its content. */
const FOR_EVER = "public, max-age=31536000, immutable";

interface UiFile {
  readonly type: string;
  readonly plain: Uint8Array<ArrayBuffer>;
  readonly gzipped: Uint8Array<ArrayBuffer>;
}

/** The UI is small, so it is held in memory, and no request's path ever reaches the file system. */
async function load(folder: string): Promise<Map<string, UiFile>> {
  const assets = (await readdir(join(folder, "assets"))).map((name) => `assets/${name}`);
  const files = [PAGE, ...assets].map(async (name) => {
    const plain = await readFile(join(folder, name));
    const type = TYPES[extname(name)] ?? "application/octet-stream";
    return [name, { type, plain, gzipped: await promisify(gzip)(plain) }] as const;
  });
  return new Map(await Promise.all(files));
}

/** The page is served at any depth, so it must name its assets from the top. They find each other by themselves. */
const pageUnder = (base: string, { plain }: UiFile): string =>
  Buffer.from(plain).toString().replaceAll('"./assets/', `"${base}/assets/`);

/** Serves the web UI. Any path that is no asset gets its one page, which finds the view by the address. */
export function uiRoutes(folder = builtPath("ui")): Hono {
  let loading: Promise<Map<string, UiFile>> | undefined;

  async function reply(context: Context, name: string): Promise<Response> {
    const files = await (loading ??= load(folder)).catch(() => (loading = undefined));
    if (!files) return context.text('The web UI has not been built. Run "npm run build".\n', 503);
    const file = files.get(name);
    if (!file) return context.text("Not Found\n", 404);
    if (name === PAGE) return context.body(pageUnder(baseOf(context), file), 200, { "content-type": file.type });
    const zips = /\bgzip\b(?!;\s*q=0(?![.\d]*[1-9]))/.test(context.req.header("accept-encoding") ?? "");
    return context.body(zips ? file.gzipped : file.plain, 200, {
      "content-type": file.type,
      vary: "accept-encoding",
      ...(zips && { "content-encoding": "gzip" }),
      "cache-control": FOR_EVER,
    });
  }

  return new Hono()
    .get("/assets/*", (context) => reply(context, context.req.path.slice(1)))
    .get("*", (context) => reply(context, PAGE));
}
