import { setTimeout as delay } from "node:timers/promises";
import type { Inspection } from "../../controller/index.ts";
import { decryptedIn } from "../../diff/index.ts";
import {
  type Application,
  isMarked,
  type KubeObject,
  mapMembers,
  markedValuesBelow,
  maskText,
  operationNote,
  problemOf,
  sourcesOf,
} from "../../model/index.ts";
import { maySeeSecrets } from "../../source/index.ts";
import { type Pinned, pinnedTo, revisionsOf } from "../../sync/index.ts";
import type { Backend } from "../backend.ts";

/** A tree must not wait for a repository that hangs. */
const PATIENCE_MS = 5000;

/** Tercet's last sync has written every object, and so has marked those that need it. */
function isMarkedThroughout(application: Application): boolean {
  const [note, state] = [operationNote(application), application.status?.operationState];
  const { resources, dryRun, syncOptions = application.spec.syncPolicy?.syncOptions } = state?.operation.sync ?? {};
  const isPartial = resources?.length || dryRun || syncOptions?.includes("ApplyOutOfSyncOnly=true");
  return note !== undefined && !note.inherited && state?.phase === "Succeeded" && !isPartial;
}

/** What was last compared or, where that has failed, last deployed. */
function lastKnown({ spec, status }: Application): Pinned | undefined {
  const [compared, deployed] = [revisionsOf(status?.sync), status?.history?.at(-1)];
  if (compared?.every(Boolean)) return pinnedTo(spec, compared);
  return (
    revisionsOf(deployed) &&
    deployed &&
    pinnedTo(sourcesOf(deployed).length > 0 ? deployed : spec, revisionsOf(deployed))
  );
}

/**
 * The manifests that hold decrypted values. A live object has marks of its own once Tercet has written it, but one that
 * Argo CD has deployed has none yet. It gives "unknown" where there may be such an object, and no render tells which.
 */
export async function markedInGit(inspection: Inspection, backend: Backend): Promise<KubeObject[] | "unknown"> {
  const { application } = inspection;
  const maySee = async (): Promise<boolean> =>
    maySeeSecrets(application, (await backend.home(application.spec.project)).repositories);
  const isCompared = revisionsOf(application.status?.sync) !== undefined;
  // A controller that has rendered it without a key has met no encrypted file.
  if (isCompared ? backend.shared && !(await maySee()) : isMarkedThroughout(application)) return [];
  const pinned = lastKnown(application);
  const rendered = await Promise.race([
    pinned && inspection.render(pinned).catch((error: unknown) => problemOf(error)?.code),
    delay(PATIENCE_MS, undefined, { ref: false }),
  ]);
  if (typeof rendered !== "object")
    return !isMarkedThroughout(application) && (rendered === "no-key" || (await maySee())) ? "unknown" : [];
  const objects = rendered.hasMarks ? rendered.objects().map(({ object }) => object) : [];
  const { namespace } = application.spec.destination;
  // The scope of a kind is not known here, so each is given both ways.
  return objects
    .filter(isMarked)
    .flatMap((object) => [object, { ...object, metadata: { namespace, ...object.metadata } }]);
}

const hidden = (value: unknown): unknown =>
  ["string", "number", "bigint"].includes(typeof value) ? maskText() : mapMembers(value, hidden);

/** For an object of which any value may be a decrypted one. */
export function withoutValues({ apiVersion, kind, metadata, ...content }: KubeObject): KubeObject {
  const { labels, annotations } = metadata;
  const own = { ...metadata, ...(hidden({ labels, annotations }) as object), managedFields: undefined };
  return { apiVersion, kind, metadata: own, ...(hidden(content) as object) };
}

/** The decrypted values that the objects of a tree hold, by their own marks and by those of their manifests. */
export function decryptedInTree(objects: readonly KubeObject[], manifests: readonly KubeObject[]): string[] {
  const all = [...objects, ...manifests];
  const made = objects.filter(({ metadata }) => metadata.ownerReferences?.length);
  return [...new Set([...decryptedIn(all), ...markedValuesBelow(all, made)])];
}
