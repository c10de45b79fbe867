// Each install fills a folder of its own in store/, and only then is linked into bin/ by one atomic rename.
// So installs need no lock, and nobody ever sees half of one.
import { randomUUID } from "node:crypto";
import { accessSync, constants, readlinkSync, statSync } from "node:fs";
import { mkdir, readdir, rename, rm, symlink } from "node:fs/promises";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { attempt } from "../../model/index.ts";
import { cachePath } from "../paths.ts";
import { removeOlderThan } from "../disk-store.ts";
import { fileOf, isProgramName, pinnedProgram, type Program } from "./catalog.ts";

const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

/** Holds every program that Tercet has installed; fit for `PATH`. */
export const programsFolder = (): string => cachePath("programs", "bin");
const storeFolder = (): string => cachePath("programs", "store");
const buildOf = (program: Program): string => `${program.package}-${program.version}_`;

export function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

const linkTarget = (path: string): string => attempt(() => readlinkSync(path)) ?? "";

/** Relative entries of PATH are passed over: the working folder may be someone else's repository. */
const findOnSystem = (name: string): string | undefined =>
  [...(process.env.PATH ?? "").split(delimiter), process.env.KUBEBUILDER_ASSETS ?? ""]
    .filter((folder) => isAbsolute(folder) && folder !== programsFolder())
    .map((folder) => join(folder, name))
    .find(isExecutable);

function findInCache(name: string, pin?: Program): string | undefined {
  const path = join(programsFolder(), name);
  return isExecutable(path) && (!pin || linkTarget(path).includes(`/${buildOf(pin)}`)) ? path : undefined;
}

export const locate = (program: Program): string | undefined =>
  findOnSystem(program.name) ?? findInCache(program.name, program);

/** Looks on `PATH`, in `KUBEBUILDER_ASSETS`, then in Tercet's cache. Installs nothing. */
export const findProgram = (name: string): string | undefined =>
  isProgramName(name) ? locate(pinnedProgram(name)) : (findOnSystem(name) ?? findInCache(name));

/** A path that no other install uses. It does not exist yet, as conda demands. */
export async function newPrefix(program: Program): Promise<string> {
  await mkdir(storeFolder(), { recursive: true });
  await mkdir(programsFolder(), { recursive: true });
  return join(storeFolder(), buildOf(program) + randomUUID().slice(0, 8));
}

/** Makes a finished install visible, or discards it when another process was quicker. */
export async function publish(prefix: string, programs: readonly Program[]): Promise<void> {
  const unlinked = programs.filter((program) => !findInCache(program.name, program));
  if (unlinked.length === 0) return rm(prefix, { recursive: true, force: true });
  for (const program of unlinked) {
    const staged = join(prefix, `${program.name}.link`);
    await symlink(relative(programsFolder(), join(prefix, "bin", fileOf(program))), staged);
    await rename(staged, join(programsFolder(), program.name));
  }
}

/** Removes what killed installs and older versions left. Recent folders may be installs under way. */
export async function sweepStore(): Promise<void> {
  const linked = (await readdir(programsFolder())).map((name) => linkTarget(join(programsFolder(), name)));
  const unused = (await readdir(storeFolder())).filter((name) => !linked.some((path) => path.includes(`/${name}/`)));
  await removeOlderThan(ABANDONED_AFTER_MS, storeFolder(), unused);
}
