import { posix } from "node:path";
import { type ApplicationSource, compileGlob } from "../../../model/index.ts";
import type { SourceFiles } from "../../render/files.ts";
import type { LocatedSource } from "../../render/job.ts";
import { childOf, joinWithin } from "../../paths.ts";
import { parseRemoteBase } from "./references.ts";

const GLOB = /[*?[]/;

/** The directories that a pattern matches, a step at a time. Hidden ones count only for a pattern of hidden names. */
async function directoriesLike(files: SourceFiles, pattern: string): Promise<string[]> {
  let matches = [""];
  for (const step of pattern.split("/")) {
    const fits = compileGlob(step, { segments: true });
    const next: string[] = [];
    for (const parent of matches) {
      const entries = GLOB.test(step) ? await files.list((await files.find(parent))?.path ?? parent) : [{ name: step }];
      for (const { name } of entries.filter((entry) => fits(entry.name))) {
        if ((await files.find(childOf(parent, name)))?.entry.type === "directory") next.push(childOf(parent, name));
      }
    }
    matches = next;
  }
  const isHidden = (path: string): boolean => posix.basename(path).startsWith(".");
  return matches.filter((path) => isHidden(pattern) || !isHidden(path));
}

/** The source's components, as `kustomize edit add component` lists them. */
export async function componentsOf(
  { files, directory }: LocatedSource,
  { components = [], ignoreMissingComponents }: NonNullable<ApplicationSource["kustomize"]>,
): Promise<string[]> {
  const listed: string[] = [];
  for (const written of components) {
    const path = (): string => joinWithin(directory, written, `The component "${written}"`);
    // Argo CD looks for a glob by its very name here, and so skips it.
    if (ignoreMissingComponents && !(await files.find(path()))) continue;
    const matches = GLOB.test(written) && !parseRemoteBase(written) ? await directoriesLike(files, path()) : [];
    listed.push(
      ...(matches.length > 0 ? matches.map((match) => posix.relative(`/${directory}`, `/${match}`)) : [written]),
    );
  }
  return listed;
}
