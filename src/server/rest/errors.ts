import { type ErrorBody, REFUSALS } from "../../api/index.ts";
import { messageOf, problemOf, TercetError } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import { reasonOf } from "../../service/index.ts";

/** An error as Argo CD's clients read it. One that was not foreseen goes to the log, and not to the caller. */
export function errorReply(error: unknown, log: Log): { status: number; body: ErrorBody } {
  const reason = error instanceof TercetError ? reasonOf(error, "unknown") : "internal";
  if (reason === "internal") log.error({ err: error }, messageOf(error));
  const message = error instanceof TercetError ? error.message : "An internal error occurred. The server's log has it.";
  const problem = problemOf(error);
  const exists = problem?.code === "exists" ? { exists: problem.cause } : undefined;
  return { status: REFUSALS[reason].status, body: { error: message, code: REFUSALS[reason].code, message, ...exists } };
}
