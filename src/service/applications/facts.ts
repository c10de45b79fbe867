import { logTail } from "../../engine/index.ts";
import { podTrouble } from "../../health/index.ts";
import {
  type Application,
  type KubeObject,
  keyId,
  keyOf,
  type ObjectKey,
  stringAt,
  TercetError,
} from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import { type Evidence, type Facts, suspectOf } from "../../why/index.ts";
import { compared, shownDiff } from "./compared.ts";
import { isPod } from "../resources/nodes.ts";
import { planOf } from "./plan.ts";
import { withoutLogs, withoutSecretValues } from "../redact.ts";
import { eventsOf } from "../resources/resources.ts";
import { revisionMetadata } from "./revisions.ts";
import { below, type Tree, withTree } from "../resources/tree.ts";
import type { CallerAccess } from "../caller-access.ts";

const MOST_SEARCHED_FOR_EVENTS = 5;

/** An answer is wanted most when Git or the cluster is away, and the status then says so itself. */
const orNothing = <T>(fact: Promise<T>): Promise<T | undefined> =>
  fact.catch((error: unknown) => (error instanceof TercetError ? undefined : Promise.reject(error)));

async function latestWarning({ context, mask }: Tree, objects: readonly KubeObject[]): Promise<Evidence["event"]> {
  for (const object of objects.slice(0, MOST_SEARCHED_FOR_EVENTS)) {
    const events = await orNothing(eventsOf(context.cluster, object, (text) => withoutLogs(mask.text(text))));
    const event = events?.findLast(({ type }) => type === "Warning");
    if (event)
      return {
        object: keyOf(object),
        reason: stringAt(event, "reason") ?? "",
        message: stringAt(event, "message") ?? "",
      };
  }
  return undefined;
}

async function evidenceOf(tree: Tree, suspect: ObjectKey, mayReadLogs: boolean): Promise<Evidence> {
  const born = ({ metadata }: KubeObject): string => metadata.creationTimestamp ?? "";
  const family = below(
    tree,
    tree.objects.filter((object) => keyId(keyOf(object)) === keyId(suspect)),
  )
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
  const [revision] = (application.operation && plan.revisions) ?? revisionsOf(sync) ?? [];
  const suspect = suspectOf({ application, plan });
  const mayReadLogs = access.may("get", application, "logs");
  const wantsDiff = sync?.status === "OutOfSync" && !application.operation && !application.metadata.deletionTimestamp;
  const diffOf = async (): Promise<Facts["diff"]> =>
    access.inspect(application, async (inspection) => shownDiff(await compared(inspection, {}), false));
  // One after the other, since the first to ask for a commit fetches it for both.
  const commit = revision ? await orNothing(revisionMetadata(access, application, { revision })) : undefined;
  const [diff, evidence] = await Promise.all([
    wantsDiff ? orNothing(diffOf()) : undefined,
    suspect && evidenceAbout(access, application, suspect, mayReadLogs),
  ]);
  return {
    ...access.withAllowedLogs(application, { application: told, plan }),
    homeNamespace: backend.namespace,
    commit,
    diff,
    evidence,
  };
}
