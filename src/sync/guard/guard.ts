import { isApplicationKind } from "../../health/index.ts";
import {
  ANNOTATION,
  annotationList,
  closestWord,
  describeFreeze,
  describeKey,
  FINALIZER,
  type Freeze,
  freezeOf,
  type GroupKind,
  hasOnlyLabel,
  isCrd,
  isDependent,
  isNamespace,
  keyId,
  keyOf,
  kindId,
  type KubeObject,
  markOf,
  type ObjectKey,
  type Slip,
  stringAt,
  trackedBy,
  type Tracking,
  withoutStop,
} from "../../model/index.ts";
import { hasResult, hookPhasesOf } from "../hooks.ts";
import { someOf } from "../messages.ts";
import { deleteProtection, mayLoseData, pruneProtection } from "./marks.ts";
import { keep, NONE, type Protection } from "./protection.ts";

/** What another application has to do with an object. */
export interface Claim {
  /** Its name in tracking ids. */
  readonly application: string;
  /** `inside`: it declares objects in this Namespace. `unknown`: it may declare it, and its sources cannot be read. */
  readonly kind: "declares" | "inside" | "unknown";
}

/** What a Namespace holds, and the kinds that could not be looked at. */
export interface Contents {
  readonly objects: readonly KubeObject[];
  readonly unlisted: readonly string[];
}

/** A workload that uses an object which its manifest no longer names: by its live template, or else by a pod. */
export interface Use {
  readonly workload: ObjectKey;
  readonly by: "template" | "pod";
}

/** All that the guard goes by. The maps are by key id. */
export interface GuardFacts {
  readonly instance: string;
  readonly tracking: Tracking;
  readonly syncOptions: readonly string[];
  /** Why the project or the cluster's Secret forbids it. */
  readonly forbidden?: (key: ObjectKey) => string | undefined;
  /** The namespaces in which Git still has objects. */
  readonly namespacesInUse?: ReadonlySet<string>;
  readonly slips?: readonly Slip[];
  /** Git's objects of a kind that the cluster does not know. */
  readonly unserved?: readonly ObjectKey[];
  /** A source that had objects, and now renders none. */
  readonly emptiedSource?: string;
  /** The applications that the same sync deletes first, with their objects. */
  readonly leaving?: ReadonlySet<string>;
  readonly claims?: ReadonlyMap<string, readonly Claim[]>;
  readonly contents?: ReadonlyMap<string, Contents>;
  readonly uses?: ReadonlyMap<string, readonly Use[]>;
}

/**
 * Why an object is to be deleted: it has left Git; its Application is deleted; it stands where a hook is to run; its hook
 * is over; it cannot be changed in place. `replace-asked` is for an object whose own manifest calls for that.
 */
export type Deletion = "prune" | "cascade" | "hook-start" | "hook-end" | "replace" | "replace-asked";

type Rule = (live: KubeObject, facts: GuardFacts, deletion: Deletion) => Protection | undefined;

const hold = (binds: "automation" | "everyone", why: string): Protection => ({ kind: "hold", binds, why });

/** Whether a live object is the application's own. One with only the label of an earlier method counts, and is held. */
export const isOwn = (live: KubeObject, { instance, tracking }: Pick<GuardFacts, "instance" | "tracking">): boolean =>
  (trackedBy(live, tracking) === instance || hasOnlyLabel(live, instance, tracking)) &&
  !isDependent(live, tracking) &&
  !isCrd(keyOf(live));

/** The other application or installation that an object is marked for, if there is one. */
function strangerOf(live: KubeObject, { instance, tracking }: GuardFacts): string | undefined {
  const mark = markOf(live, tracking);
  if (mark?.installation !== undefined && mark.installation !== tracking.installationId)
    return `${mark.instance} of the installation ${mark.installation}`;
  return mark?.instance === instance ? undefined : mark?.instance;
}

const owner: Rule = (live, facts) =>
  isOwn(live, facts) ? undefined : keep("owner", "it no longer belongs to this application");

/** The freeze of an object that is an Application. */
export const childFreezeOf = (live: KubeObject, now?: number): Freeze | undefined =>
  isApplicationKind(keyOf(live)) ? freezeOf(live, now) : undefined;

const frozen: Rule = (live) => {
  const freeze = childFreezeOf(live);
  return freeze && keep("frozen", `it is ${describeFreeze(freeze)}`);
};

const permitted: Rule = (live, { forbidden }) => {
  const why = forbidden?.(keyOf(live));
  return why ? keep("forbidden", why) : undefined;
};

