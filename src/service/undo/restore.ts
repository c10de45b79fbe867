import pLimit from "p-limit";
import {
  type ApplicationRef,
  RequestRefused,
  type Restoration,
  type RestorePreview,
  type RestoreRequest,
  type SavedObjects,
} from "../../api/index.ts";
import { type Context, PARALLEL_REQUESTS, placeOf, restoreObjects, runsOnce } from "../../engine/index.ts";
import { type Copy, type Home, knownClusters, type SavedBundle } from "../../home/index.ts";
import {
  type Application,
  describeKey,
  formatDuration,
  hashJson,
  isNamespace,
  keyId,
  keyOf,
  keyOfStatus,
  kindId,
  messageOf,
  type ObjectKey,
  type RestoredObject,
  type SavedObject,
  stringAt,
  timestamp,
} from "../../model/index.ts";
import { groupBy } from "../../views/index.ts";
import { type CallerAccess, denied, projectOf } from "../caller-access.ts";
import { withoutCredentials } from "../redact.ts";
import { type Saved, savedOf, standIn } from "./saved.ts";

interface Candidate extends Copy {
  readonly key: ObjectKey;
  readonly bundle: SavedBundle;
  readonly from: Application;
}

/** The newest copy of each object. */
function candidatesOf({ application, bundles }: Saved): Candidate[] {
  const found = new Map<string, Candidate>();
  for (const bundle of bundles) {
    const from = standIn(bundle.origin, application);
    for (const copy of bundle.copies) {
      const key = keyOf(copy.object);
      const id = `${bundle.origin.destination.server} ${keyId(key)}`;
      if (!found.has(id)) found.set(id, { ...copy, key, bundle, from });
    }
  }
  return [...found.values()];
}

/** With the cluster's name in place of its address, for as long as that name means the same server. */
function placed({ from, bundle: { origin } }: Candidate, home: Home): Application {
  const { server, namespace } = origin.destination;
  const isSame = knownClusters(home).some((each) => each.name === origin.cluster && each.server === server);
  return isSame ? { ...from, spec: { ...from.spec, destination: { name: origin.cluster, namespace } } } : from;
}

/** Opens each destination that these have come from, under its project's present rules. */
async function atOrigins<T>(
  { backend }: CallerAccess,
  candidates: readonly Candidate[],
  work: (context: Context, here: Candidate[]) => Promise<T[]>,
  otherwise: (each: Candidate, error: unknown) => T,
): Promise<T[]> {
  const results: T[][] = [];
  const home = await backend.home();
  for (const [, here] of groupBy(candidates, (each) => JSON.stringify(placed(each, home).spec))) {
    const done =
      here[0] && backend.inspect(placed(here[0], home), async (inspection) => work(inspection.context(), here));
    results.push((await done?.catch((error: unknown) => here.map((each) => otherwise(each, error)))) ?? []);
  }
  return results.flat();
}

const listed = ({ key, object, contained, bundle }: Candidate, exists?: boolean): SavedObject => ({
  ...key,
  cause: contained ? "namespace" : bundle.cause,
  savedAt: timestamp(Date.parse(bundle.at)),
  expiresAt: timestamp(bundle.expiresAt),
  server: bundle.origin.destination.server,
  exists,
  onlyByName: runsOnce(object) || undefined,
});

/** An object is saved before it is deleted, and may have been spared after all. That one is left out. */
async function listedIn(context: Context, candidate: Candidate): Promise<SavedObject[]> {
  try {
    const live = await context.cluster.get(await placeOf(context, candidate.object));
    const isSpared = live && live.metadata.uid === candidate.object.metadata.uid && !live.metadata.deletionTimestamp;
    return isSpared ? [] : [listed(candidate, live !== undefined)];
  } catch {
    return [listed(candidate)];
  }
}

async function listedOf(access: CallerAccess, candidates: readonly Candidate[]): Promise<SavedObject[]> {
  const lists = await atOrigins(
    access,
    candidates,
    (context, here) => pLimit(PARALLEL_REQUESTS).map(here, (each) => listedIn(context, each)),
    (each) => [listed(each)],
  );
  return lists.flat().sort((a, b) => b.savedAt.localeCompare(a.savedAt));
}

/** Names the objects that can be restored, the latest first. It shows nothing that they hold. */
export async function savedObjects(access: CallerAccess, ref: ApplicationRef): Promise<SavedObjects> {
  const saved = await savedOf(access, ref);
  return { items: await listedOf(access, candidatesOf(saved)), warnings: saved.warnings };
}

