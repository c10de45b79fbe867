import { posix } from "node:path";
import { displayUrl, lastWords, TercetError } from "../../../model/index.ts";
import { runProgram } from "../../../platform/index.ts";
import { ISOLATED_GIT, parseGitUrl } from "../access/index.ts";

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
  const args = ["config", "--file", "-", "--no-includes", "--null", "--list"];
  const result = await runProgram("git", args, { cwd: "/", env: ISOLATED_GIT, input: content, timeoutMs });
  if (result.ended !== "exit" || result.code !== 0) {
    throw new TercetError(`${shown}: .gitmodules cannot be read: ${lastWords(result.stderr) || result.ended}`);
  }
  const settings = result.stdout.toString().matchAll(/([^\n\0]+)\n([^\0]*)/g);
  const values = new Map([...settings].map(([, key = "", value = ""]) => [key, value]));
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
