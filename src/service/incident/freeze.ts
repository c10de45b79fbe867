import { type ApplicationRef, type FreezeRequest, RequestRefused } from "../../api/index.ts";
import {
  ANNOTATION,
  type Application,
  LONGEST_FREEZE_REASON,
  parseDuration,
  timestamp,
  writeFreeze,
} from "../../model/index.ts";
import type { CallerAccess } from "../caller-access.ts";

function checkedReason(given: string): string {
  const reason = given.trim();
  if (reason && reason.length <= LONGEST_FREEZE_REASON) return reason;
  throw new RequestRefused("invalid", `Give a reason for the freeze, of at most ${LONGEST_FREEZE_REASON} characters.`);
}

function checkedDuration(given: string): number {
  const ms = parseDuration(given);
  if (ms) return ms;
  throw new RequestRefused("invalid", `"${given}" is no length for a freeze. Write one such as 30m, 2h or 72h.`);
}

/** It takes the right that could also turn automated sync off. A second freeze replaces the first. */
export async function freeze(access: CallerAccess, ref: ApplicationRef, request: FreezeRequest): Promise<Application> {
  const reason = checkedReason(request.reason);
  const ms = request.duration === undefined ? undefined : checkedDuration(request.duration);
  return access.change(ref, "update", ({ metadata }) => {
    if (metadata.deletionTimestamp)
      throw new RequestRefused("state", `${metadata.name} is being deleted already, and a freeze cannot stop that.`);
    const now = Date.now();
    // A time is stored in whole seconds, which must not shorten the freeze.
    const until = ms === undefined ? undefined : timestamp(now + ms + 999);
    const text = writeFreeze({ by: access.caller.name || undefined, reason, since: timestamp(now), until });
    return { metadata: { annotations: { [ANNOTATION.freeze]: text } } };
  });
}

export const unfreeze = (access: CallerAccess, ref: ApplicationRef): Promise<Application> =>
  access.change(ref, "update", () => ({ metadata: { annotations: { [ANNOTATION.freeze]: null } } }));