const marks: Rule = (live, { syncOptions }, deletion) =>
  (deletion === "cascade" ? deleteProtection : pruneProtection)(live, syncOptions);

const slips: Rule = (live, facts) => {
  const key = keyOf(live);
  const isNamed = ({ name, namespace }: ObjectKey): boolean =>
    name === key.name && (!namespace || !key.namespace || namespace === key.namespace);
  const slip = facts.slips?.find(
    ({ objects }) => objects?.some((each) => kindId(each) === kindId(key) && isNamed(each)) ?? true,
  );
  if (slip) return keep("slip", `it may have left Git by a slip: ${withoutStop(slip.message)}`);
  const misspelt = facts.unserved?.find((each) => isNamed(each) && closestWord(each.kind, [key.kind]));
  return (
    misspelt &&
    keep(
      "slip",
      `Git has it as ${kindId(misspelt).replace(/^\//, "")}, which looks misspelt: the cluster has no such kind`,
    )
  );
};

const claims: Rule = (live, facts) => {
  const all = (facts.claims?.get(keyId(keyOf(live))) ?? []).filter((each) => !facts.leaving?.has(each.application));
  const named = (kind: Claim["kind"]): string =>
    someOf(all.filter((each) => each.kind === kind).map(({ application }) => application));
  if (named("declares") === facts.instance) return keep("handover", "Git has it again");
  if (named("declares"))
    return keep("handover", `the application ${named("declares")} declares it, and takes it with its next sync`);
  if (named("inside")) return keep("contents", `the application ${named("inside")} has objects in it`);
  if (!named("unknown")) return undefined;
  return hold("everyone", `it may have moved to the application ${named("unknown")}, whose sources cannot be read`);
};

const rollouts: Rule = (live, facts) => {
  const found = facts.uses?.get(keyId(keyOf(live))) ?? [];
  if (found.length === 0) return undefined;
  const after = found.map(({ workload }) => workload);
  if (found.every(({ by }) => by === "template")) return { kind: "none", after };
  return { kind: "keep", cause: "rollout", why: whyInUse(after), after };
};

export const whyInUse = (workloads: readonly ObjectKey[]): string =>
  `the pods of ${someOf(workloads.map(describeKey))} still use it`;

export const isClaim = (key: GroupKind): boolean => kindId(key) === "/PersistentVolumeClaim";

const storedData: Rule = (live, { syncOptions }) => {
  if (mayLoseData(live, syncOptions)) return undefined;
  if (kindId(keyOf(live)) === "/PersistentVolume") return hold("automation", "it is a volume, and may hold data");
  const isBound = isClaim(keyOf(live)) && stringAt(live, "status", "phase") === "Bound";
  return isBound ? hold("automation", "it is Bound, and may hold data") : undefined;
};

const emptiedSource: Rule = (_live, facts) =>
  facts.emptiedSource ? hold("automation", `${facts.emptiedSource} now renders nothing`) : undefined;

const labelOnly: Rule = (live, { instance, tracking }) =>
  hasOnlyLabel(live, instance, tracking)
    ? hold("everyone", `only the label ${tracking.labelKey} marks it, which charts set too`)
    : undefined;

/** A delete hook that is over stays behind when its application has gone, and nothing else would ever remove it. */
const isSpentDeleteHook = (object: KubeObject): boolean =>
  Boolean(hookPhasesOf(object)?.some((phase) => phase.endsWith("Delete"))) &&
  !object.metadata.finalizers?.includes(FINALIZER.hook);

/** What deleting a Namespace or a volume does to one object in it. */
function takenAlong(object: KubeObject, facts: GuardFacts, deletion: Deletion, mayLose: boolean): Protection {
  const stranger = isSpentDeleteHook(object) ? undefined : strangerOf(object, facts);
  if (stranger !== undefined && !facts.leaving?.has(stranger) && !isDependent(object, facts.tracking))
    return keep("contents", `it holds ${describeKey(keyOf(object))} of the application ${stranger}`);
  // The application's options speak only of its own objects.
  const own = isOwn(object, facts) ? [permitted, marks, slips, labelOnly] : [];
  const rules = [...own, ownMarks, frozen, ...(mayLose || deletion === "cascade" ? [] : [storedData])];
  const protection = strongest(rules.flatMap((rule) => rule(object, facts, deletion) ?? []));
  const holds = `it holds ${describeKey(keyOf(object))}`;
  if (protection.kind === "keep") return keep("contents", `${holds}, which is kept`);
  return protection.kind === "hold" ? { ...protection, why: `${holds}, and ${protection.why}` } : protection;
}

