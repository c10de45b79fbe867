import {
  decodeText,
  isObject,
  type JsonObject,
  parseYamlDocuments,
  stringAt,
  TercetError,
  unlessRefused,
} from "../../../model/index.ts";
import { filterInSlices } from "../../../platform/index.ts";
import type { LocatedSource } from "../job.ts";
import { childOf } from "../../paths.ts";
import { KUSTOMIZATION_FIELDS } from "../../tools/kustomize/references.ts";
import { isNearName } from "./names.ts";

const BUILDS = new Set(["helmCharts", ...Object.keys(KUSTOMIZATION_FIELDS).map((field) => field.split(".")[0])]);

/** The content decides: Flux's Kustomization and HelmChart are manifests, and often lie in files of such names. */
const TOOL_FILES = {
  "kustomization.yaml": {
    names: ["kustomization.yaml", "kustomization.json", "kustomize.yaml"],
    fits: (document: JsonObject) =>
      stringAt(document, "apiVersion")?.startsWith("kustomize.config.k8s.io/") ??
      Object.keys(document).some((key) => BUILDS.has(key) && Array.isArray(document[key])),
  },
  "Chart.yaml": {
    names: ["Chart.yaml"],
    fits: ({ kind, name, version }: JsonObject) => kind === undefined && name !== undefined && version !== undefined,
  },
};

/** Without the file that chooses its tool, a folder would be read as plain files, and give other objects. */
export async function refuseMisnamed(
  { files, directory, limits }: LocatedSource,
  wanted: keyof typeof TOOL_FILES,
): Promise<void> {
  const { names, fits } = TOOL_FILES[wanted];
  const listed = await files.list(directory);
  for (const { name } of await filterInSlices(listed, (it) => names.some((each) => isNearName(it.name, each)))) {
    const file = await files.firstFile(directory, [name]);
    if (!file || file.entry.size > limits.documentBytes) continue;
    const content = await files.readOne(file);
    const document = unlessRefused(() => parseYamlDocuments(decodeText(content, ""), "", limits))?.[0]?.value;
    if (!isObject(document) || !fits(document)) continue;
    throw new TercetError(
      `"${childOf(directory, name)}" is not read, so the folder would give other objects. Rename it to ${wanted}, or remove it.`,
    );
  }
}
