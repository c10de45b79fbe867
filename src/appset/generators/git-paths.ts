import { posix } from "node:path";
import { decodeText, type GlobOptions, requireGlob, TercetError } from "../../model/index.ts";
import type { GitFiles } from "../types.ts";

export interface PathPattern {
  readonly path: string;
  readonly exclude?: boolean;
}

interface Matcher {
  readonly matches: (path: string) => boolean;
  /** Whether anything in this folder could match. */
  readonly mayHold: (directory: string) => boolean;
  /** The folder that all its matches lie in. */
  readonly folder: string;
}

export type PatternKind = "directories" | "pathspecs" | "globs";

const MOST_LINKS = 40;

/** The part before the first wildcard rules out most folders, and so most submodules. */
function glob(pattern: string, options: GlobOptions): Matcher {
  const [start = ""] = pattern.split(/[*?[{\\]/, 1);
  return {
    matches: requireGlob(pattern, options),
    mayHold: (directory) => start.startsWith(`${directory}/`) || `${directory}/`.startsWith(start),
    folder: start.slice(0, Math.max(0, start.lastIndexOf("/"))),
  };
}

/** Go's `path.Match`, in which two stars are one. */
function directoryMatcher(pattern: string): Matcher {
  const { mayHold, ...rest } = glob(pattern.replace(/\*+/g, "*"), { segments: true, dialect: "shell" });
  const depth = pattern.split("/").length;
  return { ...rest, mayHold: (directory) => directory.split("/").length < depth && mayHold(directory) };
}

/** As `git ls-files` reads it: a star crosses slashes, and a folder stands for all below it. */
function pathspecMatcher(written: string): Matcher {
  if (written.startsWith(":(glob)")) return fileGlobMatcher(written.slice(":(glob)".length));
  if (written === "" || /^[:/]|(?:^|\/)\.\.(?:\/|$)/.test(written))
    throw new TercetError(`The pattern "${written}" cannot be read. Give a path from the repository's root.`);
  const pattern = posix.normalize(written);
  if (/^\.\/?$/.test(pattern)) return glob("*", {});
  const { matches, ...rest } = glob(pattern.replaceAll("[!", "[^"), { dialect: "shell" });
  const below = pattern.replace(/\/?$/, "/");
  return { ...rest, matches: (path) => path === pattern || path.startsWith(below) || matches(path) };
}

const fileGlobMatcher = (pattern: string): Matcher => glob(posix.join("/", pattern).slice(1), { segments: true });

const MATCHERS = { directories: directoryMatcher, pathspecs: pathspecMatcher, globs: fileGlobMatcher };

/** Throws for a pattern that cannot be read. */
export const checkPattern = (pattern: string, kind: PatternKind): void => void MATCHERS[kind](pattern);

/** The folders or files that a pattern includes and none excludes, in order. */
export async function matchingPaths(
  files: GitFiles,
  patterns: readonly PathPattern[],
  { kind, hidden }: { kind: PatternKind; hidden: boolean },
): Promise<string[]> {
  const matchers = (excluding: boolean): Matcher[] =>
    patterns.filter(({ exclude = false }) => exclude === excluding).map(({ path }) => MATCHERS[kind](path));
  const [included, excluded] = [matchers(false), matchers(true)];
  const found: string[] = [];
  const visit = async (directory: string): Promise<void> => {
    for (const { name, type } of await files.list(directory)) {
      const [path, isDirectory] = [directory ? `${directory}/${name}` : name, type === "directory"];
      if (!hidden && name.startsWith(".")) continue;
      const matches = (each: Matcher): boolean => each.matches(path);
      if (isDirectory === (kind === "directories") && included.some(matches) && !excluded.some(matches))
        found.push(path);
      if (isDirectory && included.some((each) => each.mayHold(path))) await visit(path);
    }
  };
  // A matrix asks once for each of thousands of folders, and must not look through all of them each time.
  const [only = "", ...others] = new Set(included.map(({ folder }) => folder));
  await visit(others.length > 0 || /(?:^|\/)\./.test(only) ? "" : only);
  return found.sort();
}

const linksOf = new WeakMap<GitFiles, Map<string, ReadonlySet<string>>>();

/** Gives a function that follows the symlinks in a path. None may lead out of the repository. */
export function linkFollower(files: GitFiles): (path: string) => Promise<string> {
  const linksIn = linksOf.get(files) ?? new Map<string, ReadonlySet<string>>();
  linksOf.set(files, linksIn);
  const isLink = async (directory: string, name: string): Promise<boolean> => {
    if (!linksIn.has(directory)) {
      const entries = await files.list(directory);
      linksIn.set(directory, new Set(entries.flatMap((entry) => (entry.type === "symlink" ? entry.name : []))));
    }
    return linksIn.get(directory)?.has(name) ?? false;
  };
  return async (path) => {
    let [real, rest, links] = ["", path.split("/"), 0];
    for (let name = rest.shift(); name !== undefined; name = rest.shift()) {
      const next = posix.join(real, name);
      if (!(await isLink(real, name))) {
        real = next;
        continue;
      }
      const [content = new Uint8Array()] = await files.read([next]);
      const target = decodeText(content, next);
      const followed = posix.join(real, target);
      if (++links > MOST_LINKS || target.startsWith("/") || /^\.\.(?:\/|$)/.test(followed))
        throw new TercetError(`${path}: the symlink leads out of the repository, or in a circle. Remove it.`);
      [real, rest] = ["", [...followed.split("/").filter((step) => step && step !== "."), ...rest]];
    }
    return real;
  };
}
