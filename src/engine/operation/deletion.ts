import {
  describeKey,
  type Inventory,
  keyId,
  keyOfStatus,
  kindId,
  type ObjectKey,
  type ResourceResult,
  TercetError,
  type Wait,
  withoutStop,
  writeWait,
} from "../../model/index.ts";
import type { RenderedObject } from "../../source/index.ts";
import { describeFailures, fromResults, keep, planDeletion, someOf, toResults } from "../../sync/index.ts";
import { compare } from "../compare/compare.ts";
import type { Comparison } from "../compare/comparison.ts";
import { type Context, refusalsOf } from "../context.ts";
import { Execution } from "./execution.ts";
import { claimsOn } from "../guard/peers.ts";
import { FORBIDDEN } from "../live/live.ts";
import { Run } from "./run.ts";

export interface DeletionRequest {
  /** The delete hooks. */
  readonly hooks: readonly RenderedObject[];
  readonly inventory: Inventory | undefined;
  readonly cascade: "foreground" | "background";
  readonly attempt: number;
  /** The hooks' results so far. */
  readonly results: readonly ResourceResult[];
  readonly signal: AbortSignal;
  readonly howToApprove: string;
  approved(): boolean;
  saveHooks(results: ResourceResult[]): Promise<void>;
  onWait(wait: Wait): void;
}

/** The deletion has done what it may do unasked. */
export class AwaitsConfirmation extends TercetError {
  constructor(question: string, how: string) {
    super(writeWait({ kind: "confirmation", question, how }));
  }
}

/** What deleting the application would do to each of its objects. It writes nothing. */
export function compareForDeletion(
  context: Context,
  { hooks, inventory, cascade }: Pick<DeletionRequest, "hooks" | "inventory" | "cascade">,
): Promise<Comparison> {
  const rendered = {
    revisions: [],
    sourceTypes: [],
    counts: [],
    slips: [],
    digest: "",
    warnings: [],
    objects: () => [...hooks],
  };
  const syncOptions = [
    `PrunePropagationPolicy=${cascade}`,
    ...(context.application.spec.syncPolicy?.syncOptions ?? []),
  ];
  return compare(context, rendered, { inventory, syncOptions, deleting: true });
}

/**
 * Whether another application declares most of what this one had, as after a rename. The delete hooks would then tear down
 * what goes on running.
 */
export async function livesOn(
  context: Context,
  { approved, howToApprove }: Pick<DeletionRequest, "howToApprove"> & { approved: boolean },
): Promise<boolean> {
  const keys = (context.application.status?.resources ?? []).filter((each) => !each.requiresPruning).map(keyOfStatus);
  const claims = context.peers && (await claimsOn(context.peers, { ...context, keys, objects: [], fresh: true }));
  const all = keys.flatMap((key) => claims?.get(keyId(key)) ?? []);
  const isMost = (kind: string): string | undefined => {
    const counts = new Map<string, number>();
    for (const each of all)
      if (each.kind === kind) counts.set(each.application, (counts.get(each.application) ?? 0) + 1);
    return [...counts].find(([, count]) => count > keys.length / 2)?.[0];
  };
  if (isMost("declares")) return true;
  const unknown = isMost("unknown");
  if (!unknown || approved) return false;
  throw new AwaitsConfirmation(
    `Its objects may have moved to the application ${unknown}, whose sources cannot be read.`,
    howToApprove,
  );
}

const listed = (objects: readonly { key: ObjectKey; why: string }[]): string =>
  someOf(
    objects.map(({ key, why }) => `${describeKey(key)}: ${withoutStop(why)}.`),
    "\n",
    5,
  );

/** Runs the PreDelete hooks, deletes the objects, runs the PostDelete hooks, and gives what went. It throws while work is left. */
export async function deleteApplication(context: Context, request: DeletionRequest): Promise<ObjectKey[]> {
  const { inventory, signal, howToApprove } = request;
  const { metadata } = context.application;
  const approved = request.approved();
  const hasBegun = request.results.length > 0 || request.attempt > 0;
  const skipsHooks = request.hooks.length > 0 && !hasBegun && (await livesOn(context, { approved, howToApprove }));
  const comparison = await compareForDeletion(context, { ...request, hooks: skipsHooks ? [] : request.hooks });
  const { extras, unseenExtras } = comparison;
  const hooks = comparison.desired.hooks.map(({ object }) => object);
  const forbidden = refusalsOf(context, hooks);
  if (forbidden.length > 0) throw new TercetError(`A delete hook is not permitted.\n${forbidden.join("\n")}`);
  const unseen = comparison.unseen.filter(
    ({ type, cause }) => cause !== FORBIDDEN && inventory && Object.hasOwn(inventory, kindId(type)),
  );
  if (unseen[0])
    throw new TercetError(`Cannot list ${someOf(unseen.map(({ type }) => type.plural))}: ${unseen[0].cause}`);

  const refused = extras.flatMap(({ key, protection }) =>
    protection.kind === "keep" && ["forbidden", "frozen"].includes(protection.cause)
      ? { key, why: protection.why }
      : [],
  );
  const held = extras.flatMap(({ key, protection }) =>
    protection.kind === "hold" && !approved ? { key, why: protection.why } : [],
  );
  const undone = [...refused, ...unseenExtras];
  const unwanted = extras.map(({ live, protection }) => ({
    live,
    protection: protection.kind === "hold" && !approved ? keep("confirm", protection.why) : protection,
  }));
  const stamp = { revision: "", startedAt: Date.parse(metadata.deletionTimestamp ?? "") };
  const whole = planDeletion(hooks, unwanted, stamp);
  // PostDelete hooks count on the objects being gone. A Namespace that they run in waits for them anyway.
  const isCutShort = undone.length > 0 || held.some(({ key }) => key.kind !== "Namespace");
  const plan = { ...whole, waves: whole.waves.filter(({ phase }) => !isCutShort || phase !== "PostDelete") };
  const run = new Run(context, comparison, {
    attemptId: `${metadata.uid}/${request.attempt}`,
    force: false,
    automated: false,
    deletion: "cascade",
    signal,
  });
  const progress = fromResults(request.results, context.clock.now());
  const failures = await new Execution(run, plan, progress, {
    awaitsLastWave: true,
    approval: { waits: true, how: howToApprove, given: () => request.approved() },
    save: () => request.saveHooks(toResults(progress).filter(({ hookType }) => hookType)),
    report: (report) => report.activity === "writing" || request.onWait(report.wait),
  }).finish();
  if (failures.length > 0) throw new TercetError(describeFailures(failures));
  if (undone.length > 0) throw new TercetError(`These objects cannot be deleted:\n${listed(undone)}`);
  if (held.length > 0)
    throw new AwaitsConfirmation(`Deleting these needs confirmation:\n${listed(held)}`, howToApprove);
  return [...progress.values()].flatMap(({ task, outcome }) => (outcome?.kind === "pruned" ? task.key : []));
}
