import { posix } from "node:path";
import { decodeText, type GlobOptions, requireGlob, TercetError } from "../../model/index.ts";
import type { GitFiles } from "../types.ts";

export interface PathPattern {
  readonly path: string;
  readonly exclude?: boolean;
}

interface Matcher {
  matches(path: string): boolean;
  /** Whether anything in this folder could match. */
  mayHold(directory: string): boolean;
}

export type PatternKind = "directories" | "pathspecs" | "globs";

const MOST_LINKS = 40;

/** The part before the first wildcard rules out most folders, and so most submodules. */
function mayHoldFor(pattern: string): Matcher["mayHold"] {
  const [start = ""] = pattern.split(/[*?[{\\]/, 1);
  return (directory) => start.startsWith(`${directory}/`) || `${directory}/`.startsWith(start);
}

function glob(pattern: string, options: GlobOptions): Matcher {
  return { matches: requireGlob(pattern, options), mayHold: mayHoldFor(pattern) };
}

/** Go's `path.Match`, in which two stars are one. */
function directoryMatcher(pattern: string): Matcher {
  const { matches, mayHold } = glob(pattern.replace(/\*+/g, "*"), { segments: true, dialect: "shell" });
  const depth = pattern.split("/").length;
  return { matches, mayHold: (directory) => directory.split("/").length < depth && mayHold(directory) };
}

/** As `git ls-files` reads it: a star crosses slashes, and a folder stands for all below it. */
function pathspecMatcher(written: string): Matcher {
  if (written.startsWith(":(glob)")) return fileGlobMatcher(written.slice(":(glob)".length));
  if (written === "" || /^[:/]|(?:^|\/)\.\.(?:\/|$)/.test(written))
    throw new TercetError(`The pattern "${written}" cannot be read. Give a path from the repository's root.`);
  const pattern = posix.normalize(written);
  const { matches, mayHold } = glob(pattern.replaceAll("[!", "[^"), { dialect: "shell" });
  const folder = /^\.\/?$/.test(pattern) ? "" : pattern.replace(/\/?$/, "/");
  return {
    matches: (path) => path === pattern || path.startsWith(folder) || matches(path),
    mayHold: (directory) => folder === "" || mayHold(directory),
  };
}

const fileGlobMatcher = (pattern: string): Matcher => glob(posix.join("/", pattern).slice(1), { segments: true });

const MATCHERS = { directories: directoryMatcher, pathspecs: pathspecMatcher, globs: fileGlobMatcher };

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
  await visit("");
  return found.sort();
}

/** Gives a function that follows the symlinks in a path. None may lead out of the repository. */
export function linkFollower(files: GitFiles): (path: string) => Promise<string> {
  const linksIn = new Map<string, ReadonlySet<string>>();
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
