import {
  type ApplicationSource,
  isObject,
  type Json,
  type JsonObject,
  objectsAt,
  parseYaml,
  stringifyJson,
  TercetError,
} from "../../../model/index.ts";
import { childOf } from "../../paths.ts";
import { KUSTOMIZATION_FILES, requireEnabled } from "../../render/detect.ts";
import type { Job, LocatedSource, ToolOutput } from "../../render/job.ts";
import type { Program } from "../../render/programs.ts";
import type { Part } from "../../parse/part.ts";
import { renderWithGenerated } from "../helm/generated.ts";
import { capabilityArguments, findHelm } from "../helm/render.ts";
import { confineSchemas } from "../helm/schemas.ts";
import { KustomizeCheckout } from "./checkout.ts";
import { componentsOf } from "./components.ts";
import { buildOptions, prepareForPlugins } from "./plugins.ts";
import { folderOf, type Place } from "./references.ts";

type KustomizeOptions = NonNullable<ApplicationSource["kustomize"]>;

function findKustomize(job: Job, version: string | undefined): Promise<Program> {
  if (!version) return job.program(["kustomize"], "Run `tercet sandbox install kustomize`, or put kustomize on PATH.");
  const key = `kustomize.path.${version}`;
  const path = job.setting(key);
  if (!path)
    throw new TercetError(
      `kustomize.version is "${version}", but argocd-cm has no ${key}. Add it, or remove the version.`,
    );
  return job.program([path], `Correct ${key} in argocd-cm.`);
}

/** An image or a label cannot hold a `$`, so an unknown variable gives nothing there, as in Argo CD. */
const expandName = (job: Job, text: string): string => job.expand(text, () => "");

const imagesOf = (job: Job, { images = [] }: KustomizeOptions): string[] =>
  images.map((image) => expandName(job, image));

/** The `kustomize edit` commands that apply the source's fields, in Argo CD's order. */
function editsFor(job: Job, options: KustomizeOptions): string[][] {
  const pairs = (map: Record<string, string> | undefined, expand: (value: string) => string): string[] =>
    Object.entries(map ?? {}).map(([key, value]) => `${key}:${expand(value)}`);
  const flag = (name: string, isSet: boolean | undefined): string[] => (isSet ? [name] : []);
  const labelFlags = [
    ...flag("--force", options.forceCommonLabels),
    ...flag("--without-selector", options.labelWithoutSelector),
    ...flag("--include-templates", options.labelIncludeTemplates),
  ];
  const edits: [command: string[], operands: (string | undefined)[]][] = [
    [["set", "nameprefix"], [options.namePrefix]],
    [["set", "namesuffix"], [options.nameSuffix]],
    [["set", "image"], imagesOf(job, options)],
    [["set", "replicas"], (options.replicas ?? []).map(({ name, count }) => `${name}=${count}`)],
    [["add", "label", ...labelFlags], pairs(options.commonLabels, (value) => expandName(job, value))],
    [
      ["add", "annotation", ...flag("--force", options.forceCommonAnnotations)],
      pairs(options.commonAnnotations, (value) => (options.commonAnnotationsEnvsubst ? job.expand(value) : value)),
    ],
    [["set", "namespace"], [options.namespace]],
  ];
  return edits.flatMap(([command, given]) => {
    const operands = given.flatMap((operand) => operand || []);
    return operands.length > 0 ? [["edit", ...command, "--", ...operands]] : [];
  });
}

function append(kustomization: JsonObject, field: string, items: readonly Json[]): void {
  const present = [kustomization[field] ?? []].flat();
  if (items.length > 0) kustomization[field] = [...new Set([...present, ...structuredClone(items)])];
}

