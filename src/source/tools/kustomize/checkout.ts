import { posix } from "node:path";
import {
  decodeText,
  hashJson,
  isObject,
  type Json,
  type JsonObject,
  parseKustomizePlugins,
  parseYaml,
  readManifests,
  stringifyJson,
  TercetError,
} from "../../../model/index.ts";
import { KUSTOMIZATION_FILES, unsupported } from "../../render/detect.ts";
import { type Found, SourceFiles } from "../../render/files.ts";
import { noteCiphertext } from "../../sops/guard.ts";
import type { Job } from "../../render/job.ts";
import { childOf, joinWithin } from "../../paths.ts";
import { shown } from "../../fetch/registry/http.ts";
import { ChartSurvey } from "../helm/survey.ts";
import type { Scratch } from "../../scratch.ts";
import { addChart } from "./charts.ts";
import { expandKsops, type Generated, isKsops } from "./ksops.ts";
import { requirePluginOptions } from "./plugins.ts";
import {
  CHART_FIELDS,
  type Fields,
  folderOf,
  keysLike,
  KUSTOMIZATION_FIELDS,
  parseRemoteBase,
  type Place,
  PLUGIN_FIELDS,
  type RemoteBase,
  rewriteReferences,
  type Use,
  valuesLike,
} from "./references.ts";

