import { isAbsolute, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { displayUrl } from "../../model/index.ts";
import { runProgram } from "../../platform/index.ts";

/** The user's own clone, as seen from one of its folders. */
export interface Checkout {
  readonly root: string;
  /** The folder within the repository, or `.`. */
  readonly path: string;
  /** None on a detached HEAD. */
  readonly branch?: string;
  /** The URL of the branch's remote, else of `origin`, else of the first. It holds no credentials. */
  readonly remote?: string;
}

/** Nothing if git fails. It runs with the user's own configuration, which says whose clones are safe to read. */
async function ask(folder: string, ...args: string[]): Promise<string | undefined> {
  const result = await runProgram("git", ["-C", folder, ...args], { env: process.env, timeoutMs: 30_000 });
  return result.ended === "exit" && result.code === 0 ? result.stdout.toString().replace(/\n$/, "") : undefined;
}

/** A token may be the user, the password or a query parameter. */
function shareable(url: string, root: string): string {
  if (isAbsolute(url) || !/^[^/]+:/.test(url)) return pathToFileURL(resolve(root, url)).href;
  return /^https?:/i.test(url) ? displayUrl(url).replace(/[?#].*/s, "") : displayUrl(url);
}

/** Nothing outside a Git working tree. */
export async function readCheckout(folder: string): Promise<Checkout | undefined> {
  const [root, prefix, head, names] = await Promise.all([
    ask(folder, "rev-parse", "--show-toplevel"),
    ask(folder, "rev-parse", "--show-prefix"),
    ask(folder, "symbolic-ref", "--quiet", "HEAD"),
    ask(folder, "remote"),
  ]);
  if (!root) return undefined;
  const branch = head?.replace(/^refs\/heads\//, "");
  const remotes = names ? names.split("\n") : [];
  const upstream = branch && (await ask(folder, "config", `branch.${branch}.remote`));
  const name = [upstream, "origin", ...remotes].find((each) => each && remotes.includes(each));
  const url = name && (await ask(folder, "remote", "get-url", "--", name));
  return { root, path: prefix?.replace(/\/$/, "") || ".", branch, remote: url ? shareable(url, root) : undefined };
}

/** As they are written, credentials and all. The file is named, so that another user's clone can be read too. */
export async function remoteUrls(root: string): Promise<string[]> {
  const file = (await ask(root, "rev-parse", "--git-path", "config")) ?? ".git/config";
  const settings = await ask(root, "config", "--file", file, "--get-regexp", String.raw`^remote\..*\.url$`);
  return settings?.split("\n").map((line) => line.slice(line.indexOf(" ") + 1)) ?? [];
}
