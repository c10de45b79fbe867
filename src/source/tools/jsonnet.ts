import { posix } from "node:path";
import { TercetError } from "../../model/index.ts";
import { requireEnabled } from "../render/detect.ts";
import type { SourceFiles } from "../render/files.ts";
import type { Job, LocatedSource } from "../render/job.ts";
import { joinWithin, parentOf } from "../paths.ts";
import type { Part } from "../parse/part.ts";
import { jsonnetImports } from "./jsonnet-imports.ts";
import type { Scratch } from "../scratch.ts";

const HOW_TO_INSTALL =
  "Put jsonnet on PATH: `apt-get install jsonnet`, `brew install go-jsonnet`, or a release of go-jsonnet.";

interface ImportCheckout {
  readonly files: SourceFiles;
  readonly scratch: Scratch;
  readonly searchPath: readonly string[];
  readonly followed: Set<string>;
}

/** False if there is no such file. */
async function addFile(checkout: ImportCheckout, path: string, isCode: boolean): Promise<boolean> {
  const { files, scratch, followed } = checkout;
  if (followed.has(path)) return true;
  const found = await files.find(path);
  if (found?.entry.type !== "file") return false;
  const [content] = await scratch.copy(files, [{ ...found, name: path }], "repo");
  if (!isCode) return true;
  followed.add(path);
  await addImports(checkout, String(content), path, parentOf(path));
  return true;
}

/** The jsonnet program reads any path. So every import is resolved here first, and only those files are checked out. */
async function addImports(checkout: ImportCheckout, code: string, importer: string, directory: string): Promise<void> {
  for (const { path, isCode } of jsonnetImports(code)) {
    const what = `${importer}: the import "${path}"`;
    const steps = path.split("/");
    const firstName = steps.findIndex((step) => !/^\.{0,2}$/.test(step));
    if (firstName >= 0 && steps.lastIndexOf("..") > firstName) {
      throw new TercetError(`${what} has ".." after a name. Write it as "${posix.normalize(path)}".`);
    }
    let isFound = false;
    for (const base of [directory, ...checkout.searchPath.toReversed()])
      isFound ||= await addFile(checkout, joinWithin(base, path, what), isCode);
    // Any other missing import is an error only if it is evaluated. This one would be tried in the system's libraries.
    if (!isFound && steps.includes("..")) throw new TercetError(`${what} does not exist.`);
  }
}

export async function evaluateJsonnet(
  job: Job,
  { source, files, directory }: LocatedSource,
  file: string,
): Promise<Part> {
  requireEnabled(job, "jsonnet");
  const program = await job.program(["jsonnet"], HOW_TO_INSTALL);
  const { extVars = [], tlas = [], libs = [] } = source.directory?.jsonnet ?? {};
  const scratch = await job.scratch();
  const searchPath = [
    directory,
    ...libs.map((lib) => joinWithin("", lib.replace(/^\/+/, ""), `The Jsonnet library "${lib}"`)),
  ];
  const checkout = { files, scratch, searchPath, followed: new Set<string>() };
  await addFile(checkout, file, true);

  const args: string[] = [];
  for (const path of searchPath) args.push("--jpath", await scratch.folder(`repo/${path}`));
  for (const [flag, variables] of Object.entries({ ext: extVars, tla: tlas })) {
    for (const { name, value, code } of variables) {
      if (!/^[^-=][^=]*$/.test(name))
        throw new TercetError(`"${name}" cannot be the name of a Jsonnet variable. Rename it.`);
      const expanded = job.expand(value);
      if (code) await addImports(checkout, expanded, `The Jsonnet variable ${name}`, directory);
      args.push(`--${flag}-${code ? "code" : "str"}`, `${name}=${expanded}`);
    }
  }
  const output = await job.run(program, [...args, scratch.path(`repo/${file}`)], `repo/${directory}`);
  return job.manifests(output, { type: "jsonnet", origin: file });
}
