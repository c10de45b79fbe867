import { UnreachableError } from "../../cluster/index.ts";
import { childrenAmong, compare, desiredFrom } from "../../engine/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import { UnregisteredCluster } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  applicationKey,
  gvkOf,
  isSetKind,
  jsonEqual,
  owningSet,
  sourcesOf,
  TercetError,
  withoutCommits,
} from "../../model/index.ts";
import { type Compared, lookupFor, Session, validated, type SharedClients } from "../../service/index.ts";
import { type Lookup, type Merge, type Proposal, type Rendered, withFormerPlugins } from "../../source/index.ts";
import { setOffByAnyCommit } from "./automation.ts";
import { planChange } from "./change.ts";
import { asApplication, isOwnSet, unchanged, unchangedSet } from "./children.ts";
import type { Subject } from "./family.ts";
import { entryOf, type PlanResult } from "./result.ts";
import { planRemoval } from "./removal.ts";

export interface PlanContext {
  readonly clients: SharedClients;
  readonly proposal: Proposal;
  /** The cluster's Applications, by their keys. */
  readonly stored: ReadonlyMap<string, Application>;
  /** The cluster's sets, by their keys. Nothing where these credentials may not list them. */
  readonly storedSets: ReadonlyMap<string, ApplicationSet> | undefined;
  /** Whether applications that the merge leaves alone are rendered too, since nothing else lists their children. */
  readonly searches: boolean;
}

/** An application on one side of the merge. Its destination is needed only if the merge affects it. */
interface Side {
  readonly session: Session;
  readonly rendered: Rendered;
}

const lookupOf = ({ home, startedAt }: SharedClients, application: Application): Lookup =>
  lookupFor(home, application.spec.project, startedAt);

/** The result, or what is wrong with the application. A cluster that these credentials cannot reach is not its fault. */
async function orFault<T>(work: () => Promise<T> | T): Promise<T | TercetError> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof UnreachableError || error instanceof UnregisteredCluster) throw error;
    if (error instanceof TercetError) return error;
    throw error;
  }
}

const isFault = (value: unknown): value is TercetError => value instanceof TercetError;

const mergesOf = ({ proposal, clients }: PlanContext, application: Application): Promise<(Merge | undefined)[]> =>
  Promise.all(sourcesOf(application.spec).map((source) => proposal.mergeFor(lookupOf(clients, application), source)));

const revisionsAt =
  (planning: PlanContext, at: "base" | "commit") =>
  async (application: Application): Promise<(string | undefined)[]> =>
    (await mergesOf(planning, application)).map((merge) => merge?.[at]);

async function sideOf(
  planning: PlanContext,
  application: Application,
  at: "base" | "commit",
): Promise<Side | TercetError> {
  const checked = await orFault(() =>
    withFormerPlugins(validated(application), planning.stored.get(applicationKey(application))),
  );
  if (isFault(checked)) return checked;
  const revisions = await revisionsAt(planning, at)(checked);
  const session = Session.on(planning.clients, checked, revisionsAt(planning, at));
  return orFault(async () => ({ session, rendered: await session.inspection().render({ revisions }) }));
}

async function comparedOf(side: Side | TercetError): Promise<Compared | TercetError> {
  if (isFault(side)) return side;
  return orFault(async () => {
    const context = side.session.inspection().context();
    return { context, comparison: await compare(context, side.rendered) };
  });
}

function untouched({ clients, stored, storedSets }: PlanContext, { session, rendered }: Side): PlanResult {
  const found = rendered
    .objects()
    .filter(({ object }) => [isApplicationKind, isSetKind].some((is) => is(gvkOf(object))));
  if (found.length === 0) return { children: [] };
  const context = session.inspection().context();
  const objects = desiredFrom(found, context).resources.map(({ object }) => object);
  const children = childrenAmong(objects, context, clients.home).map(asApplication);
  const sets = objects.filter((each) => isOwnSet(each, context, clients.home)) as unknown as ApplicationSet[];
  return {
    children: children.map((child) => unchanged(stored.get(applicationKey(child)) ?? child)),
    sets: sets.map((set) => unchangedSet(storedSets?.get(applicationKey(set)) ?? set)),
  };
}

/** A fault counts against the merge only if it is new. */
function failed({ storedSets }: PlanContext, subject: Subject, fault: TercetError, before: unknown): PlanResult {
  if (isFault(before) && withoutCommits(before.message) === withoutCommits(fault.message)) {
    throw new TercetError(`It has this error without the merge too: ${fault.message}`);
  }
  if (!storedSets && subject.before && owningSet(subject.before)) {
    throw new TercetError(`${fault.message}\nIts ApplicationSet may change or delete it after the merge.`);
  }
  return { planned: entryOf(subject, { error: fault.message }), children: [] };
}

async function planStaying(planning: PlanContext, subject: Subject, application: Application): Promise<PlanResult> {
  const isMoved =
    subject.parent || (await mergesOf(planning, application)).some((merge) => merge?.commit !== merge?.base);
  if (!isMoved && !planning.searches) return { children: [] };
  // One after the other: where no file that it reads has changed, the second render is the first, random values and all.
  const before = subject.before && (await sideOf(planning, subject.before, "base"));
  const after = before && !isMoved ? before : await sideOf(planning, application, "commit");
  if (isFault(after)) {
    const warning = `${application.metadata.name} could not be searched for child Applications: ${after.message}`;
    return isMoved ? failed(planning, subject, after, before) : { children: [], warning };
  }
  const rendersAlike = before && !isFault(before) && before.rendered.digest === after.rendered.digest;
  if (rendersAlike && jsonEqual(subject.before?.spec, application.spec)) {
    const stored = planning.stored.get(applicationKey(application));
    const sync = "Its set would change only its labels, annotations, finalizers or owner.";
    return {
      ...untouched(planning, after),
      planned: subject.parent?.set && entryOf(subject, { automatic: subject.parent.automatic, sync }),
      warning: isMoved && stored ? setOffByAnyCommit(stored) : undefined,
    };
  }

  const [now, then] = await Promise.all([before && comparedOf(before), comparedOf(after)]);
  if (isFault(then)) return failed(planning, subject, then, now);
  return planChange(planning.clients.home, subject, then, isFault(now) ? undefined : now);
}

/** What the merge does to one application. One that cannot be checked leaves the others their answers. */
export async function planApplication(planning: PlanContext, subject: Subject): Promise<PlanResult> {
  try {
    return await (subject.after
      ? planStaying(planning, subject, subject.after)
      : planRemoval(planning.clients, subject, revisionsAt(planning, "commit")));
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    return { planned: entryOf(subject, { change: "unknown", error: error.message }), children: [] };
  }
}
