import { posix } from "node:path";
import {
  decodeText,
  displayUrl,
  type GeneratorOf,
  isObject,
  type JsonObject,
  type Limits,
  parseYamlDocuments,
  setting,
  TercetError,
} from "../../model/index.ts";
import { normalize, withFloats } from "../../template/index.ts";
import type { GitFiles, ParameterSet } from "../types.ts";
import { linkFollower, matchingPaths } from "./git-paths.ts";
import { checkCount, inSyntax, type Scope, withValues } from "./scope.ts";

type Git = GeneratorOf<"git">;

interface Item {
  readonly item: string;
  readonly parameters: JsonObject;
}

function pathParameters({ pathParamPrefix: prefix }: Git, scope: Scope, path: string, filename?: string): JsonObject {
  const [basename, segments] = [posix.basename(path), path.split("/")];
  const names = {
    basename,
    basenameNormalized: normalize(basename),
    ...(filename && { filename, filenameNormalized: normalize(filename) }),
  };
  if (scope.renderer.isGo) {
    const parameters = { path: { path, segments, ...names } };
    return prefix ? { [prefix]: parameters } : parameters;
  }
  const key = prefix ? `${prefix}.path` : "path";
  return Object.fromEntries([
    [key, path],
    ...Object.entries(names).map(([name, value]) => [`${key}.${name}`, value]),
    ...segments.map((segment, index) => [`${key}[${index}]`, segment]),
  ]) as JsonObject;
}

async function directoryItems(generator: Git, files: GitFiles, scope: Scope): Promise<Item[]> {
  const hidden = setting(scope.inputs.settings.data, "reposerver.include.hidden.directories");
  const paths = await matchingPaths(files, generator.directories ?? [], { kind: "directories", hidden });
  const items: Item[] = [];
  for (const item of paths) {
    await scope.inputs.pause();
    items.push({ item, parameters: pathParameters(generator, scope, item) });
  }
  return items;
}

/** Only the first document counts. An empty file gives one Application, from its path alone. */
function mapsIn(content: Uint8Array, path: string, limits: Limits): JsonObject[] {
  const value = withFloats(parseYamlDocuments(decodeText(content, path), path, limits)[0]?.value ?? {});
  const maps = Array.isArray(value) ? value : [value];
  if (maps.every(isObject)) return maps;
  throw new TercetError(`${path} holds neither a map nor a list of maps. Correct it, or exclude it from the pattern.`);
}

const usesGlobs = ({ inputs }: Scope): boolean =>
  setting(inputs.settings.data, "applicationsetcontroller.enable.new.git.file.globbing");

async function fileItems(generator: Git, files: GitFiles, scope: Scope): Promise<Item[]> {
  const { limits } = scope.inputs.settings;
  const kind = usesGlobs(scope) ? "globs" : "pathspecs";
  const paths = await matchingPaths(files, generator.files ?? [], { kind, hidden: true });
  checkCount(scope, paths.length);
  const [follow, targets] = [linkFollower(files), [] as string[]];
  for (const path of paths) targets.push(await follow(path));
  const contents = await files.read(targets);
  return paths.flatMap((item, index) => {
    const place = pathParameters(generator, scope, posix.dirname(item), posix.basename(item));
    const maps = mapsIn(contents[index] as Uint8Array, item, limits);
    return maps.map((map) => ({ item, parameters: { ...inSyntax(scope, map), ...place } }));
  });
}

export async function gitParameters(generator: Git, scope: Scope): Promise<ParameterSet[]> {
  const { repoURL, revision = "", directories, values } = generator;
  const { data } = scope.inputs.settings;
  // `git ls-files`, whose patterns these are, does not look into submodules.
  const submodules =
    setting(data, "applicationsetcontroller.enable.git.submodule") &&
    (Boolean(directories?.length) || usesGlobs(scope));
  const files = await scope.inputs.git({ repoURL, revision, project: scope.project, submodules });
  const items = await (directories?.length ? directoryItems : fileItems)(generator, files, scope);
  checkCount(scope, items.length);
  const origin = {
    generator: "git",
    path: scope.path,
    repoURL: displayUrl(repoURL),
    revision: files.revision,
  } as const;
  return items.map(({ item, parameters }) => ({
    parameters: withValues(scope, parameters, values),
    origins: [{ ...origin, item }],
  }));
}
