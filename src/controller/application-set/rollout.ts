import {
  type GeneratedApplication,
  hasHadTurn,
  type Member,
  nextRollout,
  type Rollout,
  rolloutOperation,
  seenRevisions,
} from "../../appset/index.ts";
import type { Home } from "../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  freezeOf,
  hashJson,
  isUnderWay,
  jsonEqual,
  rolloutSteps,
  sourcesOf,
} from "../../model/index.ts";
import { remembered } from "../../platform/index.ts";
import { unmetDependency } from "../../policy/index.ts";
import type { SetPlan } from "./plan.ts";
import type { SetServices } from "./services.ts";
import type { Writes } from "./writes.ts";

function membersOf(services: SetServices, generated: readonly GeneratedApplication[], plan: SetPlan): Member[] {
  const owned = new Map(plan.owned.map((each) => [each.metadata.name, each]));
  const updates = new Map([...plan.update, ...plan.postponed].map((each) => [each.live.metadata.name, each]));
  const refused = new Set(plan.refused.map(({ name }) => name));
  const byName = new Map(generated.map(({ application }) => [application.metadata.name, application]));
  return [...byName].map(([name, application]): Member => {
    const { wanted, live = owned.get(name) } = updates.get(name) ?? {};
    if (!live || refused.has(name)) return { application, isChanging: true };
    const held = unmetDependency(live, (key) => services.applications.get(key))?.message;
    return { application: wanted ?? live, isChanging: wanted !== undefined && wanted.spec !== live.spec, held };
  });
}

/** When Git was last asked for a step that is about to start, and what the Applications had seen then. */
export interface HeadsCheck {
  occasion: string;
  at: number;
}

/** The next state of a RollingSync. Git is asked only when a later step is about to start a sync. */
export async function rolloutFor(
  services: SetServices,
  { settings, repositories }: Home,
  set: ApplicationSet,
  generated: readonly GeneratedApplication[],
  plan: SetPlan,
  heads: HeadsCheck,
): Promise<Rollout | undefined> {
  if (rolloutSteps(set).length === 0) return undefined;
  const situation = { set, members: membersOf(services, generated, plan), now: services.clock.now() };
  const unasked = nextRollout({ ...situation, hasSeenLatest: () => false });
  if (unasked.behind.length === 0) return unasked;

  const occasion = hashJson(unasked.behind.map(seenRevisions));
  if (occasion !== heads.occasion || Date.now() - heads.at >= services.intervalMs)
    Object.assign(heads, { occasion, at: Date.now() });
  const [notBefore, resolved] = [heads.at, new Map<string, Promise<string>>()];
  const hasSeenLatest = async (application: Application): Promise<boolean> => {
    const { project } = application.spec;
    const latest = sourcesOf(application.spec).map((source) => {
      const { repoURL, chart, targetRevision = "", tagPrefix } = source;
      const id = JSON.stringify([project, repoURL, chart, targetRevision, tagPrefix]);
      const lookup = { project, settings, repositories, notBefore };
      return remembered(resolved, id, () => services.sources.resolve(lookup, source, targetRevision));
    });
    return jsonEqual(await Promise.all(latest).catch(() => undefined), seenRevisions(application));
  };
  const verdicts = await Promise.all(unasked.behind.map(hasSeenLatest));
  const current = new Set(unasked.behind.filter((_, index) => verdicts[index]));
  return nextRollout({ ...situation, hasSeenLatest: (application) => current.has(application) });
}

/** The Applications whose turn has come, and whose sync has yet to be asked for. */
export function dueIn(rollout: Rollout | undefined, { owned }: SetPlan): Application[] {
  const pending = new Set(rollout?.entries.flatMap((entry) => (entry.status === "Pending" ? entry.application : [])));
  return owned.filter(({ metadata, operation }) => pending.has(metadata.name) && !operation);
}

/** The turns must have been stored, so that none is given twice. */
export function startTurns(
  writes: Writes,
  rollout: Rollout,
  generated: readonly GeneratedApplication[],
  plan: SetPlan,
): Promise<void> {
  const entries = new Map(rollout.entries.map((entry) => [entry.application, entry]));
  const pruning = new Set(generated.flatMap(({ application, prunes }) => (prunes ? application.metadata.name : [])));
  const specs = new Map(plan.owned.map(({ metadata, spec }) => [metadata.name, spec]));
  return writes.sync(dueIn(rollout, plan), (current) => {
    const { name, deletionTimestamp } = current.metadata;
    const entry = entries.get(name);
    if (!entry || deletionTimestamp || freezeOf(current) || !jsonEqual(current.spec, specs.get(name))) return undefined;
    if (isUnderWay(current.status?.operationState) || hasHadTurn(entry, current)) return undefined;
    return rolloutOperation(entry, current, pruning.has(name));
  });
}
