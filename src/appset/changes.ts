import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  ARGO_API_VERSION,
  canonicalSpec,
  FINALIZER,
  freezeOf,
  isObjectName,
  isOptionAnnotation,
  jsonEqual,
  owningSet,
  setPolicy,
  setting,
  type Settings,
  sourcesOf,
} from "../model/index.ts";
import { describeOrigins } from "./generate.ts";
import type { GeneratedApplication } from "./types.ts";

export interface SetSituation {
  readonly set: ApplicationSet;
  readonly settings: Settings;
  readonly generated: readonly GeneratedApplication[];
  /** Every Application in the set's namespace. */
  readonly live: readonly Application[];
  /** What is wrong with an Application's project or cluster. */
  faultOf(application: Application): string | undefined;
}

/** What a set is to do about its Applications, as far as its policy allows. */
export interface SetChanges {
  readonly create: readonly GeneratedApplication[];
  /** Those that exist and are the set's to keep in line, or to take over. `updated` says whether one differs. */
  readonly keep: readonly { readonly generated: GeneratedApplication; readonly live: Application }[];
  /** Those that it would keep in line, were they not frozen. */
  readonly frozen: SetChanges["keep"];
  readonly remove: readonly Application[];
  /** Those that it would delete, were they not frozen. */
  readonly spared: readonly Application[];
  /** Those that it wants back while they are being deleted, as when a rename is reverted. They are to leave their objects. */
  readonly recalled: readonly Application[];
  /** These are neither written nor deleted. */
  readonly refused: readonly { readonly name: string; readonly message: string; readonly isTaken?: boolean }[];
  /** The set's own, without those that are being deleted. */
  readonly owned: readonly Application[];
}

export const isOwnedBy = ({ metadata }: ApplicationSet, application: Application): boolean =>
  metadata.uid !== undefined && owningSet(application)?.uid === metadata.uid;

/** A set that was restored from a backup has a new uid, and finds its Applications by its name. */
function otherController({ metadata }: ApplicationSet, application: Application): string | undefined {
  const owner = application.metadata.ownerReferences?.find(({ controller }) => controller);
  const isOther = owner && (owner.kind !== "ApplicationSet" || owner.name !== metadata.name);
  return isOther ? `${owner.kind} ${owner.name}` : undefined;
}

const placeOf = ({ spec }: Application): string =>
  JSON.stringify([spec?.destination?.namespace, sourcesOf(spec ?? {}).map((it) => [it.repoURL, it.path, it.chart])]);

function nameFault(name: string, twins: readonly GeneratedApplication[]): string | undefined {
  if (twins.length === 1 && isObjectName(name)) return undefined;
  const from = twins.slice(0, 3).map(({ origins }) => describeOrigins(origins));
  if (twins.length > 1) return `The name is generated ${twins.length} times: by ${from.join(", ")}. Make it unique.`;
  return `That is no valid name (from ${from[0]}). Use lower-case letters, digits, "-" and ".", as normalize does.`;
}

const destinationFault = ({ spec: { destination } }: Application): string | undefined =>
  destination.name && destination.server ? "Its destination has both a name and a server. Keep one." : undefined;

const sharesDestination = (a: Application, b: Application): boolean =>
  jsonEqual(a.spec.destination, b.spec.destination);

export function changesFor(situation: SetSituation): SetChanges {
  const { set, settings, generated } = situation;
  const { updates, deletes } = setPolicy(set, settings);
  const live = new Map(situation.live.map((each) => [each.metadata.name, each]));
  const wanted = new Map<string, GeneratedApplication[]>();
  for (const each of generated) {
    const { name } = each.application.metadata;
    if (wanted.get(name)?.push(each) === undefined) wanted.set(name, [each]);
  }
  const create: GeneratedApplication[] = [];
  const keep: SetChanges["keep"][number][] = [];
  const frozen: typeof keep = [];
  const refused: SetChanges["refused"][number][] = [];
  /** Where the new Applications that cannot be made would deploy. One that is there now may only have been renamed. */
  const awaited = new Set<string>();
  /** Those that are made again once they are gone. */
  const returning: Application[] = [];
  let isMisnamed = false;
  for (const [name, twins] of wanted) {
    const [each, found] = [twins[0] as GeneratedApplication, live.get(name)];
    const fault = nameFault(name, twins) ?? destinationFault(each.application) ?? situation.faultOf(each.application);
    const other = found && otherController(set, found);
    if (fault ?? other) {
      const why = fault ?? `It belongs to the ${other}. Generate another name, or remove it from there.`;
      refused.push({ name, message: `Application "${name}": ${why}`, isTaken: !fault });
      isMisnamed ||= !isObjectName(name);
      if (!found || other) for (const twin of twins) awaited.add(placeOf(twin.application));
    } else if (!found) create.push(each);
    else if (found.metadata.deletionTimestamp) returning.push(found);
    else if (updates || !isOwnedBy(set, found))
      (freezeOf(found) ? frozen : keep).push({ generated: each, live: found });
  }
  const owned = situation.live.filter((each) => isOwnedBy(set, each) && !each.metadata.deletionTimestamp);
  const isUnwanted = (each: Application): boolean => !wanted.has(each.metadata.name) && !awaited.has(placeOf(each));
  const unwanted = deletes && !isMisnamed ? owned.filter(isUnwanted) : [];
  // Were both deleted at once, neither could hand its objects over.
  const dropped = unwanted.filter((each) => !returning.some((it) => sharesDestination(it, each)));
  const recalled = returning.filter((it) => isOwnedBy(set, it) && unwanted.some((each) => sharesDestination(it, each)));
  const [remove, spared] = [dropped.filter((each) => !freezeOf(each)), dropped.filter((each) => freezeOf(each))];
  return { create, keep, frozen, remove, spared, recalled, refused, owned };
}

