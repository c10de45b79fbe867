import { cp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { TercetError } from "../model/index.ts";
import { packagePath, runProgram } from "../platform/index.ts";

const GIT_MS = 60_000;
/** In the repository's own settings, so that the user's commits work too, whatever theirs are. */
const SETTINGS = { "user.name": "Tercet demo", "user.email": "demo@example.invalid", "commit.gpgsign": "false" };

/** A Git repository that starts as a copy of `examples/`. */
export class Repository {
  readonly dir: string;

  private constructor(dir: string) {
    this.dir = dir;
  }

  static async create(dir: string): Promise<Repository> {
    const repository = new Repository(dir);
    await cp(packagePath("examples"), dir, { recursive: true });
    for (const file of ["application.yaml", "application-set.yaml"])
      await repository.edit(file, /file:\/\/\/path.*/, pathToFileURL(dir).href);
    await repository.#git("init", "--initial-branch=main");
    for (const setting of Object.entries(SETTINGS)) await repository.#git("config", ...setting);
    return repository;
  }

  async edit(file: string, pattern: RegExp, replacement: string): Promise<void> {
    const path = join(this.dir, file);
    const text = await readFile(path, "utf8");
    if (!pattern.test(text)) throw new TercetError(`The demo needs ${pattern} in ${packagePath("examples", file)}.`);
    const edited = text.replace(pattern, () => replacement);
    await writeFile(path, edited);
  }

  /** Commits every change, and gives the commit's hash. */
  async commit(message: string): Promise<string> {
    await this.#git("add", "--all");
    await this.#git("commit", "--message", message);
    return this.head();
  }

  head(): Promise<string> {
    return this.#git("rev-parse", "HEAD");
  }

  async #git(...args: string[]): Promise<string> {
    const result = await runProgram("git", args, {
      cwd: this.dir,
      env: { GIT_CONFIG_NOSYSTEM: "1" },
      timeoutMs: GIT_MS,
    });
    if (result.ended === "exit" && result.code === 0) return result.stdout.toString().trim();
    if (result.ended === "not-found") throw new TercetError("The demo needs git. Install it, or add it to PATH.");
    throw new TercetError(`git ${args[0]} failed in ${this.dir}: ${result.stderr.trim() || result.ended}`);
  }
}
