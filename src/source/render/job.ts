import {
  type AliasBudget,
  aliasBudgetFor,
  type ApplicationSource,
  type Json,
  type Limits,
  displayUrl,
  overLimit,
  type RenderWait,
  setting,
  type SettingName,
  settingText,
  type SettingValue,
  type Slip,
  TercetError,
  withoutBoilerplate,
} from "../../model/index.ts";
import type { RunOptions } from "../../platform/index.ts";
import { isCommitName } from "../fetch/git/repository.ts";
import type { Remotes } from "../fetch/remotes.ts";
import { type Form, nameOf } from "../parse/forms.ts";
import type { Parsed } from "../parse/manifests.ts";
import type { ParsedFiles } from "../parse/parsed-files.ts";
import { LARGE_BYTES, parse } from "../parse/parser.ts";
import type { Part } from "../parse/part.ts";
import type { Plugins } from "../plugins/plugins.ts";
import type { Decrypter } from "../sops/decrypt.ts";
import { ciphertextRefusal, type NotedValues } from "../sops/guard.ts";
import { JobSecrets, refuseWithheld } from "../sops/job-secrets.ts";
import { Scratch } from "../scratch.ts";
import type { Snapshot } from "../tree.ts";
import type { Capabilities, DestinationQuery, RenderRequest } from "../types.ts";
import type { RenderInputs } from "./cache.ts";
import { expandVariables, type Facts } from "./facts.ts";
import { readsHold, SourceFiles } from "./files.ts";
import { cutShort, endOf, ProgramRefusal, withUsersNames } from "./program-errors.ts";
import { goSettings, type Program, type Programs } from "./programs.ts";
import { redact, sensitiveValues, sensitiveValuesIn } from "./redact.ts";
import { type IgnoredField, ignoredInSpec } from "./slips/fields.ts";
import type { Claim } from "./slots.ts";
import type { UnstableObject } from "./unstable.ts";

/** Everything that the render of one source may read. */
export interface JobInput {
  readonly request: RenderRequest;
  /** Aborts with `Dropped` when the render is no longer wanted. */
  readonly signal: AbortSignal;
  readonly source: ApplicationSource;
  /** The source's own under the empty name, and those of the other sources under their `ref`. */
  readonly snapshots: ReadonlyMap<string, Snapshot>;
  readonly facts: Facts;
  readonly environment: ReadonlyMap<string, string>;
  readonly remotes: Remotes;
  readonly programs: Programs;
  readonly plugins: Plugins;
  readonly parsedFiles: ParsedFiles;
  readonly decrypter: () => Promise<Decrypter>;
}

/** A source after its override files, and its directory after symlinks. */
export interface LocatedSource {
  readonly source: ApplicationSource;
  readonly files: SourceFiles;
  readonly directory: string;
  readonly limits: Limits;
}

export interface ToolOutput {
  readonly parts: readonly Part[];
  readonly unstable?: readonly UnstableObject[];
}

const CHANGING_INPUT_LIFE_MS = 24 * 60 * 60 * 1000;

/** One render of one source. A tool takes every input through its job, which notes them for the cache. */
export class Job {
  readonly input: JobInput;
  readonly limits: Limits;
  /** Values that no error may show, beyond those that the scratch files and the source's spec reveal as such. */
  readonly secrets: string[] = [];
  /** Keeps the render off the disk. Any step that handles a secret value sets it. */
  sensitive = false;
  ranProgram = false;
  readonly slips: Slip[] = [];
  /** Typos whose cost in objects only a second render, with the typos corrected, can tell. */
  readonly nearMisses = new Set<string>();
  /** Whether this is that second render. Nothing of it is deployed. */
  readonly isCorrected: boolean;
  readonly ciphertext: NotedValues = {};
  readonly decrypted: JobSecrets;
  /** What errors call a file or folder of the scratch. */
  readonly shownAs = new Map<string, string>();
  readonly #aliasBudget: AliasBudget;
  #objects = 0;
  readonly #facts: Map<string, string>;
  readonly #files: Map<string, SourceFiles>;
  #scratch: Promise<Scratch> | undefined;
  /** Something was fetched that can change under its name, such as a URL or a remote branch. */
  #usesChangingInput = false;
  #spentMs = 0;

