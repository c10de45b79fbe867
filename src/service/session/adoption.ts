import { type Discovery, isStatus, type ObjectRef, type ResourceType } from "../../cluster/index.ts";
import type { Inspection } from "../../controller/index.ts";
import { type Context, desiredFrom } from "../../engine/index.ts";
import {
  ANNOTATION,
  automationOf,
  describeKey,
  didYouMean,
  exclusionOf,
  isCrd,
  isDependent,
  keyId,
  keyOf,
  type KubeObject,
  markOf,
  messageOf,
  type ObjectKey,
  TercetError,
  track,
  trackingOf,
} from "../../model/index.ts";
import { hookPhasesOf, pruneProtection } from "../../sync/index.ts";

/** What it takes to make a live object an application's own, and what follows from that. */
export interface Adoption {
  readonly key: ObjectKey;
  readonly ref: ObjectRef;
  readonly resourceVersion?: string;
  /** The tracking id, or under the label method the label's value. */
  readonly id: string;
  readonly annotations: Readonly<Record<string, string>>;
  readonly labels: Readonly<Record<string, string>>;
  readonly attached: boolean;
  /** Who else has it, in words. */
  readonly owner?: string;
  /** Absent if the sources could not be rendered. */
  readonly inGit?: boolean;
  readonly prunedAutomatically: boolean;
  readonly warnings: readonly string[];
}

/** Not the sync's manager: the mark is a hand edit, and no sign that the object was ever applied. */
const MANAGER = "tercet-track";

/** As kubectl takes it: a kind, its plural or its short name in any case, with its group after a dot where that is needed. */
function typeNamed(word: string, { types }: Discovery): ResourceType {
  const namesOf = ({ kind, plural }: ResourceType): string[] => [kind.toLowerCase(), plural];
  const called = (names: (type: ResourceType) => readonly string[]): ResourceType[] =>
    types.filter((type) => names(type).some((name) => [name, `${name}.${type.group}`].includes(word.toLowerCase())));
  const inFull = called(namesOf);
  const found = inFull.length > 0 ? inFull : called(({ shortNames = [] }) => shortNames);
  const chosen = found.length === 1 ? found[0] : found.find(({ group }) => group === "");
  if (chosen) return chosen;
  if (found.length > 1) {
    const choices = found.map(({ plural, group }) => `${plural}.${group}`).join(" or ");
    throw new TercetError(`Several API groups have "${word}". Write ${choices}.`);
  }
  const known = types.flatMap((type) =>
    namesOf(type).flatMap((name) => (type.group ? [name, `${name}.${type.group}`] : name)),
  );
  const hint = didYouMean(word, known) || ' "kubectl api-resources" lists those that it has.';
  throw new TercetError(`The cluster has no kind "${word}".${hint}`);
}

async function liveObject(context: Context, text: string, given?: string): Promise<[ObjectRef, KubeObject]> {
  const [, word, name] = /^([^/]+)\/([^/]+)$/.exec(text) ?? [];
  if (!word || !name) throw new TercetError(`"${text}" names no object. Write KIND/NAME, such as deployment/web.`);
  const type = typeNamed(word, await context.cluster.discover());
  const namespace = type.namespaced ? (given ?? context.application.spec.destination.namespace) : "";
  if (namespace === undefined) throw new TercetError("The destination has no namespace. Give --object-namespace.");
  const key = { group: type.group, kind: type.kind, namespace, name };
  const barred = isCrd(key)
    ? "a CRD gets no mark, since pruning it would delete all its objects"
    : (exclusionOf(context.settings, key, context.server) ?? context.forbidden?.(key));
  if (barred) throw new TercetError(`${describeKey(key)} cannot be adopted: ${barred.replace(/\.$/, "")}.`);
  const ref = { type, namespace, name };
  const live = await context.cluster.get(ref);
  if (live) return [ref, live];
  throw new TercetError(
    `There is no ${describeKey(key)}.${namespace ? " For another namespace, give --object-namespace." : ""}`,
  );
}

function ownerOf({ settings, instance }: Context, live: KubeObject): string | undefined {
  const how = trackingOf(settings);
  const { instance: owner, installation } = markOf(live, how) ?? {};
  if (installation && installation !== how.installationId) {
    return `the application ${owner} of the installation ${installation}`;
  }
  return owner && owner !== instance ? `the application ${owner}` : undefined;
}

/** `named` holds the key ids of what Git has, or says why they are unknown. */
function adoptionOf(context: Context, ref: ObjectRef, live: KubeObject, named: ReadonlySet<string> | string): Adoption {
  const { application, instance, settings } = context;
  const { destination, syncPolicy } = application.spec;
  const how = trackingOf(settings);
  const key = keyOf(live);
  const bare = { ...live, metadata: { name: key.name, namespace: key.namespace } };
  const { annotations = {}, labels = {} } = track(bare, instance, destination.namespace ?? "", how).metadata;
  const has = (field: "annotations" | "labels", marks: Record<string, string>): boolean =>
    Object.entries(marks).every(([name, value]) => live.metadata[field]?.[name] === value);

  const inGit = typeof named === "string" ? undefined : named.has(keyId(key));
  const isSafe =
    isDependent(live, how) ||
    hookPhasesOf(live) ||
    pruneProtection(live, syncPolicy?.syncOptions ?? []).kind === "keep";
  const absence =
    typeof named === "string"
      ? `Git could not be read: ${named}\nIf ${describeKey(key)} is not there`
      : `${describeKey(key)} is not in Git. Once it is adopted`;
  const fate = isSafe
    ? "no sync prunes it as it stands, but none manages it either. Commit its manifest."
    : "the next sync that prunes will delete it. To keep it, commit its manifest first.";
  return {
    key,
    ref,
    resourceVersion: live.metadata.resourceVersion,
    id: annotations[ANNOTATION.trackingId] ?? instance,
    annotations,
    labels,
    attached: has("annotations", annotations) && has("labels", labels) && !ownerOf(context, live),
    owner: ownerOf(context, live),
    inGit,
    prunedAutomatically: !inGit && !isSafe && Boolean(automationOf(application.spec)?.prune),
    warnings: inGit ? [] : [`${absence}, ${fate}`],
  };
}

/** Looks at objects, each written `KIND/NAME`, and changes nothing. */
export async function findAdoptions(
  inspection: Inspection,
  objects: readonly string[],
  namespace?: string,
): Promise<Adoption[]> {
  const context = inspection.context();
  const found = await Promise.all([...new Set(objects)].map((text) => liveObject(context, text, namespace)));
  const discovery = await context.cluster.discover();
  const named = await inspection
    .render({ revisions: [] })
    .then((rendered) => desiredFrom(rendered.objects(), context, discovery).named)
    .catch(messageOf);
  return found.map(([ref, live]) => adoptionOf(context, ref, live, named));
}

/** Writes the marks and nothing else, unless the object has changed since it was judged. */
export async function attachMarks(inspection: Inspection, adoption: Adoption): Promise<void> {
  const { key, ref, resourceVersion, labels } = adoption;
  const isAnnotated = ANNOTATION.trackingId in adoption.annotations;
  const annotations = isAnnotated ? { [ANNOTATION.installationId]: null, ...adoption.annotations } : {};
  try {
    const patch = { metadata: { resourceVersion, annotations, labels } };
    await inspection.context().cluster.patch(ref, "merge", patch, { fieldManager: MANAGER });
  } catch (error) {
    throw isStatus(error, 409)
      ? new TercetError(`${describeKey(key)} has just changed. Run the command again.`)
      : error;
  }
}
