import pLimit from "p-limit";
import { type Discovery, UnreachableError } from "../../cluster/index.ts";
import { differs, type Subject } from "../../diff/index.ts";
import {
  type GroupKind,
  gvkOf,
  hasOnlyLabel,
  isCrd,
  keyOf,
  kindId,
  type KubeObject,
  messageOf,
  problemOf,
  TercetError,
  trackingOf,
  withOnlyLabel,
} from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import type { RenderedObject } from "../../source/index.ts";
import { childFreezeOf, definedKind } from "../../sync/index.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import { describeFailure } from "../report.ts";
import { autoscaling } from "./autoscaling.ts";
import { otherOwnerOf } from "../guard/sharing.ts";
import type { DesiredObject, Target } from "./target.ts";
import type { Context } from "../context.ts";
import type { Comparison } from "./comparison.ts";
import { type Lookups, standingTargets } from "./earlier.ts";
import type { Desired } from "./desired.ts";
import { assessHealth } from "../health.ts";
import { ignoredIn } from "./ignored.ts";
import { Schemas, servedVersions, whyUnserved } from "./kinds.ts";
import { optionFor, subjectOf } from "./subject.ts";
import { whyInvalid } from "./warnings/unknown-fields.ts";
import { judge, type Question, type Verdict } from "./verdict.ts";

export const NAMESPACE_ORIGIN = "spec.syncPolicy.managedNamespaceMetadata";

/** The verdict on an object of a kind or version that the cluster does not serve. */
function unserved(
  manifest: KubeObject,
  discovery: Discovery,
  { definitions }: Desired,
  syncOptions: readonly string[],
): Pick<Target, "status" | "problem" | "awaitsCrd"> {
  const gvk = gvkOf(manifest);
  const comes = servedVersions(definitions.get(kindId(gvk))).includes(gvk.version);
  const isMistaken = discovery.preferred(gvk) || discovery.brokenGroups.has(gvk.group);
  const excused = comes || (!isMistaken && optionFor(manifest, syncOptions, "SkipDryRunOnMissingResource") === "true");
  if (excused) return { status: "OutOfSync", awaitsCrd: true };
  return { status: isMistaken ? "Unknown" : "OutOfSync", problem: whyUnserved(gvk, discovery), awaitsCrd: false };
}

/** An object that moves to a version which its CRD has yet to get exists already, and is changed rather than created. */
async function inServedVersion(
  context: Context,
  discovery: Discovery,
  subject: Subject,
): Promise<Pick<Target, "live" | "ignored" | "verdict" | "health"> | undefined> {
  const { namespace, name, ...groupKind } = keyOf(subject.desired);
  const type = discovery.preferred(groupKind);
  const live = type && (await context.live.get({ type, namespace, name }));
  if (!live) return undefined;
  const ignored = await ignoredIn(context, subject.desired, live);
  const cannotAsk = "the same sync adds its version to the CRD";
  const verdict = await judge(context, { ref: { type, namespace, name }, subject, live, ignored, cannotAsk });
  return {
    live,
    ignored,
    verdict,
    health: await assessHealth(live, context.settings, context.scripts, subject.desired),
  };
}

/** The verdict on an object that is just as Git has it, had label tracking marked it. */
async function inSyncAsLabelled(context: Context, question: Question): Promise<Verdict | undefined> {
  const [{ instance }, { subject, live }, how] = [context, question, trackingOf(context.settings)];
  if (!hasOnlyLabel(live, instance, how)) return undefined;
  const desired = withOnlyLabel(subject.desired, instance, how);
  const verdict = await judge(context, { ...question, subject: { ...subject, desired } });
  return verdict.differs ? undefined : { ...verdict, prediction: { ...verdict.prediction, recordCurrent: false } };
}