function named(
  all: readonly Candidate[],
  name: string,
  resources: NonNullable<RestoreRequest["resources"]>,
): Candidate[] {
  return resources.flatMap(({ group = "", namespace = "", ...rest }) => {
    const wanted = { group, namespace, ...rest };
    const found = all.filter(({ key }) => keyId(key) === keyId({ ...wanted, namespace: namespace || key.namespace }));
    if (found.length > 0) return found;
    const hint = `"tercet app restore ${name} --list" names the copies that there are.`;
    throw new RequestRefused("missing", `There is no copy of ${describeKey(wanted)}. ${hint}`);
  });
}

/** A Namespace brings what it took with it. An object brings its Namespace, and a claim its volume. */
function withCompanions(all: readonly Candidate[], chosen: readonly Candidate[]): Candidate[] {
  const namespaces = new Set(chosen.filter(({ key }) => isNamespace(key)).map(({ key }) => key.name));
  const wanted = [...chosen, ...all.filter(({ key, contained }) => contained && namespaces.has(key.namespace))];
  const needed = new Set(
    wanted.flatMap(({ key, object }) => [
      `/Namespace ${key.namespace}`,
      `/PersistentVolume ${stringAt(object, "spec", "volumeName")}`,
    ]),
  );
  return [...new Set([...wanted, ...all.filter(({ key }) => needed.has(`${kindId(key)} ${key.name}`))])];
}

const RUNS_AGAIN = "It would run again. To restore it, name it with --resource.";

interface Choice extends Pick<Saved, "application" | "warnings"> {
  readonly taken: readonly Candidate[];
  /** Those that would run again, and were not named. */
  readonly left: readonly Candidate[];
}

/** It takes `sync`, as a rollback does. With the Application gone it takes `create` too. */
async function choose(access: CallerAccess, ref: ApplicationRef, { resources }: RestoreRequest): Promise<Choice> {
  const saved = await savedOf(access, ref);
  const { application, warnings } = saved;
  if (application) await access.find(ref, "sync");
  const all = candidatesOf(saved);
  const chosen = new Set(resources ? named(all, ref.name, resources) : []);
  const wanted = resources ? withCompanions(all, [...chosen]) : all;
  for (const from of new Set(wanted.map((each) => each.from))) {
    const isItself = application !== undefined && projectOf(application) === projectOf(from);
    if (!(isItself ? ["sync"] : ["sync", "create"]).every((action) => access.may(action, from))) throw denied();
  }
  if (wanted.length === 0) {
    const age = formatDuration((await access.backend.home()).settings.limits.copySeconds * 1000);
    const why = `No copy is saved of anything that ${ref.name} has deleted. Copies last for ${age} (tercet.limits.copySeconds).`;
    throw new RequestRefused("missing", [why, ...warnings].join("\n"));
  }
  const isLeft = (each: Candidate): boolean => runsOnce(each.object) && !chosen.has(each);
  const taken = wanted.filter((each) => !isLeft(each));
  return { application, warnings, taken, left: wanted.filter(isLeft) };
}

/** The digest covers which copies are taken, and which of them would be created. */
async function previewOf(access: CallerAccess, taken: readonly Candidate[]): Promise<RestorePreview> {
  const items = await listedOf(access, taken);
  const copies = taken.map(({ key, bundle }) => `${bundle.origin.destination.server} ${keyId(key)} ${bundle.at}`);
  const missing = items.filter(({ exists }) => !exists).map((each) => `${each.server} ${keyId(each)}`);
  return { items, digest: hashJson([copies.sort(), missing.sort()]) };
}

export async function previewRestore(
  access: CallerAccess,
  ref: ApplicationRef,
  request: RestoreRequest,
): Promise<RestorePreview> {
  return previewOf(access, (await choose(access, ref, request)).taken);
}

export async function restore(
  access: CallerAccess,
  ref: ApplicationRef,
  request: RestoreRequest,
): Promise<Restoration> {
  const { application, warnings, taken, left } = await choose(access, ref, request);
  if (request.digest && request.digest !== (await previewOf(access, taken)).digest)
    throw new RequestRefused(
      "conflict",
      "What would come back has changed since it was reviewed, and nothing was restored.",
    );
  const done = await atOrigins<RestoredObject>(
    access,
    taken,
    (context, here) =>
      restoreObjects(
        context,
        here.map(({ object }) => object),
      ),
    ({ key }, error) => ({ ...key, outcome: "failed", message: messageOf(error) }),
  );
  const skipped = left.map(({ key }) => ({ ...key, outcome: "skipped", message: RUNS_AGAIN }) as const);
  const created = done.filter(({ outcome }) => outcome === "restored").map(keyOfStatus);
  if (application && created.length > 0) await access.note(application, { kind: "restore", created });
  return withoutCredentials({ items: [...done, ...skipped], warnings });
}
