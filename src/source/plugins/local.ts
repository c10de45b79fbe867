import { posix } from "node:path";
import { attempt, compileGlob, hashJson, overLimit, TercetError } from "../../model/index.ts";
import { runProgram } from "../../platform/index.ts";
import { Scratch } from "../scratch.ts";
import type { ParameterAnnouncement } from "../types.ts";
import { writeEntries } from "./files.ts";
import { announcements, type PluginCommand, type PluginDefinition, readPluginFile } from "./plugin-file.ts";
import { type Plugin, type PluginCall, PluginFailure, type PluginTraits } from "./plugin.ts";

type Run = (command: PluginCommand) => Promise<string>;

const isGiven = (command: PluginCommand | undefined): command is PluginCommand => Boolean(command?.command.length);

/** Runs a plugin's commands on this machine, in a copy of the repository, with the user's own variables. */
class LocalPlugin implements Plugin {
  readonly name: string;
  readonly stamp: string;
  readonly #spec: PluginDefinition["spec"];

  constructor({ metadata, spec }: PluginDefinition) {
    this.name = spec.version ? `${metadata.name}-${spec.version}` : metadata.name;
    this.stamp = hashJson(spec);
    this.#spec = spec;
  }

  async traits(): Promise<PluginTraits> {
    const { discover: { fileName, find } = {}, provideGitCreds = false } = this.#spec;
    return { discovers: Boolean(fileName || find?.glob) || isGiven(find), wantsGitCredentials: provideGitCreds };
  }

  async matches(call: PluginCall): Promise<boolean> {
    const { fileName, find } = this.#spec.discover ?? {};
    const pattern = fileName || find?.glob;
    if (!pattern) return isGiven(find) && (await this.#inCopy(call, (run) => run(find))).replace(/\n$/, "") !== "";
    const whole = posix.join(call.directory.replace(/[\\*?[\]{}]/g, "\\$&") || ".", pattern);
    const isMatch = fileName
      ? compileGlob(whole.replace(/\*+/g, "*"), { segments: true, dialect: "shell" })
      : compileGlob(whole, { segments: true });
    return (await call.files.list()).some(({ path }) => isMatch(path));
  }

  generate(call: PluginCall): Promise<string[]> {
    const { init, generate } = this.#spec;
    return this.#inCopy(call, async (run) => {
      if (isGiven(init)) await run(init);
      return [await run(generate)];
    });
  }

  async announce(call: PluginCall): Promise<ParameterAnnouncement[]> {
    const { static: fixed = [], dynamic } = this.#spec.parameters ?? {};
    if (!isGiven(dynamic)) return fixed;
    const printed = await this.#inCopy(call, (run) => run(dynamic));
    const { data } = announcements.safeParse(attempt(() => JSON.parse(printed)));
    if (!data) throw new PluginFailure("parameters.dynamic must print a JSON list of parameters.");
    return [...data, ...fixed];
  }

  async #inCopy<T>(call: PluginCall, work: (run: Run) => Promise<T>): Promise<T> {
    const { files, directory } = call;
    const scratch = await Scratch.create(files.limits);
    try {
      const entries = await files.entries();
      const plain = entries.map((entry) => ({ ...entry, executable: false }));
      await writeEntries(scratch.root, this.#spec.preserveFileMode ? entries : plain);
      const cwd = await scratch.folder(directory);
      return await work((command) => this.#run(command, cwd, call));
    } finally {
      await scratch.remove();
    }
  }

  async #run({ command, args }: PluginCommand, cwd: string, { env, files, signal }: PluginCall): Promise<string> {
    const { limits } = files;
    const [program = "", ...rest] = [...command, ...args];
    const result = await runProgram(program, rest, {
      cwd,
      env: { ...process.env, PWD: cwd, ...Object.fromEntries(env) },
      timeoutMs: limits.renderSeconds * 1000,
      maxOutputBytes: limits.renderBytes,
      maxMemoryBytes: limits.renderMemoryBytes,
      signal,
    }).catch(() => ({ ended: "not-found" }) as const);
    const what = `the plugin ${this.name}`;
    if (result.ended === "exit" && result.code === 0) return result.stdout.toString();
    if (result.ended === "exit") throw new PluginFailure(`exit code ${result.code}: ${result.stderr.trim()}`);
    if (result.ended === "timeout") throw overLimit(`The time that ${what} takes`, limits, "renderSeconds");
    if (result.ended === "too-much-output") throw overLimit(`The output of ${what}`, limits, "renderBytes");
    if (result.ended === "too-much-memory")
      throw overLimit(`The memory that ${what} takes`, limits, "renderMemoryBytes");
    throw new TercetError(
      `The plugin ${this.name} cannot run ${program}. Install it, or for a script of the repository set preserveFileMode.`,
      { code: "no-access" },
    );
  }
}

export async function localPlugins(files: readonly string[]): Promise<Plugin[]> {
  const definitions = await Promise.all(files.map(readPluginFile));
  return definitions.flat().map((definition) => new LocalPlugin(definition));
}