const ALWAYS_PRESERVED: readonly string[] = [
  ANNOTATION.refresh,
  ANNOTATION.refreshTimestamp,
  ANNOTATION.deletionApproved,
  ANNOTATION.notified,
  "argocd.argoproj.io/hydrate",
];

/** What Tercet notes on an Application. Its options, in contrast, are the template's to give and to take back. */
const isOwnNote = (key: string): boolean =>
  key.startsWith("tercet.dev/") && !isOptionAnnotation(key) && key !== ANNOTATION.masked;

type Texts = Record<string, string> | undefined;

function withPreserved(wanted: Texts, live: Texts, isPreserved: (key: string) => boolean): Texts {
  const all = { ...wanted, ...Object.fromEntries(Object.entries(live ?? {}).filter(([key]) => isPreserved(key))) };
  return Object.keys(all).length > 0 || jsonEqual(live, {}) ? all : undefined;
}

/** A template must not bring back a freeze that has ended. */
const withoutFreeze = (texts: Texts): Texts =>
  texts && Object.fromEntries(Object.entries(texts).filter(([key]) => key !== ANNOTATION.freeze));

export function withOwner(set: ApplicationSet, application: Application): Application {
  if (isOwnedBy(set, application)) return application;
  const { name, uid = "" } = set.metadata;
  const others = application.metadata.ownerReferences?.filter(({ controller }) => !controller) ?? [];
  const owner = { apiVersion: ARGO_API_VERSION, kind: "ApplicationSet", name, uid, controller: true };
  const ownerReferences = [...others, { ...owner, blockOwnerDeletion: true }];
  return { ...application, metadata: { ...application.metadata, ownerReferences } };
}

export function withoutOwner({ metadata }: ApplicationSet, application: Application): Application {
  const others = application.metadata.ownerReferences?.filter(({ uid }) => uid !== metadata.uid) ?? [];
  const ownerReferences = others.length > 0 ? others : undefined;
  return { ...application, metadata: { ...application.metadata, ownerReferences } };
}

/**
 * The live Application as its set wants it: the very same object if nothing differs. `wanted` must already have the live
 * values of ignored fields, as `wantedFor` gives it.
 */
export function updated(set: ApplicationSet, { data }: Settings, wanted: Application, live: Application): Application {
  const preserved = (kind: "annotations" | "labels"): string[] => [
    ...(set.spec.preservedFields?.[kind] ?? []),
    ...setting(data, `applicationsetcontroller.global.preserved.${kind}`),
  ];
  const [annotations, labels] = [[...ALWAYS_PRESERVED, ...preserved("annotations")], preserved("labels")];
  const [is, should] = [live.metadata, wanted.metadata];
  const forHooks = (is.finalizers ?? []).filter(
    (each) => each.startsWith(FINALIZER.preDelete) || each.startsWith(FINALIZER.postDelete),
  );
  const finalizers = [...new Set([...(should.finalizers ?? []), ...forHooks])];
  const hasFinalizers = jsonEqual(finalizers.toSorted(), (is.finalizers ?? []).toSorted());
  const metadata = {
    ...withOwner(set, live).metadata,
    labels: withPreserved(should.labels, is.labels, (key) => labels.includes(key)),
    annotations: withPreserved(
      withoutFreeze(should.annotations),
      is.annotations,
      (key) => annotations.includes(key) || isOwnNote(key),
    ),
    finalizers: hasFinalizers ? is.finalizers : finalizers,
  };
  const hasSpec = jsonEqual(wanted.spec, live.spec) || jsonEqual(canonicalSpec(wanted.spec), canonicalSpec(live.spec));
  return hasSpec && jsonEqual(metadata, is) ? live : { ...live, metadata, spec: hasSpec ? live.spec : wanted.spec };
}
