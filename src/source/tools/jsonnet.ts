import { posix } from "node:path";
import { isObject, parseJson, stringifyJson, TercetError } from "../../model/index.ts";
import { requireEnabled } from "../render/detect.ts";
import type { SourceFiles } from "../render/files.ts";
import type { Job, LocatedSource } from "../render/job.ts";
import { joinWithin, parentOf } from "../paths.ts";
import type { RenderedObject } from "../types.ts";
import { type JsonnetImport, jsonnetImports } from "./jsonnet-imports.ts";
import type { Scratch } from "../scratch.ts";

const HOW_TO_INSTALL =
  "Put jsonnet on PATH: `apt-get install jsonnet`, `brew install go-jsonnet`, or a release of go-jsonnet.";

/** The jsonnet program reads any path. So every import is resolved here first, and only those files are checked out. */
class ImportCheckout {
  readonly #files: SourceFiles;
  readonly #scratch: Scratch;
  readonly #searchPath: readonly string[];
  readonly #followed = new Set<string>();

  constructor(files: SourceFiles, scratch: Scratch, searchPath: readonly string[]) {
    this.#files = files;
    this.#scratch = scratch;
    this.#searchPath = searchPath;
  }

  async addImportsOf(code: string, importer: string, directory: string): Promise<void> {
    for (const wanted of jsonnetImports(code)) await this.#resolve(wanted, importer, directory);
  }

  async add(path: string, isCode: boolean): Promise<boolean> {
    if (this.#followed.has(path)) return true;
    const found = await this.#files.find(path);
    if (found?.entry.type !== "file") return false;
    const [content] = await this.#scratch.copy(this.#files, [{ ...found, name: path }], "repo");
    if (!isCode) return true;
    this.#followed.add(path);
    await this.addImportsOf(String(content), path, parentOf(path));
    return true;
  }

  async #resolve({ path, isCode }: JsonnetImport, importer: string, directory: string): Promise<void> {
    const what = `${importer}: the import "${path}"`;
    const steps = path.split("/");
    const climbs = steps.includes("..");
    const firstName = steps.findIndex((step) => !/^\.{0,2}$/.test(step));
    if (firstName >= 0 && steps.lastIndexOf("..") > firstName) {
      throw new TercetError(`${what} has ".." after a name. Write it as "${posix.normalize(path)}".`);
    }
    for (const base of [directory, ...this.#searchPath.toReversed()]) {
      if (await this.add(joinWithin(base, path, what), isCode)) return;
    }
    // Any other missing import is an error only if it is evaluated. This one would be tried in the system's libraries.
    if (climbs) throw new TercetError(`${what} does not exist.`);
  }
}

function toObjects(output: Buffer, file: string, job: Job): RenderedObject[] {
  const value = parseJson(output.toString());
  return (Array.isArray(value) ? value : [value]).flatMap((item) => {
    if (!isObject(item) || item.kind === undefined) {
      throw new TercetError(`${file} must give a Kubernetes object or an array of them. Name a library *.libsonnet.`);
    }
    return job.manifests(stringifyJson(item), `the output of ${file}`).map(({ object }) => ({
      object,
      origin: file,
    }));
  });
}

export async function evaluateJsonnet(
  job: Job,
  { source, files, directory }: LocatedSource,
  file: string,
): Promise<RenderedObject[]> {
  requireEnabled(job, "jsonnet");
  const program = await job.program(["jsonnet"], HOW_TO_INSTALL);
  const { extVars = [], tlas = [], libs = [] } = source.directory?.jsonnet ?? {};
  const scratch = await job.scratch();
  const searchPath = [
    directory,
    ...libs.map((lib) => joinWithin("", lib.replace(/^\/+/, ""), `The Jsonnet library "${lib}"`)),
  ];
  const checkout = new ImportCheckout(files, scratch, searchPath);
  await checkout.add(file, true);

  const args: string[] = [];
  for (const path of searchPath) args.push("--jpath", await scratch.folder(`repo/${path}`));
  for (const [flag, variables] of [
    ["ext", extVars],
    ["tla", tlas],
  ] as const) {
    for (const { name, value, code } of variables) {
      if (!/^[^-=][^=]*$/.test(name))
        throw new TercetError(`"${name}" cannot be the name of a Jsonnet variable. Rename it.`);
      const expanded = job.expand(value);
      if (code) await checkout.addImportsOf(expanded, `The Jsonnet variable ${name}`, directory);
      args.push(`--${flag}-${code ? "code" : "str"}`, `${name}=${expanded}`);
    }
  }
  return toObjects(await job.run(program, [...args, scratch.path(`repo/${file}`)], `repo/${directory}`), file, job);
}