  constructor(input: JobInput, asWritten?: Job) {
    this.input = input;
    this.isCorrected = asWritten !== undefined;
    this.#facts = asWritten ? asWritten.#facts : new Map();
    this.#files = asWritten ? asWritten.#files : new Map();
    this.limits = input.request.settings.limits;
    this.#aliasBudget = aliasBudgetFor(this.limits);
    this.decrypted = new JobSecrets({
      ...input,
      limits: this.limits,
      sops: (advice) => this.program(["sops"], advice),
      onKeys: () => this.fact("sops:keys"),
    });
  }

  /** What the job has read so far. */
  get inputs(): RenderInputs {
    return {
      facts: [...this.#facts],
      repositories: [...this.#files].map(([ref, files]) => ({
        ref,
        revisions: [this.#snapshot(ref).revision],
        reads: this.#usesChangingInput ? undefined : files.reads,
      })),
      expires: this.#usesChangingInput ? Date.now() + CHANGING_INPUT_LIFE_MS : undefined,
    };
  }

  /** Notes a typo, and says whether to correct it in this render. */
  nearMiss(message: string): boolean {
    this.nearMisses.add(message);
    return this.isCorrected;
  }

  /** Runs the second render. Its inputs count as inputs of this one. */
  async renderCorrected<T>(render: (job: Job) => Promise<T>): Promise<T> {
    const job = new Job(this.input, this);
    try {
      return await render(job);
    } finally {
      this.#usesChangingInput ||= job.#usesChangingInput;
      await job.finish();
    }
  }

  /** The misspelt and misplaced fields of the Application that bear on this source. */
  async ignoredInSpec(): Promise<IgnoredField[]> {
    await this.fact("spec:strays");
    return ignoredInSpec(this.input.request, this.input.source);
  }

  /** A Git repository that a kustomization names. */
  async remoteBase(url: string, revision: string): Promise<Snapshot> {
    await this.fact(`base:${url}`);
    if (!isCommitName(revision)) await this.fact(`signers:${url}`);
    const snapshot = await this.#fetching(url, this.input.remotes.base(url, revision, this.input.source));
    this.#usesChangingInput ||= snapshot.revision !== revision;
    return { ...snapshot, tree: () => this.#fetching(url, snapshot.tree()) };
  }

  /** The archive of a chart that a chart or a kustomization names. */
  async remoteChart(repository: string, name: string, version: string): Promise<Buffer> {
    await this.fact(`chart:${encodeURIComponent(name)} ${repository}`);
    const fetched = await this.#fetching(
      repository,
      this.input.remotes.dependency(repository, name, version || "*", this.input.source),
    );
    this.#usesChangingInput ||= fetched.version !== version;
    return fetched.archive;
  }

  remoteFile(url: string): Promise<Buffer> {
    this.#usesChangingInput = true;
    return this.#fetching(url, this.input.remotes.file(url, this.input.source));
  }

  /** A plugin reads every variable, and whatever else it likes, such as a vault. What it prints may be secret. */
  handToPlugin(): void {
    for (const [name, value] of this.input.environment) this.#facts.set(`variable:${name}`, value);
    this.#usesChangingInput = true;
    this.sensitive = true;
  }

  async files(ref = ""): Promise<SourceFiles> {
    const files = this.#files.get(ref) ?? new SourceFiles(await this.#snapshot(ref).tree(), this.limits);
    this.#files.set(ref, files);
    return files;
  }

  setting(key: string): string {
    const value = settingText(this.input.request.settings.data, key);
    this.#facts.set(`setting:${key}`, value);
    return value;
  }

