// A plan with no cluster: it takes the base's renders for what is live.
import {
  childrenAmong,
  compareRenders,
  type Desired,
  desiredFrom,
  Generations,
  type Placement,
  renderApplication,
} from "../../engine/index.ts";
import type { Home } from "../../home/index.ts";
import {
  type Application,
  automationOf,
  describeBlocker,
  FINALIZER,
  IN_CLUSTER,
  instanceName,
  keyId,
  keyOf,
  type KubeObject,
  type PlannedResource,
  type Slip,
  sourcesOf,
  TercetError,
  withoutCommits,
  yieldsToConfirmation,
} from "../../model/index.ts";
import { dutiesOf } from "../../policy/index.ts";
import { Scripts } from "../../scripts/index.ts";
import { hooksOf, lookupFor, validated } from "../../service/index.ts";
import type { Proposal, Sources } from "../../source/index.ts";
import type { Basis } from "./basis.ts";
import { isOwnSet, setSubjectsOf, subjectsOf } from "./children.ts";
import { applicationOf, type Subject } from "./family.ts";
import { entryOf, type PlanResult } from "./result.ts";
import { generatorRevisions } from "./sets.ts";

interface Offline {
  readonly home: Home;
  readonly sources: Sources;
  readonly proposal: Proposal;
  readonly startedAt: number;
}

const OFFLINE =
  "No cluster was asked, so this compares the renders of both sides, with the default settings. Drift, changes that the server would refuse, and deletions that live data would hold back are not shown.";

interface Side extends Desired {
  readonly placement: Placement;
  readonly slips: readonly Slip[];
}

function serverOf({ spec: { destination } }: Application): string {
  const given = destination.server || destination.name || "";
  return given === IN_CLUSTER.name ? IN_CLUSTER.server : given;
}

async function sideOf(offline: Offline, given: Application, at: "base" | "commit"): Promise<Side | TercetError> {
  const { home, sources, proposal, startedAt } = offline;
  try {
    const application = validated(given);
    const lookup = lookupFor(home, application.spec.project, startedAt);
    const merges = await Promise.all(sourcesOf(application.spec).map((source) => proposal.mergeFor(lookup, source)));
    const rendered = await renderApplication(home, sources, application, {
      revisions: merges.map((merge) => merge?.[at]),
      notBefore: startedAt,
      capabilities: async () => undefined,
      destination: () => undefined,
    });
    const instance = instanceName(application, home.namespace);
    const placement = { application, instance, settings: home.settings, server: serverOf(application) };
    const desired = desiredFrom(rendered.objects(), placement);
    return { ...desired, warnings: [...rendered.warnings, ...desired.warnings], slips: rendered.slips, placement };
  } catch (error) {
    if (error instanceof TercetError) return error;
    throw error;
  }
}

/** Whether the objects change with nobody asking for it, and the same in words. */
function automationIn({ after, parent }: Subject): { applies: boolean; prunes: boolean; sync: string } {
  const isFree = parent?.automatic ?? true;
  const first = isFree ? "" : `This waits until ${parent?.awaits ?? `someone syncs ${parent?.name}`}. `;
  if (!after) return { applies: false, prunes: isFree, sync: `${first}${parent?.name} would delete it.` };
  const automated = automationOf(after.spec);
  const prunes = automated?.prune === true;
  const own = automated ? `Its sync is automated${prunes ? "" : ", and does not prune"}.` : "Its sync is manual.";
  return { applies: isFree && automated !== undefined, prunes: isFree && prunes, sync: first + own };
}

function changesOf(subject: Subject, before: Side | undefined, after: Side | undefined): PlannedResource[] {
  if (after) {
    const staysPut = before?.placement.server === after.placement.server;
    return compareRenders(after.placement, staysPut ? before : undefined, after);
  }
  if (!before) return [];
  const changes = compareRenders(before.placement, before);
  if (dutiesOf(applicationOf(subject))?.cascade) return changes;
  const message = `It would stay, unmanaged: its Application lacks the finalizer ${FINALIZER.resources}.`;
  return changes.map((each) => ({ ...each, action: "keep", blocker: undefined, message }));
}

