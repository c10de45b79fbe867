import { setTimeout as delay } from "node:timers/promises";
import type { Inspection } from "../../controller/index.ts";
import { decryptedIn } from "../../diff/index.ts";
import { isMarked, type KubeObject, markedValuesBelow } from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";

/** A tree must not wait for a repository that hangs. */
const PATIENCE_MS = 5000;

/**
 * The manifests that hold decrypted values. A live object has marks of its own once Tercet has written it, but one that
 * Argo CD has deployed has none yet. Without a render, the live objects' marks are all there is.
 */
export async function markedInGit(inspection: Inspection): Promise<KubeObject[]> {
  const { spec, status } = inspection.application;
  const revisions = revisionsOf(status?.sync);
  if (!revisions?.every(Boolean) || status?.sync?.status === "Unknown") return [];
  const rendering = inspection.render({ revisions }).catch(() => undefined);
  const rendered = await Promise.race([rendering, delay(PATIENCE_MS, undefined, { ref: false })]);
  const objects = rendered?.hasMarks ? rendered.objects().map(({ object }) => object) : [];
  const { namespace } = spec.destination;
  // The scope of a kind is not known here, so each is given both ways.
  return objects
    .filter(isMarked)
    .flatMap((object) => [object, { ...object, metadata: { namespace, ...object.metadata } }]);
}

/** The decrypted values that the objects of a tree hold, by their own marks and by those of their manifests. */
export function decryptedInTree(objects: readonly KubeObject[], manifests: readonly KubeObject[]): string[] {
  const all = [...objects, ...manifests];
  const made = objects.filter(({ metadata }) => metadata.ownerReferences?.length);
  return [...new Set([...decryptedIn(all), ...markedValuesBelow(all, made)])];
}