const contents: Rule = (live, facts, deletion) => {
  const key = keyOf(live);
  if (isNamespace(key) && facts.namespacesInUse?.has(key.name)) return keep("mark", "Git still has objects in it");
  const { objects = [], unlisted = [] } = facts.contents?.get(keyId(key)) ?? {};
  const mayLose = mayLoseData(live, facts.syncOptions);
  const unseen = `there is no telling what it holds, since ${someOf(unlisted)} cannot be listed`;
  return strongest([
    ...objects.flatMap((each) => (each.metadata.deletionTimestamp ? [] : takenAlong(each, facts, deletion, mayLose))),
    ...(unlisted.length > 0 ? [hold("everyone", unseen)] : []),
  ]);
};

const ownMarks: Rule = (live, facts, deletion) => marks(live, { ...facts, syncOptions: [] }, deletion);

/** Deleting these would take other objects with them. */
export const holdsOthers = (key: ObjectKey): boolean => isCrd(key) || isNamespace(key);

const container: Rule = (live) =>
  holdsOthers(keyOf(live)) ? keep("contents", "that would delete the objects in it too") : undefined;

/** Once its application is gone, or has let go of it, another's object is free to take. */
const anothers: Rule = (live, facts) => {
  const [stranger, tracked] = [strangerOf(live, facts), trackedBy(live, facts.tracking)];
  if (stranger === undefined) return undefined;
  const isWanted = facts.claims?.get(keyId(keyOf(live)))?.some(({ application }) => application === tracked);
  return stranger !== tracked || isWanted ? keep("owner", `it belongs to the application ${stranger}`) : undefined;
};

/** Every delete policy ends in a deletion, so a hook may take the place only of a hook, or of what could be pruned. */
const noHook: Rule = (live, facts) => {
  if (hookPhasesOf(live)) return undefined;
  if (!isOwn(live, facts)) return keep("owner", "it is neither a hook nor this application's");
  return guard(live, facts, "prune").kind === "none" ? undefined : keep("owner", "it is protected from pruning");
};

/** For a deletion that is neither a prune nor a cascade. Nobody is asked, so a mark to ask first forbids it. */
const anyMark: Rule = (live, facts, deletion) => {
  // A finished Job holds nothing but a result, which must not count again.
  if (deletion === "hook-start" && hasResult(live)) return undefined;
  const saysReplace = deletion === "replace-asked" && storedData(live, facts, deletion) === undefined;
  const prune = saysReplace ? NONE : pruneProtection(live, []);
  const protection = strongest([prune, deleteProtection(live, [])]);
  if (protection.kind !== "confirm") return protection;
  const asks = annotationList(live, ANNOTATION.syncOptions).filter((item) => item.endsWith("=confirm"));
  return saysReplace && !asks.includes("Delete=confirm") ? NONE : keep("mark", `it has the option ${asks[0]}`);
};

const REPLACING = [container, frozen, anothers, anyMark, storedData];

const RULES: Readonly<Record<Deletion, readonly Rule[]>> = {
  prune: [owner, marks, frozen, claims, permitted, slips, contents, rollouts, labelOnly, storedData, emptiedSource],
  cascade: [owner, marks, frozen, claims, permitted, contents, labelOnly],
  "hook-start": [container, frozen, anothers, noHook, anyMark, storedData],
  "hook-end": REPLACING,
  replace: REPLACING,
  "replace-asked": REPLACING,
};

/** The first reason to keep wins. A confirmation covers every reason to hold, so those are all named. */
function strongest(protections: readonly Protection[]): Protection {
  const kept = protections.find(({ kind }) => kind === "keep");
  if (kept) return kept;
  const holds = protections.filter((each) => each.kind === "hold");
  const asks = protections.find(({ kind }) => kind === "confirm");
  const bindsAll = holds.some(({ binds }) => binds === "everyone");
  if (bindsAll || (holds.length > 0 && !asks))
    return hold(
      bindsAll ? "everyone" : "automation",
      someOf(
        holds.map(({ why }) => why),
        "; ",
      ),
    );
  return asks ?? protections.find((each) => each.kind === "none" && each.after) ?? NONE;
}

/** Decides every deletion. Facts that are left out count as no objection, so only a `keep` is final without them. */
export const guard = (live: KubeObject, facts: GuardFacts, deletion: Deletion): Protection =>
  strongest(RULES[deletion].flatMap((rule) => rule(live, facts, deletion) ?? []));
