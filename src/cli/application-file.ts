import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";
import {
  type Application,
  type ApplicationSet,
  type CheckedFile,
  checkApplicationFile,
  messageOf,
  TercetError,
} from "../model/index.ts";

export const fileLabel = (path: string): string => (path === "-" ? "standard input" : path);

/** The bytes of a file that a flag names, or of standard input for `-`. */
export async function readInput(path: string): Promise<Buffer> {
  try {
    return await (path === "-" ? buffer(process.stdin) : readFile(path));
  } catch (error) {
    throw new TercetError(`Cannot read ${fileLabel(path)}: ${messageOf(error)}`);
  }
}

/** Checks a file's Applications, and with `sets` its ApplicationSets too. */
export async function checkFile(path: string, { sets = false } = {}): Promise<CheckedFile> {
  const checkSet = sets ? (await import("../appset/index.ts")).checkSet : undefined;
  return checkApplicationFile(await readInput(path), fileLabel(path), checkSet);
}

/** In the form that editors and CI systems link to the line. */
export const problemLine = (path: string, { line, severity, message }: CheckedFile["problems"][number]): string =>
  `${fileLabel(path)}:${line}: ${severity}: ${message}`;

/** What a file holds, which is never nothing. Warnings go to standard error, and an invalid file throws. */
async function readValid(path: string, sets = false): Promise<CheckedFile> {
  const checked = await checkFile(path, { sets });
  const lines = checked.problems.map((problem) => problemLine(path, problem));
  if (checked.problems.some(({ severity }) => severity === "error")) {
    const head = `${fileLabel(path)} is not a valid Application${sets ? " or ApplicationSet" : ""}.`;
    throw new TercetError([head, ...lines].join("\n"));
  }
  for (const line of lines) process.stderr.write(`${line}\n`);
  return checked;
}

/** The one Application in a file. */
export async function readApplicationFile(path: string): Promise<Application> {
  const { applications } = await readValid(path);
  if (applications[0] && applications.length === 1) return applications[0];
  throw new TercetError(`${fileLabel(path)} holds ${applications.length} Applications. Give a file with only one.`);
}

export const applicationsInFiles = async (files: readonly string[] = []): Promise<Application[]> =>
  (await Promise.all(files.map((file) => readValid(file)))).flatMap(({ applications }) => applications);

export async function manifestsInFiles(files: readonly string[] = []): Promise<Omit<CheckedFile, "problems">> {
  const all = await Promise.all(files.map((file) => readValid(file, true)));
  return { applications: all.flatMap(({ applications }) => applications), sets: all.flatMap(({ sets }) => sets) };
}

export async function setsInFiles(files: readonly string[]): Promise<ApplicationSet[]> {
  const { sets } = await manifestsInFiles(files);
  if (sets.length > 0 || files.length === 0) return sets;
  throw new TercetError(`No document in ${files.map(fileLabel).join(", ")} has "kind: ApplicationSet".`);
}