async function helmArguments(
  checkout: KustomizeCheckout,
  program: Program,
  options: KustomizeOptions,
  given: readonly string[],
): Promise<string[]> {
  const { job, usesHelm, survey } = checkout;
  if (!usesHelm) return [];
  if (!given.some((option) => /^--enable-helm(?:=true)?$/.test(option))) {
    throw new TercetError(
      "The kustomization uses helmCharts. To allow that, add --enable-helm to kustomize.buildOptions in argocd-cm.",
    );
  }
  const hasOwnHelm = given.some((option) => option.startsWith("--helm-command"));
  // Kustomize refuses Helm 4 before 5.8.1, and has no flags for capabilities before 5.3.
  const helm = hasOwnHelm
    ? undefined
    : await findHelm(job, /v(?:[1-4]\.|5\.[0-7]\.|5\.8\.0)/.test(program.version) ? "v3" : "");
  const capabilities = /v(?:[1-4]|5\.[0-2])\./.test(program.version)
    ? []
    : await capabilityArguments(job, options, survey, "--helm-");
  return [...(helm ? [`--helm-command=${helm.path}`] : []), ...capabilities];
}

export async function renderKustomize(job: Job, located: LocatedSource): Promise<ToolOutput> {
  requireEnabled(job, "kustomize");
  const { source, files, directory } = located;
  const options = source.kustomize ?? {};
  const program = await findKustomize(job, options.version);
  const given = buildOptions(job, options.version);
  const checkout = new KustomizeCheckout(job, await job.scratch(), given);
  const place = { files, mount: "repo", directory, ancestors: [] };
  const components = await componentsOf(located, options);
  await checkout.addKustomization(place, (kustomization) => {
    append(kustomization, "patches", (options.patches ?? []) as Json[]);
    append(kustomization, "components", components);
  });
  await confineSchemas(job, checkout.charts);
  for (const edit of editsFor(job, options)) await job.run(program, edit, folderOf(place), { changesFiles: true });
  await overrideRenamedImages(job, place, imagesOf(job, options));

  const env = await prepareForPlugins(job, checkout.withPlugins);
  const args = ["build", ".", ...given, ...(await helmArguments(checkout, program, options, given))];
  const origin = childOf(directory, "kustomization.yaml");
  const build = async (): Promise<Part> => {
    // Remote bases are in the scratch already.
    const output = await job.run(program, args, folderOf(place), { env: { ...env, GIT_ALLOW_PROTOCOL: "none" } });
    return job.manifests(output, { type: "kustomize", origin });
  };
  const varies = checkout.usesHelm && checkout.survey.mayVary;
  return renderWithGenerated(job, { charts: checkout.charts, varies }, build);
}

/** Of `name:tag`, `name@digest` or `name=other:tag`. A colon before the last slash belongs to a port. */
const nameIn = (override: string): string =>
  override.includes("=") ? override.slice(0, override.indexOf("=")) : override.replace(/(?::[^/@]*)?(?:@.*)?$/, "");

/** The overrides that run before the entry which gives an image the name that they look for. */
function tooEarly(entries: readonly JsonObject[], overrides: readonly string[]): JsonObject[] {
  const names = new Set<unknown>(overrides.map(nameIn));
  return entries.filter(
    ({ name }, at) => names.has(name) && entries.slice(at + 1).some(({ newName }) => newName === name),
  );
}

/**
 * `kustomize edit set image` sorts the entries by name, and a build runs them in turn. So whether an override of a
 * renamed image counts would depend on the alphabet. Such an override is run once more, at the end.
 */
async function overrideRenamedImages(job: Job, place: Place, overrides: readonly string[]): Promise<void> {
  if (overrides.length === 0) return;
  const scratch = await job.scratch();
  const paths = KUSTOMIZATION_FILES.map((name) => childOf(folderOf(place), name));
  for await (const { name, content } of scratch.contents((each) => paths.includes(each))) {
    const kustomization = parseYaml(content.toString(), name, job.limits);
    const entries = objectsAt(kustomization, "images");
    const again = tooEarly(entries, overrides);
    if (isObject(kustomization) && again.length > 0)
      await scratch.write(name, stringifyJson({ ...kustomization, images: [...entries, ...again] }));
  }
}
