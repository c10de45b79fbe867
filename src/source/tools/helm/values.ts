import {
  type ApplicationSource,
  compileGlob,
  displayUrl,
  isTypoOf,
  stringifyJson,
  TercetError,
} from "../../../model/index.ts";
import { unsupported } from "../../render/detect.ts";
import type { Found, SourceFiles } from "../../render/files.ts";
import type { Job, LocatedSource } from "../../render/job.ts";
import { childOf, joinWithin } from "../../paths.ts";
import { spellingsOfEnding } from "../../render/slips/names.ts";
import { valuesFromCluster } from "./values-from.ts";

export type HelmOptions = NonNullable<ApplicationSource["helm"]>;

type ValueFile =
  | { readonly url: string }
  | {
      readonly files: SourceFiles;
      readonly ref: string;
      readonly found: Found;
      readonly isGlobMatch?: boolean;
      /** Set for a file that is not read, and was most likely meant. */
      readonly nearMiss?: string;
    };

const GLOB = /[*?[]/;
const HELM_SECRETS = /^(?:(?:secrets?|sops):\/\/|secrets\+(?:age|gpg)-import(?:-kubernetes)?:\/\/[^?]*\?)(.*)$/s;
const URL_SCHEME = /^([a-z][a-z\d+.-]*):\/\//i;

/** Helm splits `--set` at commas, except in its list form `{a,b}`. */
const escapeCommas = (value: string): string =>
  value.startsWith("{") && value.endsWith("}") ? value : value.replace(/(?<!\\),/g, "\\,");

function checkScheme(job: Job, url: string, scheme: string): void {
  if (!job.settingValue("helm.valuesFileSchemes").includes(scheme)) {
    throw new TercetError(
      `The value file ${displayUrl(url)} has a scheme that helm.valuesFileSchemes in argocd-cm does not list.`,
    );
  }
  if (scheme !== "http" && scheme !== "https") {
    throw unsupported(
      `The value file ${displayUrl(url)} needs a Helm plugin for ${scheme}://, and those are not supported.`,
    );
  }
}

/** The matches, and the files that miss only by their ending. */
async function matchGlob(files: SourceFiles, pattern: string): Promise<{ found: Found; nearMiss?: string }[]> {
  const segments = pattern.split("/");
  const fixed = segments.findIndex((segment) => GLOB.test(segment));
  const base = await files.find(segments.slice(0, fixed).join("/"));
  if (base?.entry.type !== "directory") return [];
  const rest = segments.slice(fixed).join("/");
  const depth = rest.includes("**") ? Infinity : segments.length - fixed - 1;
  const matches = compileGlob(rest, { segments: true });
  const near = await files.walk(base.path, {
    depth,
    wanted: (name) => matches(name) || spellingsOfEnding(name).some(matches),
  });
  return near.map((found) => ({
    found,
    nearMiss: matches(found.name)
      ? undefined
      : `"${found.path}" is not read: its ending is not that of "${pattern}". Rename it.`,
  }));
}

/** As in Argo CD, an unknown variable in a path gives nothing. */
function expandPath(job: Job, text: string): string {
  return job.expand(text, (name) => {
    const meant = [...job.input.environment.keys()].find((known) => isTypoOf(name, known));
    const isMended = meant && job.nearMiss(`The value file "${text}" uses $${name}, which is empty. Write $${meant}.`);
    return isMended ? job.expand(`$${meant}`) : "";
  });
}

/** The file in one of helm-secrets' forms. The key that such a form names is not used: keys belong to projects. */
function withoutHelmSecrets(entry: string): { written: string; optional: boolean } {
  const [, rest] = HELM_SECRETS.exec(entry) ?? [];
  if (rest === undefined) return { written: entry, optional: false };
  const [, optional, backend = "sops", written = ""] = /^(\?)?(?:(\w+)!)?(.*)$/s.exec(rest) ?? [];
  if (backend !== "sops")
    throw unsupported(`The value file "${entry}" needs helm-secrets' backend ${backend}. Only sops is supported.`);
  return { written, optional: Boolean(optional) };
}

async function resolve(
  job: Job,
  located: LocatedSource,
  entry: string,
  given: { globs: boolean; optional: boolean },
): Promise<ValueFile[]> {
  const { written, optional } = withoutHelmSecrets(entry);
  const mode = { ...given, optional: given.optional || optional };
  const mayRefer = job.input.request.sources.length > 1 || job.input.snapshots.size > 1;
  const ref = (mayRefer && /^\$(?!ARGOCD_)([\w-]+)\//.exec(written)?.[1]) || "";
  const text = expandPath(job, ref ? written.slice(ref.length + 1) : written);
  const scheme = URL_SCHEME.exec(text)?.[1]?.toLowerCase();
  if (scheme) {
    checkScheme(job, text, scheme);
    return [{ url: text }];
  }
  const what = `The value file "${written}"`;
  const files = await job.files(ref);
  const path = joinWithin(text.startsWith("/") ? "" : located.directory, text.replace(/^\/+/, ""), what);
  if (mode.globs && GLOB.test(text) && GLOB.test(path)) {
    const matches = await matchGlob(files, path);
    if (matches.every(({ nearMiss }) => nearMiss) && !mode.optional)
      throw new TercetError(`${what} matches nothing. Fix it, or set ignoreMissingValueFiles.`);
    return matches.map((match) => ({ files, ref, ...match, isGlobMatch: true }));
  }
  if (mode.optional && !(await files.find(path))) {
    const found = await files.findNear(path);
    const nearMiss = `${what} does not exist and is skipped, but "${found?.path}" does. Correct one of the names.`;
    return found ? [{ files, ref, found, nearMiss }] : [];
  }
  return [{ files, ref, found: await files.require(path, "file", what) }];
}

const nameOf = (file: ValueFile): string =>
  "url" in file ? displayUrl(file.url) : childOf(file.ref && `$${file.ref}`, file.found.path);

/** A file that another entry names has not been missed. */
function withoutNearMisses(job: Job, all: readonly ValueFile[]): ValueFile[] {
  const missOf = (file: ValueFile): string | undefined => ("url" in file ? undefined : file.nearMiss);
  const read = new Set(all.filter((file) => !missOf(file)).map(nameOf));
  return all.filter((file) => {
    const message = missOf(file);
    return !message || (!read.has(nameOf(file)) && job.nearMiss(message));
  });
}

/** A file counts once. One that is named keeps its own place, wherever a glob also matches it. */
function withoutRepeats(all: readonly ValueFile[]): ValueFile[] {
  const idOf = (file: ValueFile): string => ("url" in file ? file.url : nameOf(file));
  const isMatch = (file: ValueFile): boolean => !("url" in file) && file.isGlobMatch === true;
  const named = new Set(all.filter((file) => !isMatch(file)).map(idOf));
  const kept = all.filter((file) => !isMatch(file) || !named.has(idOf(file)));
  const ids = kept.map(idOf);
  return kept.filter((file, index) => ids.indexOf(idOf(file)) === index);
}

/** Puts content under a neutral name, since Helm reads commas, `-` and URLs in a file's name as instructions. */
async function place(job: Job, content: Buffer | string, shownAs: string): Promise<string> {
  const opened = await job.decrypted.open(Buffer.from(content), shownAs);
  const path = `values/${job.shownAs.size}.yaml`;
  job.shownAs.set(path, shownAs);
  await (await job.scratch()).write(path, opened);
  return path;
}

function contentOf(job: Job, file: ValueFile): Promise<Buffer> {
  return "url" in file ? job.remoteFile(file.url) : file.files.readOne(file.found);
}

/** The last of each name. */
const byName = <T extends { name?: string }>(items: readonly T[]): T[] => [
  ...new Map(items.filter((item) => item.name).map((item) => [item.name, item])).values(),
];

async function fileParameterArguments(job: Job, located: LocatedSource, helm: HelmOptions): Promise<string[]> {
  const args: string[] = [];
  for (const { name = "", path = "" } of byName(helm.fileParameters ?? [])) {
    if (/[=,\\]/.test(name.replace(/\\[\s\S]/g, ""))) {
      throw new TercetError(
        `The file parameter name "${name}" holds "=", "," or a last "\\". Put a backslash before it.`,
      );
    }
    for (const file of await resolve(job, located, path, { globs: false, optional: false })) {
      const content = await contentOf(job, file);
      job.secrets.push(content.toString());
      args.push(`--set-file=${name}=${await place(job, content, nameOf(file))}`);
    }
  }
  return args;
}

/** The arguments that give a chart its values. Helm's own order among its flags is the precedence that Argo CD has. */
export async function valueArguments(job: Job, located: LocatedSource, helm: HelmOptions): Promise<string[]> {
  const mode = { globs: true, optional: helm.ignoreMissingValueFiles === true };
  const files: ValueFile[] = [];
  for (const written of helm.valueFiles ?? []) files.push(...(await resolve(job, located, written, mode)));
  const args: string[] = [];
  for (const file of withoutRepeats(withoutNearMisses(job, files)))
    args.push(`--values=${await place(job, await contentOf(job, file), nameOf(file))}`);
  for (const { text, shownAs } of await valuesFromCluster(job))
    args.push(`--values=${await place(job, text, shownAs)}`);

  const inline = helm.valuesObject ? stringifyJson(helm.valuesObject) : helm.values;
  if (inline)
    args.push(`--values=${await place(job, inline, helm.valuesObject ? "helm.valuesObject" : "helm.values")}`);
  for (const forceString of [false, true]) {
    const parameters = (helm.parameters ?? []).filter((parameter) => Boolean(parameter.forceString) === forceString);
    for (const { name, value = "" } of byName(parameters)) {
      args.push(`--set${forceString ? "-string" : ""}=${name}=${escapeCommas(job.expand(value))}`);
    }
  }
  return [...args, ...(await fileParameterArguments(job, located, helm))];
}
