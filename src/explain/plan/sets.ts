import type { GeneratedApplication, Generation } from "../../appset/index.ts";
import type { SetGeneration, SetReading } from "../../engine/index.ts";
import type { Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  applicationKey,
  generatorsIn,
  hashJson,
  jsonEqual,
  type PlannedApplication,
  rolloutSteps,
  setPolicy,
  TercetError,
  withoutCommits,
} from "../../model/index.ts";
import { remembered } from "../../platform/index.ts";
import type { Scripts } from "../../scripts/index.ts";
import { lookupFor } from "../../service/index.ts";
import type { Proposal } from "../../source/index.ts";
import { unchanged } from "./children.ts";
import type { SetSubject, Subject } from "./family.ts";

/** All that planning a set needs. None of it is a cluster. */
export interface SetPlanning {
  readonly home: Home;
  readonly scripts: Scripts;
  readonly proposal: Proposal;
  /** The cluster's Applications. */
  readonly stored: readonly Application[];
  /** Whether the Applications of a set that the merge leaves alone are wanted too. */
  readonly searches: boolean;
  generate(set: ApplicationSet, at: "base" | "commit"): Promise<SetGeneration>;
}

interface SetResult {
  readonly children: readonly Subject[];
  /** The set itself, where it would fail or could not be checked. */
  readonly planned?: PlannedApplication;
  readonly warning?: string;
  /** What it cannot write, and could before. One that another owner has is given as this set would have it. */
  readonly refusals?: readonly { readonly message: string; readonly taken?: Subject }[];
}

/** Has a Git generator that follows the base branch read one side of the merge. */
export const generatorRevisions =
  (proposal: Proposal, home: Home, notBefore: number, at: "base" | "commit"): SetReading["revisionOf"] =>
  async ({ repoURL, revision, project }) =>
    (await proposal.mergeFor(lookupFor(home, project, notBefore), { repoURL, targetRevision: revision }))?.[at];

const labelOf = ({ metadata }: ApplicationSet): string => `ApplicationSet ${metadata.name}`;

function faultOf(set: ApplicationSet, change: "changed" | "unknown", error: string): PlannedApplication {
  const empty = { automatic: false, changes: [], drift: [], hooks: [], warnings: [] };
  return { name: labelOf(set), namespace: set.metadata.namespace ?? "", change, error, ...empty };
}

const orFault = <T>(work: Promise<T>): Promise<T | TercetError> =>
  work.catch((error: unknown) => (error instanceof TercetError ? error : Promise.reject(error)));

/** How the set's writes come about: by themselves, unless they wait for the set's parent or for `awaits`. */
function parentOf({ parent }: SetSubject, set: ApplicationSet, awaits?: string): NonNullable<Subject["parent"]> {
  const all = [parent?.automatic === false && `someone syncs ${parent.name}`, awaits].filter(Boolean);
  const rolls = rolloutSteps(set).length > 0;
  return { name: labelOf(set), automatic: all.length === 0, awaits: all.join(" and ") || undefined, set: { rolls } };
}

/** A set that the cluster lacks is taken to have made what it generates without the merge. */
async function present({ stored }: SetPlanning, set: ApplicationSet, base: Generation | undefined) {
  const { withOwner } = await import("../../appset/index.ts");
  const beside = stored.filter(({ metadata }) => metadata.namespace === set.metadata.namespace);
  if (set.metadata.uid) return { set, live: beside };
  const owner = { ...set, metadata: { ...set.metadata, uid: applicationKey(set) } };
  const names = new Set(beside.map(({ metadata }) => metadata.name));
  const absent = base?.applications.filter(({ application }) => !names.has(application.metadata.name)) ?? [];
  return { set: owner, live: [...beside, ...absent.map(({ application }) => withOwner(owner, application))] };
}

async function planRemoved(planning: SetPlanning, subject: SetSubject, before: ApplicationSet): Promise<SetResult> {
  const { isOwnedBy } = await import("../../appset/index.ts");
  const { set, live } = await present(
    planning,
    before,
    before.metadata.uid ? undefined : await planning.generate(before, "base"),
  );
  if (!setPolicy(set, planning.home.settings).deletes)
    return { children: [], warning: `The Applications of the ${labelOf(set)} stay: its policy forbids deleting them.` };
  const parent = parentOf(subject, set);
  return { children: live.filter((each) => isOwnedBy(set, each)).map((each) => ({ before: each, parent })) };
}

