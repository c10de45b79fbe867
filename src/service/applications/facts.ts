import type { PlanView } from "../../api/index.ts";
import { logTail } from "../../engine/index.ts";
import { podTrouble } from "../../health/index.ts";
import {
  type Application,
  keyId,
  keyOf,
  type KubeObject,
  type ObjectKey,
  rollbackOf,
  stringAt,
  type TaskView,
  TercetError,
  withHookLog,
  withLogTail,
  withoutLogTail,
} from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { type Evidence, type Facts, suspectOf } from "../../why/index.ts";
import type { CallerAccess } from "../caller-access.ts";
import { onPausedCluster } from "../incident/paused.ts";
import { withoutSecretValues } from "../redact.ts";
import { isPod } from "../resources/nodes.ts";
import { eventsIn } from "../resources/resources.ts";
import { below, type Tree, withTree } from "../resources/tree.ts";
import { originOf } from "../sets/view.ts";
import { compared, shownDiff } from "./compared.ts";
import { planOf } from "./plan.ts";
import { askSource, commitOf } from "./revisions.ts";

const MOST_SEARCHED_FOR_EVENTS = 5;

/** An answer is wanted most when Git or the cluster is away, and the status then says so itself. */
const orNothing = <T>(fact: Promise<T>): Promise<T | undefined> =>
  fact.catch((error: unknown) => (error instanceof TercetError ? undefined : Promise.reject(error)));

async function latestWarning(tree: Tree, objects: readonly KubeObject[]): Promise<Evidence["event"]> {
  for (const object of objects.slice(0, MOST_SEARCHED_FOR_EVENTS)) {
    const events = (await orNothing(eventsIn(tree, object)))?.items;
    const event = events?.findLast(({ type }) => type === "Warning");
    const said = (field: string): string => stringAt(event, field) ?? "";
    if (event) return { object: keyOf(object), reason: said("reason"), message: said("message") };
  }
  return undefined;
}

async function evidenceOf(tree: Tree, suspect: ObjectKey, mayReadLogs: boolean): Promise<Evidence> {
  const born = ({ metadata }: KubeObject): string => metadata.creationTimestamp ?? "";
  const tops = tree.objects.filter((object) => keyId(keyOf(object)) === keyId(suspect));
  const family = below(tree, tops)
    .filter(({ metadata }) => !metadata.deletionTimestamp)
    .sort((a, b) => born(b).localeCompare(born(a)));
  const pod = family.filter(isPod).find(podTrouble);
  if (!pod) return { event: await latestWarning(tree, family) };
  const [event, log] = await Promise.all([latestWarning(tree, [pod]), mayReadLogs ? logTail(tree.context, pod) : []]);
  const trouble = tree.mask.text(podTrouble(pod) ?? "");
  return { pod: { key: keyOf(pod), trouble, log: tree.mask.text(log.join("\n")) }, event };
}

export const evidenceAbout = (
  access: CallerAccess,
  application: Application,
  suspect: ObjectKey,
  mayReadLogs: boolean,
): Promise<Evidence | undefined> =>
  orNothing(withTree(access, application, (tree) => evidenceOf(tree, suspect, mayReadLogs)));

/** Gathers what "why" needs beyond the status, and only where there is something to explain. */
export async function factsOf(access: CallerAccess, application: Application): Promise<Facts> {
  const { backend } = access;
  const { sync } = application.status ?? {};
  const told = withoutSecretValues(application);
  const plan = planOf(told, backend.syncView(application));
  const [revision] =
    (application.operation && plan.revisions) ?? rollbackOf(application)?.revisions ?? revisionsOf(sync) ?? [];
  const suspect = suspectOf({ application, plan });
  const mayReadLogs = access.may("get", application, "logs");
  const wantsDiff = sync?.status === "OutOfSync" && !application.operation && !application.metadata.deletionTimestamp;
  const diffOf = async (): Promise<Facts["diff"]> =>
    access.inspect(application, async (inspection) => shownDiff(await compared(inspection, {}), false));
  // One after the other, since the first to ask for a commit fetches it for both.
  const commit = revision ? await orNothing(askSource(access, application, { revision }, commitOf)) : undefined;
  const [diff, evidence, origin] = await Promise.all([
    wantsDiff ? orNothing(diffOf()) : undefined,
    suspect && evidenceAbout(access, application, suspect, mayReadLogs),
    originOf(access, application),
  ]);
  return {
    ...access.withAllowedLogs(application, { application: told, plan }),
    homeNamespace: backend.namespace,
    onPausedCluster: (await onPausedCluster(access))?.(application),
    commit,
    diff,
    evidence,
    origin,
  };
}

const MOST_FETCHED = 5;

/** Adds the end of each failed hook's log, which is stored nowhere, for a caller who may read logs. */
export async function withHookLogs(access: CallerAccess, application: Application, plan: PlanView): Promise<PlanView> {
  if (!access.may("get", application, "logs")) return plan;
  const lacksLog = ({ action, state, message = "" }: TaskView): boolean =>
    action === "hook" && state === "failed" && withoutLogTail(message) === message;
  const failed = plan.waves.flatMap(({ tasks }) => tasks).filter(lacksLog);
  const told = new Map<TaskView, string>();
  let { message } = plan;
  for (const task of failed.slice(0, MOST_FETCHED)) {
    const log = (await evidenceAbout(access, application, task, true))?.pod?.log;
    if (!log || !task.message) continue;
    told.set(task, withLogTail(task.message, log.split("\n")));
    message = withHookLog(message, task.name, task.message, log.split("\n"));
  }
  const withLog = (task: TaskView): TaskView => ({ ...task, message: told.get(task) ?? task.message });
  return { ...plan, message, waves: plan.waves.map((wave) => ({ ...wave, tasks: wave.tasks.map(withLog) })) };
}