function targetComparer(
  context: Context,
  desired: Desired,
  syncOptions: readonly string[],
  { discovery, schemas, hasAutoscaler }: Lookups,
): (item: RenderedObject, awaitsCrd?: boolean) => Promise<Target> {
  const compareOne = async (item: DesiredObject, awaitsCrd: boolean): Promise<Target> => {
    const { object: manifest, origin, completed, kept, error: cause } = item;
    if (cause) throw new TercetError(messageOf(cause), { cause });
    const [key, gvk] = [keyOf(manifest), gvkOf(manifest)];
    const implied = origin === NAMESPACE_ORIGIN;
    const base = { key, version: gvk.version, manifest, completed, origin, implied, awaitsCrd };
    const refusal = context.forbidden?.(key);
    if (refusal) return { ...base, status: "Unknown", problem: refusal };
    const type = discovery.find(gvk);
    if (!type) {
      const verdict = unserved(manifest, discovery, desired, syncOptions);
      const subject = await subjectOf(context, schemas, manifest, syncOptions);
      const existing = verdict.awaitsCrd && (await inServedVersion(context, discovery, subject));
      return { ...base, ...verdict, ...existing, problem: verdict.problem ?? whyInvalid(subject) };
    }

    const ref = { type, namespace: key.namespace, name: key.name };
    const [live] = await Promise.all([context.live.get(ref), schemas.of(manifest)]);
    const autoscaled = await hasAutoscaler(ref, live);
    const prepared = await subjectOf(context, schemas, manifest, syncOptions);
    // Whatever others applied to the destination namespace is theirs.
    const own = implied ? { keepOthersRecord: true, revertHandEdits: false } : {};
    const subject = { ...prepared, ...own, autoscaled, kept };
    const found = { ...base, ref, subject, problem: whyInvalid(subject) };
    if (!live) return { ...found, status: "OutOfSync" };

    const ignored = await ignoredIn(context, subject.desired, live);
    const cannotAsk = awaitsCrd ? "the same sync changes its CRD" : undefined;
    const question = { ref, subject, live, ignored, cannotAsk };
    const asLabelled = implied ? undefined : await inSyncAsLabelled(context, question);
    const verdict = asLabelled ?? (await judge(context, question));
    const health = await assessHealth(live, context.settings, context.scripts, manifest);
    const freeze = childFreezeOf(live, context.clock.now());
    if (freeze)
      return { ...found, live, ignored, health, status: "Synced", frozen: { freeze, differs: verdict.differs } };
    return {
      ...found,
      live,
      ignored,
      verdict,
      labelOnly: asLabelled !== undefined,
      status: verdict.differs || found.problem ? "OutOfSync" : "Synced",
      health,
      sharedWith: otherOwnerOf(context, base, live),
    };
  };

  /** One object that cannot be compared leaves the others their verdicts. A cluster that is gone does not. */
  return async (item: RenderedObject, awaitsCrd = false): Promise<Target> => {
    try {
      return await compareOne(item, awaitsCrd);
    } catch (error) {
      if (error instanceof UnreachableError) throw error;
      const { object: manifest, origin } = item;
      const base = { key: keyOf(manifest), version: gvkOf(manifest).version, manifest, origin };
      const problem = describeFailure(context, manifest, error);
      return { ...base, status: "Unknown", problem, problemCode: problemOf(error)?.code };
    }
  };
}

const changesSchema = (crd: Target): boolean =>
  crd.verdict?.decisions.some((decision) => differs(decision) && decision.site.address[0] === "spec") ?? false;

/** Compares each object that Git has. CRDs go first: while one is about to change, the server cannot judge its objects. */
export async function compareTargets(
  context: Context,
  discovery: Discovery,
  desired: Desired,
  syncOptions: readonly string[],
  previous: Comparison | undefined,
): Promise<Target[]> {
  const targets = new Map<KubeObject, Target>();
  const changingCrds = new Set<string>();
  const awaitsCrd = (kind: GroupKind): boolean => changingCrds.size > 0 && changingCrds.has(kindId(kind));
  const lookups = {
    discovery,
    schemas: new Schemas(context, desired.definitions),
    hasAutoscaler: autoscaling(context, discovery, desired.resources),
    awaitsCrd,
  };
  const compareTarget = targetComparer(context, desired, syncOptions, lookups);
  const [limit, slice] = [pLimit(PARALLEL_REQUESTS), timeSlices()];
  const compareAll = async (items: readonly RenderedObject[]): Promise<Target[]> => {
    const standing = await standingTargets(context, items, items.length > 0 ? previous : undefined, lookups);
    const changed = items.filter(({ object }) => !standing.has(object));
    await limit.map(changed, async (item) => {
      await slice();
      standing.set(item.object, await compareTarget(item, awaitsCrd(gvkOf(item.object))));
    });
    return items.map(({ object }) => standing.get(object) as Target);
  };

  if (desired.definitions.size === 0) return compareAll(desired.resources);
  const crds = await compareAll(desired.resources.filter(({ object }) => isCrd(gvkOf(object))));
  for (const crd of crds) {
    targets.set(crd.manifest, crd);
    if (changesSchema(crd)) changingCrds.add(kindId(definedKind(crd.manifest)));
  }
  for (const each of await compareAll(desired.resources.filter(({ object }) => !targets.has(object))))
    targets.set(each.manifest, each);
  return desired.resources.map(({ object }) => targets.get(object) as Target);
}