function resultOf({ home }: Offline, subject: Subject, before: Side | undefined, after: Side | undefined): PlanResult {
  const changes = changesOf(subject, before, after).map((each) =>
    each.blocker?.cause === "confirm" || yieldsToConfirmation(each) ? { ...each, needsConfirmation: true } : each,
  );
  const hooks = after
    ? hooksOf({ desired: after }, before && { desired: before }, "sync")
    : before
      ? hooksOf({ desired: before }, undefined, "deletion")
      : [];
  const { applies, prunes, sync } = automationIn(subject);
  const objectsOf = (side: Side | undefined): KubeObject[] => side?.resources.map(({ object }) => object) ?? [];
  const earlier = new Map(objectsOf(before).map((object) => [keyId(keyOf(object)), object]));
  const family = (isMember: (object: KubeObject) => boolean): Parameters<typeof subjectsOf>[0] => ({
    parent: applicationOf(subject).metadata.name,
    applies,
    prunes,
    changes,
    wanted: objectsOf(after)
      .filter(isMember)
      .map((object) => ({ after: object, live: earlier.get(keyId(keyOf(object))) })),
    unwanted: objectsOf(before).filter((object) => isMember(object) && !after?.named.has(keyId(keyOf(object)))),
  });
  const place = { server: serverOf(applicationOf(subject)) };
  const known = new Set(before?.warnings.map(({ message }) => message));
  const warnings = (after?.warnings ?? []).map(({ message }) => message).filter((message) => !known.has(message));
  const isAffected = subject.parent || changes.length > 0 || hooks.some(({ changed }) => changed);
  return {
    planned: isAffected
      ? entryOf(subject, { automatic: after ? applies : prunes, sync, changes, hooks, warnings })
      : undefined,
    children: subjectsOf(family((object) => childrenAmong([object], place, home).length > 0)),
    sets: setSubjectsOf(family((object) => isOwnSet(object, place, home))),
  };
}

async function planOffline(offline: Offline, subject: Subject): Promise<PlanResult> {
  const before = subject.before && (await sideOf(offline, subject.before, "base"));
  const after = subject.after && (await sideOf(offline, subject.after, "commit"));
  const fault = after ?? before;
  if (fault instanceof TercetError) {
    const isOld = before instanceof TercetError && withoutCommits(before.message) === withoutCommits(fault.message);
    const error = isOld ? `It has this error without the merge too: ${fault.message}` : fault.message;
    return { planned: entryOf(subject, { error, ...(isOld && { change: "unknown" }) }), children: [] };
  }
  const usable = (side: Side | TercetError | undefined): Side | undefined =>
    side instanceof TercetError ? undefined : side;
  const warning =
    before instanceof TercetError
      ? `${applicationOf(subject).metadata.name} does not render without the merge, so all its objects are listed as new.`
      : undefined;
  return { ...resultOf(offline, subject, usable(before), usable(after)), warning };
}

export function offlineBasis(offline: Offline): Basis {
  const { home, sources, proposal, startedAt } = offline;
  const [generations, scripts] = [new Generations(sources), new Scripts()];
  return {
    home,
    scripts,
    startedAt,
    stored: [],
    storedSets: new Map(),
    warnings: [OFFLINE],
    generate: (set, at) =>
      generations.of(set, {
        home,
        notBefore: startedAt,
        revisionOf: generatorRevisions(proposal, home, startedAt, at),
      }),
    plan: (subject) => planOffline(offline, subject),
    close: () => scripts.close(),
  };
}

/** With no cluster to ask, an object that one application drops and another gains is known only from both their plans. */
export function withHandovers<T extends PlanResult & { readonly application: Application }>(
  results: readonly T[],
): T[] {
  const idOf = ({ application }: T, key: PlannedResource): string => `${serverOf(application)} ${keyId(key)}`;
  const takers = new Map(
    results.flatMap((result) =>
      (result.planned?.changes ?? []).flatMap((each) =>
        each.action === "create" ? [[idOf(result, each), result.application.metadata.name] as const] : [],
      ),
    ),
  );
  return results.map((result) => {
    const handedOver = (each: PlannedResource): PlannedResource => {
      const taker = each.requiresPruning && takers.get(idOf(result, each));
      if (!taker) return each;
      const blocker = { cause: "handover" as const, why: `the application ${taker} declares it` };
      return { ...each, action: "keep", needsConfirmation: undefined, blocker, message: describeBlocker(blocker) };
    };
    const { planned } = result;
    return planned ? { ...result, planned: { ...planned, changes: planned.changes.map(handedOver) } } : result;
  });
}
