import { posix } from "node:path";
import {
  type ApplicationSource,
  decodeText,
  isObject,
  type Json,
  type Limits,
  parseYaml,
  stringAt,
} from "../model/index.ts";
import { Remotes } from "./fetch/remotes.ts";
import { joinWithin } from "./paths.ts";
import { detectTool, KUSTOMIZATION_FILES } from "./render/detect.ts";
import { SourceFiles } from "./render/files.ts";
import type { Snapshot } from "./tree.ts";

/** What a chart can be given. */
interface HelmDetails {
  readonly name?: string;
  /** The files in its folder that look like values. */
  readonly valueFiles: readonly string[];
  /** The text of values.yaml. */
  readonly values?: string;
  /** Each value of values.yaml and the source's value files, by the name that `--set` takes. */
  readonly parameters: readonly { readonly name: string; readonly value: string }[];
}

export type SourceDetails =
  { readonly type: "Helm"; readonly helm: HelmDetails } | { readonly type: "Kustomize" | "Directory" };

/** Gives the files of the source that has this `ref`, or with "" of the source itself. */
type FilesOf = (ref: string) => Promise<SourceFiles | undefined>;

const noLinks = (): boolean => false;

/** Opens a source, and on demand those of `others` that it refers to, for as long as `use` runs. */
async function withFiles<T>(
  remotes: Remotes,
  source: ApplicationSource,
  others: readonly ApplicationSource[],
  limits: Limits,
  use: (files: SourceFiles, filesOf: FilesOf) => Promise<T>,
): Promise<T> {
  const opened = new Map<ApplicationSource, Snapshot>();
  const open = async (meant: ApplicationSource): Promise<SourceFiles> => {
    const snapshot = opened.get(meant) ?? (await remotes.open(meant, meant.targetRevision ?? ""));
    opened.set(meant, snapshot);
    return new SourceFiles(await snapshot.tree(), limits);
  };
  const filesOf: FilesOf = async (ref) => {
    const meant = ref ? others.find((each) => each.ref === ref) : source;
    return meant && open(meant);
  };
  try {
    return await use(await open(source), filesOf);
  } finally {
    for (const snapshot of opened.values()) await snapshot.release?.();
  }
}

type Tool = SourceDetails["type"];

/** The folders that hold a chart, a kustomization, or manifests that belong to no chart. */
export async function appsIn(
  remotes: Remotes,
  repoURL: string,
  targetRevision: string,
  limits: Limits,
): Promise<{ path: string; type: Tool }[]> {
  const isManifest = (path: string): boolean =>
    /\.(?:ya?ml|json|jsonnet)$/.test(path) || KUSTOMIZATION_FILES.includes(posix.basename(path));
  const found = await withFiles(remotes, { repoURL, targetRevision }, [], limits, (files) =>
    files.walk("", { wanted: (path, isLink) => !isLink && isManifest(path), entersLink: noLinks }),
  );
  const types = new Map<string, Tool>();
  for (const { name } of found) {
    const [path, file] = [posix.dirname(name), posix.basename(name)];
    if (KUSTOMIZATION_FILES.includes(file)) types.set(path, "Kustomize");
    else if (file === "Chart.yaml" && types.get(path) !== "Kustomize") types.set(path, "Helm");
    else if (!types.has(path)) types.set(path, "Directory");
  }
  const isInChart = (path: string): boolean =>
    types.get(path) === "Helm" || (path !== "." && isInChart(posix.dirname(path)));
  return [...types].flatMap(([path, type]) => (type === "Directory" && isInChart(path) ? [] : { path, type }));
}

/** Each scalar of some values, by its path. */
function flatValues(value: Json | undefined, path = ""): [name: string, value: string][] {
  if (Array.isArray(value)) return value.flatMap((item, index) => flatValues(item, `${path}[${index}]`));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => flatValues(item, path ? `${path}.${key}` : key));
  return path ? [[path, value === null || value === undefined ? "" : String(value)]] : [];
}

async function helmDetails(
  source: ApplicationSource,
  directory: string,
  filesOf: FilesOf,
  limits: Limits,
): Promise<HelmDetails> {
  /** A file at a URL, and one that is missing, add nothing. */
  const read = async (written: string): Promise<string | undefined> => {
    const [, ref = "", path = written] = /^\$([\w-]+)\/(.*)$/.exec(written) ?? [];
    const files = written.includes("://") ? undefined : await filesOf(ref);
    const from = ref || path.startsWith("/") ? "" : directory;
    const found = await files?.find(joinWithin(from, path.replace(/^\/+/, ""), `The value file "${written}"`));
    return files && found?.entry.type === "file" ? decodeText(await files.readOne(found), written) : undefined;
  };
  const parameters = new Map<string, string>();
  for (const name of ["values.yaml", ...(source.helm?.valueFiles ?? [])])
    for (const entry of flatValues(parseYaml((await read(name)) ?? "", name, limits))) parameters.set(...entry);
  const isValues = (path: string, isLink: boolean): boolean =>
    !isLink && /values.*\.ya?ml$/.test(posix.basename(path).toLowerCase());
  const candidates = await (await filesOf(""))?.walk(directory, { wanted: isValues, entersLink: noLinks });
  return {
    name: stringAt(parseYaml((await read("Chart.yaml")) ?? "", "Chart.yaml", limits), "name"),
    valueFiles: candidates?.map(({ name }) => name) ?? [],
    values: await read("values.yaml"),
    parameters: [...parameters].map(([name, value]) => ({ name, value })).sort((a, b) => a.name.localeCompare(b.name)),
  };
}

/** Which built-in tool would render a source, and what a chart takes. No program runs. */
export function detailsOf(
  remotes: Remotes,
  source: ApplicationSource,
  others: readonly ApplicationSource[],
  limits: Limits,
): Promise<SourceDetails> {
  return withFiles(remotes, source, others, limits, async (files, filesOf) => {
    const what = `The path "${source.path}"`;
    const written = source.chart && !source.repoURL.startsWith("oci://") ? "" : joinWithin("", source.path ?? "", what);
    const directory = (await files.require(written, "directory", what)).path;
    const type = await detectTool({ source, files, directory, limits });
    return type === "Helm" ? { type, helm: await helmDetails(source, directory, filesOf, limits) } : { type };
  });
}
