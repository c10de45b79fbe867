import { lastWords, TercetError } from "../../../model/index.ts";
import { runProgram } from "../../../platform/index.ts";
import { ISOLATED_GIT } from "../access/git-environment.ts";

/** The settings in a repository's file that has git's format. It can include no other. */
export async function parseGitConfig(content: Buffer, name: string, timeoutMs: number): Promise<Map<string, string>> {
  const args = ["config", "--file", "-", "--no-includes", "--null", "--list"];
  const result = await runProgram("git", args, { cwd: "/", env: ISOLATED_GIT, input: content, timeoutMs });
  if (result.ended !== "exit" || result.code !== 0) {
    throw new TercetError(`${name} cannot be read: ${lastWords(result.stderr) || result.ended}`);
  }
  const settings = result.stdout.toString().matchAll(/([^\n\0]+)\n([^\0]*)/g);
  return new Map([...settings].map(([, key = "", value = ""]) => [key, value]));
}
