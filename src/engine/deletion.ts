import { kindId, type ResourceResult, TercetError } from "../model/index.ts";
import type { Rendered } from "../source/index.ts";
import {
  deleteProtection,
  describeFailures,
  fromResults,
  hookPhasesOf,
  planDeletion,
  someOf,
  toResults,
} from "../sync/index.ts";
import { refusalsOf } from "./admission.ts";
import { compare } from "./compare.ts";
import type { Context } from "./context.ts";
import { Execution, type Report } from "./execution.ts";
import type { Inventory } from "./inventory.ts";
import { FORBIDDEN } from "./live.ts";
import { Run } from "./run.ts";

export interface DeletionRequest {
  /** Nothing where no delete hook is expected: deleting then needs no repository. */
  readonly rendered: Rendered | undefined;
  readonly inventory: Inventory | undefined;
  /** How to delete the application's objects; nothing leaves them. */
  readonly cascade: "foreground" | "background" | undefined;
  readonly attempt: number;
  /** The hooks' results so far. */
  readonly hooks: readonly ResourceResult[];
  readonly signal: AbortSignal;
  readonly howToApprove: string;
  approved(): boolean;
  saveHooks(results: ResourceResult[]): Promise<void>;
  report(report: Report): void;
}

/** Runs the PreDelete hooks, deletes the application's objects from the last wave down, and runs the PostDelete hooks. */
export async function deleteApplication(context: Context, request: DeletionRequest): Promise<void> {
  const { rendered, inventory, cascade, signal, howToApprove } = request;
  const { metadata, spec } = context.application;
  const isDeleteHook = (phases: readonly string[] = []): boolean => phases.some((phase) => phase.endsWith("Delete"));
  const hooks = (rendered?.objects() ?? []).filter(({ object }) => isDeleteHook(hookPhasesOf(object)));
  const onlyHooks = {
    revisions: [],
    sourceTypes: [],
    counts: [],
    slips: [],
    digest: "",
    warnings: [],
    objects: () => hooks,
  };
  const syncOptions = [`PrunePropagationPolicy=${cascade ?? "foreground"}`, ...(spec.syncPolicy?.syncOptions ?? [])];
  const comparison = await compare(context, onlyHooks, { inventory, syncOptions, deleting: true });
  const placedHooks = comparison.desired.hooks.map(({ object }) => object);
  const forbidden = refusalsOf(context, placedHooks);
  if (forbidden.length > 0) throw new TercetError(`A delete hook is not permitted.\n${forbidden.join("\n")}`);
  const unseen = comparison.unseen.filter(
    ({ type, cause }) => cause !== FORBIDDEN && inventory && Object.hasOwn(inventory, kindId(type)),
  );
  if (cascade && unseen[0])
    throw new TercetError(`Cannot list ${someOf(unseen.map(({ type }) => type.plural))}: ${unseen[0].cause}`);

  const occasion = { revision: "", startedAt: Date.parse(metadata.deletionTimestamp ?? "") };
  const plan = planDeletion(placedHooks, cascade ? comparison.extras : [], occasion);
  const run = new Run(context, comparison, {
    attemptId: `${metadata.uid}/${request.attempt}`,
    force: false,
    automated: false,
    protect: (live) => deleteProtection(live, syncOptions),
    signal,
  });
  const progress = fromResults(request.hooks, context.clock.now());
  const failures = await new Execution(run, plan, progress, {
    patience: "last-wave-too",
    howToApprove,
    deletionApproved: () => request.approved(),
    save: () => request.saveHooks(toResults(progress).filter(({ hookType }) => hookType)),
    report: (report) => request.report(report),
  }).finish();
  if (failures.length > 0) throw new TercetError(describeFailures(failures));
}
