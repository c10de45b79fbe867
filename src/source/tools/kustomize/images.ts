import { isObject, type JsonObject, objectsAt, parseYaml, stringifyJson } from "../../../model/index.ts";
import { KUSTOMIZATION_FILES } from "../../render/detect.ts";
import { childOf } from "../../paths.ts";
import { type KustomizeCheckout } from "./checkout.ts";
import { folderOf, type Place } from "./references.ts";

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
export async function overrideRenamedImages(
  { job, scratch }: KustomizeCheckout,
  place: Place,
  overrides: readonly string[],
): Promise<void> {
  if (overrides.length === 0) return;
  const paths = KUSTOMIZATION_FILES.map((name) => childOf(folderOf(place), name));
  for await (const { name, content } of scratch.contents((each) => paths.includes(each))) {
    const kustomization = parseYaml(content.toString(), name, job.limits);
    const entries = objectsAt(kustomization, "images");
    const again = tooEarly(entries, overrides);
    if (isObject(kustomization) && again.length > 0)
      await scratch.write(name, stringifyJson({ ...kustomization, images: [...entries, ...again] }));
  }
}