const HTTP_URL = /^https?:\/\//i;
const INLINE = /\n|^\s*\{/;
const MANIFEST_URL = /^[^?]*\.(?:ya?ml|json)(?:\?|$)/;
const REPOSITORY_URL = /[^:]\/\/|\.git(?:[/?]|$)|\/_git\/|[?&]ref=/;
const NO_PLUGINS = '{"apiVersion": "v1", "kind": "List", "items": []}';
const DEEPEST_BASE = 100;
/** Fields that cannot change a path in the configuration of a plugin. */
const PLAIN_FIELD = /^(?:apiVersion|kind|metadata|resources|bases|namespace|namePrefix|nameSuffix)$/;

function flatten(value: Json): Json[] {
  const items = isObject(value) ? value.items : value;
  return Array.isArray(items) ? items.flatMap(flatten) : [value];
}

/** A file wins over a repository whose address reads the same, as a vendored `github.com/team/app/all.yaml` does. */
async function isLocalFile(text: string, { files, directory }: Place): Promise<boolean> {
  if (!/^(?:github\.com\/|[\w-]+@)/i.test(text)) return false;
  return (await files.find(childOf(directory, text)))?.entry.type === "file";
}

/**
 * Checks out exactly what a build reads. Every reference is resolved here, remote ones are fetched here, and each
 * kustomization is written back as it was understood, so Kustomize itself has no path out of the scratch.
 */
export class KustomizeCheckout {
  readonly job: Job;
  readonly scratch: Scratch;
  readonly survey: ChartSurvey;
  usesHelm = false;
  /** The folders of the charts in the scratch. */
  readonly charts: string[] = [];
  /** The repositories, by their folders in the scratch, that configure a plugin which is not built in. */
  readonly withPlugins = new Map<string, SourceFiles>();
  readonly #buildOptions: readonly string[];
  /** By the folder of the kustomization that runs the generators. */
  readonly #fromKsops = new Map<string, Generated>();
  readonly #done = new Set<string>();
  readonly #remotes = new Map<string, Pick<Place, "files" | "mount">>();

  constructor(job: Job, scratch: Scratch, buildOptions: readonly string[]) {
    this.#buildOptions = buildOptions;
    this.job = job;
    this.scratch = scratch;
    this.survey = new ChartSurvey(job.limits);
  }

  async addKustomization(place: Place, amend?: (kustomization: JsonObject) => void): Promise<void> {
    const [folder, name] = [folderOf(place), place.directory || "The root"];
    if (place.ancestors.includes(folder) || place.ancestors.length > DEEPEST_BASE) {
      throw new TercetError(`${name} includes itself through its bases. Break the cycle.`);
    }
    const visit = `${folder} ${place.pluginsOf ? folderOf(place.pluginsOf) : ""}`;
    if (this.#done.has(visit)) return;
    const file = await place.files.firstFile(place.directory, KUSTOMIZATION_FILES);
    if (!file) throw new TercetError(`${name} has no kustomization.yaml. Add one, or name the files in it.`);
    const last = await place.files.firstFile(place.directory, KUSTOMIZATION_FILES.toReversed());
    if (last?.name !== file.name) throw new TercetError(`${name} has both ${file.name} and ${last?.name}. Keep one.`);
    const text = decodeText(await this.job.decrypted.open(await place.files.readOne(file), file.path), file.path);
    const kustomization = parseYaml(text, file.path, this.job.limits) ?? {};
    if (!isObject(kustomization)) throw new TercetError(`${file.path} must be a map of a kustomization's fields.`);
    amend?.(kustomization);
    const unchecked = place.pluginsOf && Object.keys(kustomization).find((key) => !PLAIN_FIELD.test(key));
    if (unchecked)
      throw unsupported(
        `${file.path} uses ${unchecked} on generators or transformers, which is not supported. List them unchanged.`,
      );

    const inside = { ...place, ancestors: [...place.ancestors, folder] };
    await this.#follow(kustomization, KUSTOMIZATION_FIELDS, inside, file.path);
    for (const [field, entries] of Object.entries(this.#fromKsops.get(folder) ?? {})) {
      const [key = field] = keysLike(kustomization, field);
      if (entries.length > 0) kustomization[key] = [kustomization[key] ?? [], entries].flat();
    }
    this.#fromKsops.delete(folder);
    if (keysLike(kustomization, "helmChartInflationGenerator").length > 0) {
      throw unsupported(`${file.path}: helmChartInflationGenerator is not supported. Use helmCharts.`);
    }
    const globals = valuesLike(kustomization, "helmGlobals").filter(isObject);
    for (const chart of valuesLike(kustomization, "helmCharts").filter(isObject))
      await this.#addChart(chart, globals, inside, file.path);
    this.survey.addText(stringifyJson(kustomization));
    await this.scratch.write(childOf(folder, file.name), stringifyJson(kustomization));
    this.#done.add(visit);
  }

  async #addChart(chart: JsonObject, globals: readonly JsonObject[], place: Place, file: string): Promise<void> {
    this.usesHelm = true;
    await this.#follow(chart, CHART_FIELDS, place, file);
    await addChart(this, chart, globals, place, file);
  }

  #follow(document: JsonObject, fields: Fields, place: Place, file: string): Promise<void> {
    return rewriteReferences(document, fields, async (text, use, field) => {
      const what = `${file}: ${field} entry ${text.includes("\n") ? "" : `"${shown(text)}"`}`;
      const isSecret = field.startsWith("secretGenerator") || document.kind === "SecretGenerator";
      if (use !== "keyedFile") return this.#reference(text, use, place, what, isSecret);
      const key = text.slice(0, text.indexOf("=") + 1);
      const path = await this.#reference(text.slice(key.length), "file", place, what, isSecret);
      return (key || (HTTP_URL.test(text) ? `${posix.basename(text)}=` : "")) + path;
    });
  }

  /** Checks out what a string names, and gives the string to use in the scratch. */
  async #reference(text: string, use: Use, place: Place, what: string, isSecret: boolean): Promise<string> {
    const mayBeBase = use === "resource" || use === "plugin";
    const pluginsOf = use === "plugin" ? place : use === "resource" ? place.pluginsOf : undefined;
    // Kustomize tries inline text that it cannot use as a path. A plugin stays inline, since those run before files.
    if (use === "patch" && INLINE.test(text))
      return this.#addText(Buffer.from(text), "an inline patch", { ...place, pluginsOf }, what);
    if (use === "plugin" && INLINE.test(text)) {
      const inline = await this.#plugins(text, place, what);
      joinWithin(place.directory, inline, what);
      return inline;
    }
    const remote = mayBeBase && !(await isLocalFile(text, place)) ? parseRemoteBase(text) : undefined;
    const fetched = HTTP_URL.test(text) && (await this.#fetchFile(text, remote !== undefined));
    if (fetched) return this.#addText(fetched, shown(text), { ...place, pluginsOf }, what);
    if (remote) return this.#remoteBase(remote, { ...place, pluginsOf }, what);

    const path = joinWithin(place.directory, text, what);
    const found = await place.files.require(path, mayBeBase ? "any" : "file", what);
    if (found.entry.type === "directory") return this.#base({ ...place, directory: found.path, pluginsOf }, place);
    const content = await this.#file(found, path, place, pluginsOf);
    if (isSecret) this.job.secrets.push(content.toString(), ...(content.toString().match(/(?<==).+/g) ?? []));
    return text;
  }

  async #file(found: Found, path: string, { files, mount }: Place, pluginsOf: Place | undefined): Promise<Buffer> {
    const content = await this.job.decrypted.open(await files.readOne(found), path);
    // What is too damaged to be decrypted could still fill a generator's key.
    noteCiphertext(content, path, this.job.ciphertext);
    const target = childOf(mount, path);
    if (content.includes("{{")) this.survey.addText(content.toString());
    if (pluginsOf) await this.scratch.write(target, await this.#plugins(decodeText(content, path), pluginsOf, path));
    else if (!this.scratch.has(target)) await this.scratch.write(target, content);
    return content;
  }

  async #base(base: Place, from: Place): Promise<string> {
    await this.addKustomization(base);
    return `./${posix.relative(`/${folderOf(from)}`, `/${folderOf(base)}`)}`;
  }

  async #remoteBase({ url, path, revision }: RemoteBase, from: Place, what: string): Promise<string> {
    const snapshot = await this.job.remoteBase(url, revision);
    const repository = this.#remotes.get(snapshot.revision) ?? {
      files: new SourceFiles(await snapshot.tree(), this.job.limits),
      mount: `remote/${snapshot.revision}`,
    };
    this.#remotes.set(snapshot.revision, repository);
    this.job.shownAs.set(repository.mount, shown(url));
    const { path: directory } = await repository.files.require(joinWithin("", path, what), "directory", what);
    return this.#base({ ...from, ...repository, directory }, from);
  }

  /** Nothing for a Git repository. Where the URL does not show which it is, Kustomize too asks for a file first. */
  async #fetchFile(url: string, mayBeRepository: boolean): Promise<Buffer | undefined> {
    if (!mayBeRepository || MANIFEST_URL.test(url)) return this.job.remoteFile(url);
    if (REPOSITORY_URL.test(url)) return undefined;
    try {
      const content = await this.job.remoteFile(url);
      return readManifests(content, shown(url), this.job.limits).length > 0 ? content : undefined;
    } catch {
      return undefined;
    }
  }

  /** Puts text that is in no repository beside a kustomization, and gives the file's name. */
  async #addText(text: Buffer, shownAs: string, place: Place, what: string): Promise<string> {
    const { pluginsOf } = place;
    const content = await this.job.decrypted.open(text, shownAs);
    const name = `.${hashJson(content.toString("latin1"))}.yaml`;
    this.job.shownAs.set(name, shownAs);
    const checked = pluginsOf ? await this.#plugins(content.toString(), pluginsOf, what) : content;
    await this.scratch.write(childOf(folderOf(place), name), checked);
    return name;
  }

  #ksops(generator: JsonObject, place: Place, name: string): Promise<void> {
    const into = this.#fromKsops.get(folderOf(place)) ?? { resources: [], secretGenerator: [], configMapGenerator: [] };
    this.#fromKsops.set(folderOf(place), into);
    const add = (content: Buffer | string, path: string): Promise<string> =>
      this.#addText(Buffer.from(content), path, { ...place, pluginsOf: undefined }, name);
    return expandKsops({ job: this.job, place, name, add }, generator, into);
  }

  /** Follows the references in the configuration of built-in generators and transformers. */
  async #plugins(text: string, place: Place, name: string): Promise<string> {
    const all = parseKustomizePlugins(text, name, this.job.limits).flatMap(flatten).filter(isObject);
    for (const generator of all.filter(isKsops)) await this.#ksops(generator, place, name);
    const plugins = all.filter((plugin) => !isKsops(plugin));
    if (plugins.length === 0 && all.length > 0) return NO_PLUGINS;
    for (const plugin of plugins) {
      if (plugin.apiVersion !== "builtin") {
        requirePluginOptions(plugin, name, this.#buildOptions);
        this.withPlugins.set(place.mount, place.files);
      } else if (plugin.kind === "HelmChartInflationGenerator") await this.#addChart(plugin, [plugin], place, name);
      else await this.#follow(plugin, PLUGIN_FIELDS, place, name);
    }
    return plugins.map((plugin) => `---\n${stringifyJson(plugin)}\n`).join("");
  }
}