/** What differs between the cluster and the set without the merge is not put down to the merge. */
async function planGenerated(
  planning: SetPlanning,
  subject: SetSubject,
  after: ApplicationSet,
  { base, merged }: { base?: Generation; merged: Generation },
): Promise<SetResult> {
  const { changesFor, decideDeletion, wantedFor } = await import("../../appset/index.ts");
  const {
    scripts,
    home: { settings },
  } = planning;
  const { uid } = subject.before?.metadata ?? {};
  const { set, live } = await present(planning, { ...after, metadata: { ...after.metadata, uid } }, base);
  // A project or a cluster may come with the same merge. The plan of each Application says what is missing.
  const changesOf = (of: ApplicationSet, { applications: generated }: Generation): ReturnType<typeof changesFor> =>
    changesFor({ set: { ...of, metadata: set.metadata }, settings, generated, live, faultOf: () => undefined });
  const [changes, anyway] = [changesOf(set, merged), base && subject.before && changesOf(subject.before, base)];
  const earlier = new Map(base?.applications.map(({ application }) => [application.metadata.name, application]));
  const isKnown = ({ application }: GeneratedApplication): boolean =>
    jsonEqual(earlier.get(application.metadata.name), application);
  const parent = parentOf(subject, set);
  const children: Subject[] = changes.create.flatMap((each) =>
    isKnown(each) ? [] : { after: each.application, parent },
  );
  for (const { generated, live: before } of [...changes.keep, ...changes.frozen]) {
    const wanted = isKnown(generated) ? before : await wantedFor(scripts, settings, set, generated.application, before);
    children.push(wanted === before ? unchanged(before) : { before, after: wanted, parent });
  }
  const isHeld = decideDeletion({ ...set, status: subject.before?.status }, changes).question !== undefined;
  const confirmation = `someone runs "tercet appset confirm ${set.metadata.name}"`;
  const goesAnyway = new Set(anyway && [...anyway.remove, ...anyway.spared]);
  const dropped = [...changes.remove, ...changes.spared].filter((each) => !goesAnyway.has(each));
  for (const before of dropped)
    children.push({ before, parent: parentOf(subject, set, isHeld ? confirmation : undefined) });
  const refusedAnyway = new Set(anyway?.refused.map(({ message }) => message));
  const refusalOf = async ({ name, message, isTaken }: (typeof changes.refused)[number]) => {
    const isNamed = ({ metadata }: Application): boolean => metadata.name === name;
    const [before, wanted] = [live.find(isNamed), merged.applications.find((each) => isNamed(each.application))];
    if (!isTaken || !before || !wanted) return { message };
    const passedOn = await wantedFor(scripts, settings, set, wanted.application, before);
    return { message, taken: { before, after: passedOn, parent } };
  };
  const refusals = await Promise.all(
    changes.refused.filter(({ message }) => !refusedAnyway.has(message)).map(refusalOf),
  );
  const held = `The ${labelOf(set)} would delete ${changes.remove.length} of its ${changes.owned.length} Applications at once, so that waits until ${confirmation}.`;
  return {
    children,
    refusals,
    warning: isHeld && dropped.length > 0 ? held : undefined,
  };
}

async function planStaying(planning: SetPlanning, subject: SetSubject, after: ApplicationSet): Promise<SetResult> {
  const { before } = subject;
  const mayMove = generatorsIn(after).some(
    ({ git }) => typeof git?.repoURL === "string" && (git.repoURL.includes("{{") || planning.proposal.concerns(git)),
  );
  if (!mayMove && !planning.searches && jsonEqual(before?.spec, after.spec)) return { children: [] };
  const base = before && (await orFault(planning.generate(before, "base")));
  const merged = await orFault(planning.generate(after, "commit"));
  if (!(merged instanceof TercetError))
    return planGenerated(planning, subject, after, { base: base instanceof TercetError ? undefined : base, merged });
  if (base instanceof TercetError && withoutCommits(base.message) === withoutCommits(merged.message))
    throw new TercetError(`It has this error without the merge too: ${merged.message}`);
  if (["no-access", "forbidden", "repository-silent"].includes(merged.problem.code ?? "")) throw merged;
  const error = `${merged.message}\nUntil that is mended, the set would create, change and delete nothing.`;
  return { children: [], planned: faultOf(after, "changed", error) };
}

/** Which Applications a set would add, change or delete after the merge. */
async function planSet(planning: SetPlanning, subject: SetSubject): Promise<SetResult> {
  const set = (subject.after ?? subject.before) as ApplicationSet;
  const result = await orFault((subject.after ? planStaying : planRemoved)(planning, subject, set));
  return result instanceof TercetError ? { children: [], planned: faultOf(set, "unknown", result.message) } : result;
}

type OfSet = SetResult & { readonly set: ApplicationSet };

/** An Application that its set drops, or whose set is deleted, is passed on to another set that wants it. */
function withHandOvers(result: OfSet, all: readonly OfSet[]): OfSet {
  const [children, errors] = [[...result.children], [] as string[]];
  for (const { message, taken } of result.refusals ?? []) {
    const giver =
      taken && all.find((each) => each.children.some(({ before, after }) => !after && before === taken.before));
    if (giver) children.push(taken);
    else errors.push(message);
  }
  const planned = errors.length > 0 ? faultOf(result.set, "changed", errors.join("\n")) : result.planned;
  return { ...result, children, planned };
}

/** Plans each set once for each version of it. What a parent says of a set overrides what the roots have. */
export function setPlanner(planning: SetPlanning, roots: readonly SetSubject[], isExcluded: (name: string) => boolean) {
  const seen = new Map<string, Promise<SetResult>>();
  const setOf = ({ before, after }: SetSubject): ApplicationSet => (after ?? before) as ApplicationSet;
  // One that leaves one parent and joins another stays.
  const weight = ({ parent, after }: SetSubject): number => (parent ? (after ? 2 : 1) : 0);
  return async (found: readonly SetSubject[]): Promise<OfSet[]> => {
    const ranked = [...found, ...roots].sort((a, b) => weight(a) - weight(b));
    const subjects = new Map(ranked.map((each) => [applicationKey(setOf(each)), each]));
    const results: OfSet[] = [];
    for (const [key, subject] of subjects) {
      if (isExcluded(setOf(subject).metadata.name)) continue;
      const id = hashJson([key, subject.before?.spec ?? null, subject.after?.spec ?? null, subject.parent ?? null]);
      results.push({
        ...(await remembered(seen, id, () => planSet(planning, subject))),
        set: setOf(subject),
      });
    }
    return results.map((each) => withHandOvers(each, results));
  };
}
