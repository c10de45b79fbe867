import type { SyncRequest } from "../../api/index.ts";
import type { ApplicationSpec, Operation } from "../../model/index.ts";
import { operationFor, type SyncChoices } from "../../service/index.ts";
import type { SelectionFlags, TargetFlags } from "../flags/target.ts";
import { revisionChoice, revisionsFrom } from "../revisions.ts";
import type { FollowFlags } from "./follow.ts";

export interface SyncFlags extends TargetFlags, SelectionFlags, FollowFlags, Omit<SyncChoices, "revisions"> {
  readonly async?: boolean;
  readonly output?: string;
}

/** The operation that the flags of `tercet sync` ask for. */
export const operationFrom = (spec: ApplicationSpec, flags: SyncFlags): Operation =>
  operationFor(spec, { ...flags, revisions: revisionsFrom(spec, flags) });

/** The same, as the API takes it. */
export function requestFrom(spec: ApplicationSpec, flags: SyncFlags): SyncRequest {
  const { sync = {}, info: infos, retry: retryStrategy } = operationFrom(spec, flags);
  const { prune, dryRun, syncStrategy: strategy, resources, syncOptions: items } = sync;
  const choice = revisionChoice(spec, flags);
  return { ...choice, prune, dryRun, strategy, resources, syncOptions: { items }, retryStrategy, infos };
}
