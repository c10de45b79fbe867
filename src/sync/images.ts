import {
  isObject,
  type Json,
  type KubeObject,
  markedValues,
  maskText,
  objectsAt,
  secretFinder,
  stringAt,
} from "../model/index.ts";

/** An image's name may have a decrypted value in it. */
export function shownImages(object: KubeObject | undefined): string[] {
  const finder = secretFinder(object ? markedValues([object]) : []);
  return imagesIn(object).map((image) => finder.replace(image, () => maskText()));
}

/** The images of a pod, or of the pods that a workload makes. */
export function imagesIn(value: Json | undefined, depth = 0): string[] {
  if (!isObject(value) || depth > 4) return [];
  const containers = [...objectsAt(value, "initContainers"), ...objectsAt(value, "containers")];
  const nested = ["spec", "template", "jobTemplate"].flatMap((field) => imagesIn(value[field], depth + 1));
  return [...containers.flatMap((container) => stringAt(container, "image") ?? []), ...nested];
}
