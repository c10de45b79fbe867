import { posix } from "node:path";
import { displayUrl, TercetError } from "../../../model/index.ts";
import { parseGitUrl } from "../access/index.ts";
import { parseGitConfig } from "./config.ts";

export interface Submodule {
  readonly url: string | undefined;
  /** By `update = none`, for which git leaves the folder empty. */
  readonly isOff: boolean;
}

/** The submodules in a `.gitmodules` file, by path. */
export async function parseGitmodules(
  content: Buffer,
  shown: string,
  timeoutMs: number,
): Promise<Map<string, Submodule>> {
  const values = await parseGitConfig(content, `${shown}: .gitmodules`, timeoutMs);
  const submodules = new Map<string, Submodule>();
  for (const [key, path] of values) {
    if (!path || !/^submodule\..+\.path$/.test(key)) continue;
    const [url, update] = ["url", "update"].map((name) => values.get(key.replace(/path$/, name)));
    submodules.set(path.replace(/\/$/, ""), { url, isOff: update === "none" });
  }
  return submodules;
}

/** Where a submodule lies. A relative URL keeps its parent's server, however many `..` it has. */
export function submoduleUrl(parent: string, written: string): string {
  if (/^\.\.?\//.test(written)) {
    const [, server = "", path = ""] = /^([a-z]+:\/\/[^/]*|[^/]*:)?(.*)$/.exec(parent) ?? [];
    return server + posix.join(path, written);
  }
  if (parseGitUrl(written).transport === "file" && parseGitUrl(parent).transport !== "file") {
    throw new TercetError(
      `${displayUrl(written)} is a local path, which a remote repository may not use. Give the submodule a network URL.`,
    );
  }
  return written;
}
