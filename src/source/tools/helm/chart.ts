import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import {
  decodeText,
  type JsonObject,
  objectsAt,
  own,
  parseYaml,
  stringAt,
  stringifyJson,
  TercetError,
} from "../../../model/index.ts";
import { readArchive } from "../../archive.ts";
import type { SourceFiles, WalkedFile } from "../../render/files.ts";
import { noteCiphertext } from "../../sops/guard.ts";
import type { Job } from "../../render/job.ts";
import { childOf, joinWithin } from "../../paths.ts";
import { noteMisnamedInChart } from "../../render/slips/chart-files.ts";
import { highestMatch } from "../../fetch/version-range.ts";
import type { Program } from "../../render/programs.ts";
import type { ChartSurvey } from "./survey.ts";

/** A chart's directory in a repository, and its place in the scratch. */
export interface ChartCheckout {
  readonly job: Job;
  readonly files: SourceFiles;
  readonly directory: string;
  readonly folder: string;
  readonly survey: ChartSurvey;
}

interface Dependency {
  readonly name: string;
  readonly version: string;
  readonly repository: string;
}

const LOCAL = "file://";
const DEFAULT_VALUES = /^(?:charts\/[^/]+\/)*values\.yaml$/;

function toDependency(entry: JsonObject): Dependency {
  const version = own(entry, "version");
  return {
    name: stringAt(entry, "name") ?? "",
    version: typeof version === "string" || typeof version === "number" ? String(version) : "",
    repository: stringAt(entry, "repository") ?? "",
  };
}

async function readYaml({ files, job }: ChartCheckout, file: WalkedFile): Promise<unknown> {
  return parseYaml(decodeText(await files.readOne(file), file.path), file.path, job.limits);
}

/** Those of the first file that has any. */
async function dependenciesIn(chart: ChartCheckout, names: readonly string[]): Promise<Dependency[]> {
  for (const name of names) {
    const file = await chart.files.firstFile(chart.directory, [name]);
    const dependencies = file ? objectsAt(await readYaml(chart, file), "dependencies") : [];
    if (dependencies.length > 0) return dependencies.map(toDependency);
  }
  return [];
}

/** The name of the chart that a file in `charts/` holds or describes. */
async function subchartName(chart: ChartCheckout, file: WalkedFile): Promise<string | undefined> {
  if (/^charts\/[^/]+\/Chart\.yaml$/.test(file.name)) return stringAt(await readYaml(chart, file), "name");
  if (!/^charts\/[^/]+\.tgz$/.test(file.name)) return undefined;
  for await (const { path, content } of readArchive(await chart.files.readOne(file), file.path, chart.job.limits)) {
    if (/^[^/]+\/Chart\.yaml$/.test(path)) return stringAt(parseYaml(content.toString(), file.path), "name");
  }
  return undefined;
}

function copyFiles(chart: ChartCheckout, chosen: readonly WalkedFile[]): Promise<void> {
  chart.files.checkSizes(chosen);
  const bytes = chosen.reduce((sum, { entry }) => sum + entry.size, 0);
  return chart.job.holding(bytes, () => copyAndSurvey(chart, chosen));
}

async function copyAndSurvey(
  { job, files, folder, survey }: ChartCheckout,
  chosen: readonly WalkedFile[],
): Promise<void> {
  const contents = await (await job.scratch()).copy(files, chosen, folder);
  for (const [index, { name, path }] of chosen.entries()) {
    const content = contents[index] as Buffer;
    const opened = DEFAULT_VALUES.test(name) ? await job.decrypted.open(content, path) : content;
    if (opened === content) noteCiphertext(content, path, job.ciphertext);
    else await (await job.scratch()).write(childOf(folder, name), opened);
    await survey.addFile(name, opened);
  }
}

const filesOf = async ({ job, files, directory }: ChartCheckout): Promise<WalkedFile[]> =>
  noteMisnamedInChart(job, directory, await files.walk(directory));

/** Checks out a chart's own files, with symlinks replaced by what they name. */
export async function copyChart(chart: ChartCheckout): Promise<void> {
  await copyFiles(chart, await filesOf(chart));
}