  /** The same, for a key that holds something else than text. */
  settingValue<K extends SettingName>(key: K): SettingValue<K> {
    return setting({ [key]: this.setting(key) }, key);
  }

  /** The objects in a file or a program's output. */
  async manifests(content: Buffer, form: Form): Promise<Part> {
    return this.count(await this.parse(content, form), nameOf(form));
  }

  /** The same, not yet counted, for a file that other renders may use too. */
  parse(content: Buffer, form: Form): Promise<Parsed> {
    const { limits, ciphertext } = this;
    const parser = { name: `parsing ${nameOf(form)}`, path: process.execPath, version: process.version };
    return parse(content, { form, limits, ciphertext }, async (args, input) => {
      const { code, stdout } = await this.#execute(
        parser,
        args,
        { cwd: "/", input },
        { repeatable: true, continues: form.type !== "file" },
      );
      if (code === 0) return stdout;
      // What it says may quote a Secret.
      throw new TercetError(`${nameOf(form)}: the parser has died, most likely for lack of memory. Split the input.`);
    });
  }

  /** All that a job reads counts towards the same limits. */
  count(parsed: Parsed, name: string): Part {
    if ("encrypted" in parsed) throw ciphertextRefusal(parsed.encrypted);
    const [{ limits }, left] = [this, this.#aliasBudget];
    left.nodes -= parsed.added.nodes;
    left.characters -= parsed.added.characters;
    this.#objects += parsed.part.count;
    if (left.nodes < 0)
      throw overLimit(`${name}: the number of values, with aliases expanded,`, limits, "documentNodes");
    if (left.characters < 0)
      throw overLimit(`${name}: the size of the source's manifests, with aliases expanded,`, limits, "renderBytes");
    if (this.#objects > limits.renderObjects)
      throw overLimit("The number of rendered objects", limits, "renderObjects");
    return parsed.part;
  }

  /** Starts those counts again, for a second render that is only compared with the first. */
  recount(): void {
    Object.assign(this.#aliasBudget, aliasBudgetFor(this.limits));
    this.#objects = 0;
  }

  /** Replaces the variables of the build environment. Any other `$name` stays, unless `unknown` gives it a value. */
  expand(text: string, unknown?: (name: string) => string): string {
    return expandVariables(text, (name) => {
      const value = this.input.environment.get(name);
      if (value !== undefined) this.#facts.set(`variable:${name}`, value);
      return value ?? unknown?.(name);
    });
  }

  async capabilities(part: "version" | "apis"): Promise<Capabilities | undefined> {
    await this.fact(`cluster:${part}`);
    return this.input.request.capabilities();
  }

  async readDestination(query: DestinationQuery): Promise<Json | undefined> {
    const { readDestination } = this.input.request;
    if (!readDestination) throw new TercetError("The chart reads its destination, and there is none.");
    refuseWithheld(this.input.request, "The chart reads its destination");
    this.sensitive = true;
    await this.fact(`read:${JSON.stringify(query)}`);
    return readDestination(query);
  }

  /** The first of these programs that is installed. */
  async program(names: readonly string[], howToInstall: string): Promise<Program> {
    for (const name of names) {
      await this.fact(`program:${name}`);
      const program = await this.input.programs.find(name);
      if (program) return program;
    }
    throw new TercetError(`This source needs the program ${names[0]}, which is not installed. ${howToInstall}`, {
      code: "no-access",
    });
  }

  scratch(): Promise<Scratch> {
    this.#scratch ??= Scratch.create(this.limits);
    return this.#scratch;
  }

  /** Runs a program in a folder of the scratch, with an empty home. All runs of a job share the time limit. */
  async run(
    program: Program,
    args: readonly string[],
    folder: string,
    { env = {}, changesFiles = false }: { env?: Record<string, string>; changesFiles?: boolean } = {},
  ): Promise<Buffer> {
    const scratch = await this.scratch();
    const home = await scratch.folder("home");
    this.ranProgram = true;
    const cwd = await scratch.folder(folder);
    const memoryBytes = Math.min(this.limits.renderMemoryBytes, this.input.programs.memoryBytes);
    const result = await this.#execute(
      program,
      args,
      { cwd, env: { HOME: home, TMPDIR: home, ...goSettings(scratch.bytes, memoryBytes), ...env } },
      { repeatable: !changesFiles },
    );
    if (result.code === 0) return result.stdout;
    throw new ProgramRefusal(
      `${program.name} failed: ${(await this.safeMessage(result.stderr)) || `exit code ${result.code}`}`,
      result.stderr,
    );
  }

  /** Tells the render's caller what it waits for meanwhile. */
  during<T>(wait: RenderWait, work: Promise<T>): Promise<T> {
    return this.input.request.progress?.during(() => wait, work) ?? work;
  }

  /** Runs work that holds files of this size, once there is memory for them and their copies. */
  async holding<T>(bytes: number, work: () => Promise<T>): Promise<T> {
    if (bytes < LARGE_BYTES) return work();
    const { programs, signal } = this.input;
    const release = await this.during({ kind: "memory" }, programs.files.hold(this, bytes * 4, signal));
    return work().finally(release);
  }

  /** Whether other revisions differ in something that it has read so far. */
  async isOutdatedBy(snapshots: ReadonlyMap<string, Snapshot>): Promise<boolean> {
    for (const [ref, snapshot] of snapshots) {
      if (snapshot.revision === this.input.snapshots.get(ref)?.revision || !this.#files.has(ref)) continue;
      const reads = this.#files.get(ref)?.reads;
      if (!reads || !(await readsHold(reads, await snapshot.tree()))) return true;
    }
    return false;
  }

  async finish(): Promise<void> {
    await (await this.#scratch)?.remove();
  }

  /** What a program said, without secret values and the paths of the scratch. */
  async safeMessage(stderr: string): Promise<string> {
    const scratch = await this.scratch();
    const secrets = [...this.secrets, ...sensitiveValues(this.input.source), ...(await sensitiveValuesIn(scratch))];
    const text = withUsersNames(stderr, scratch.root, this.shownAs);
    return endOf(redact(this.decrypted.hide(withoutBoilerplate(text)), secrets).trim());
  }

  /** Notes an input by its name in `Facts`. */
  async fact(name: string): Promise<void> {
    this.#facts.set(name, await this.input.facts(name));
  }

  #fetching<T>(url: string, work: Promise<T>): Promise<T> {
    return this.during({ kind: "source", url: displayUrl(url) }, work);
  }

  async #execute(
    program: Program,
    args: readonly string[],
    options: Pick<RunOptions, "cwd" | "env" | "input">,
    kind: Pick<Claim, "repeatable" | "continues">,
  ): Promise<{ code: number; stdout: Buffer; stderr: string }> {
    const [{ limits }, { programs, source, signal, request }] = [this, this.input];
    const bounds = {
      timeoutMs: Math.max(1, limits.renderSeconds * 1000 - this.#spentMs),
      maxOutputBytes: limits.renderBytes,
      maxMemoryBytes: limits.renderMemoryBytes,
    };
    const claim = { ...kind, repository: source.repoURL, group: `${source.repoURL} ${source.chart} ${source.path}` };
    const run = { ...options, ...bounds, signal };
    const { result, elapsedMs } = await programs.run(program, args, run, claim, request.progress);
    this.#spentMs += elapsedMs;
    if (result.ended === "exit") return result;
    throw cutShort(program, result.ended, limits, programs.memoryBytes);
  }

  #snapshot(ref: string): Snapshot {
    const snapshot = this.input.snapshots.get(ref);
    if (!snapshot) throw new TercetError(`No source has "ref: ${ref}". Add it to the source that holds the file.`);
    return snapshot;
  }
}