function lockedVersion(dependency: Dependency, locks: readonly Dependency[]): string {
  const locked = locks.filter(({ name }) => name === dependency.name).map(({ version }) => version);
  if (locked.length === 0 || locked.includes(dependency.version)) return dependency.version;
  const version = highestMatch(dependency.version || "*", locked);
  if (version) return version;
  throw new TercetError(
    `Chart.lock has ${dependency.name} ${locked.join(", ")}, but Chart.yaml asks for ${dependency.version}. Run \`helm dependency update\` and commit the result.`,
  );
}

async function addRemoteDependencies(chart: ChartCheckout, dependencies: readonly Dependency[]): Promise<void> {
  const locks = await dependenciesIn(chart, ["requirements.lock", "Chart.lock"]);
  const added = new Set<string>();
  for (const dependency of dependencies) {
    const { name, repository } = dependency;
    const version = lockedVersion(dependency, locks);
    const id = `${repository} ${name} ${version}`;
    if (added.has(id)) continue;
    added.add(id);
    const archive = await chart.job.remoteChart(repository, name, version);
    const target = `charts/${name.replace(/[^\w-]/g, "-")}-fetched-${added.size}.tgz`;
    await chart.survey.addFile(target, archive);
    await (await chart.job.scratch()).write(childOf(chart.folder, target), archive);
  }
}

/**
 * Helm packs these, for an empty chart that depends on nothing else. So each is checked against its version and
 * keeps to its own `.helmignore`, and the parent's does not reach into it.
 */
async function addLocalDependencies(chart: ChartCheckout, local: readonly Dependency[], helm: Program): Promise<void> {
  if (local.length === 0) return;
  const { job, files, directory } = chart;
  const dependencies: (Dependency & { alias: string })[] = [];
  for (const { name, repository, version } of local) {
    const what = `The dependency ${name} at ${repository}`;
    const written = joinWithin(directory, repository.slice(LOCAL.length), what);
    const { path } = await files.require(written, "directory", what);
    const folder = childOf("repo", path);
    await copyChart({ ...chart, directory: path, folder });
    const copy = `${LOCAL}../${folder}`;
    job.shownAs.set(`"${copy}"`, `"${repository}"`);
    dependencies.push({ name, alias: `d${dependencies.length}`, version: version || ">=0.0.0-0", repository: copy });
  }
  const scratch = await job.scratch();
  await scratch.write(
    "packer/Chart.yaml",
    stringifyJson({ apiVersion: "v2", name: "packer", version: "1.0.0", dependencies }),
  );
  await job.run(helm, ["dependency", "update", "--skip-refresh"], "packer", { changesFiles: true });
  const packed = scratch.path("packer/charts");
  for (const name of await readdir(packed))
    await scratch.write(childOf(chart.folder, `charts/${name}`), await readFile(join(packed, name)));
}

/** Checks out a chart and, if any dependency is missing from `charts/`, does what `helm dependency build` would. */
export async function checkOutChart(chart: ChartCheckout, helm: Program): Promise<void> {
  await chart.files.require(childOf(chart.directory, "Chart.yaml"), "file", childOf(chart.directory, "Chart.yaml"));
  const all = await filesOf(chart);
  const wanted = await dependenciesIn(chart, ["requirements.yaml", "Chart.yaml"]);
  const vendored = new Map<WalkedFile, string | undefined>();
  for (const file of wanted.length > 0 ? all : []) vendored.set(file, await subchartName(chart, file));
  const present = new Set(vendored.values());
  if (wanted.every(({ name }) => present.has(name))) return copyFiles(chart, all);

  const isArchive = (file: WalkedFile): boolean => file.name.endsWith(".tgz");
  const unpacked = new Set([...vendored].filter(([file]) => !isArchive(file)).map(([, name]) => name));
  const fetched = wanted.filter(({ name, repository }) => repository && !unpacked.has(name));
  const isReplaced = (file: WalkedFile): boolean =>
    isArchive(file) && fetched.some(({ name }) => name === vendored.get(file));
  const kept = all.filter((file) => !isReplaced(file));
  await copyFiles(chart, kept);

  const local = fetched.filter(({ repository }) => repository.startsWith(LOCAL));
  const remote = fetched.filter((dependency) => !local.includes(dependency));
  await addLocalDependencies(chart, local, helm);
  await addRemoteDependencies(chart, remote);
}
