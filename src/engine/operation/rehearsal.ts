import pLimit from "p-limit";
import { type ApiError, isStatus } from "../../cluster/index.ts";
import { isPermissionDenied, keyId, missingNamespaceOf, type PlannedResource } from "../../model/index.ts";
import { blocksSync, type Task } from "../../sync/index.ts";
import { PARALLEL_REQUESTS } from "../live/persist.ts";
import { describeRefusal, diffReport } from "../report.ts";
import type { Run } from "./run.ts";
import { checkCreation, intentFor, NotReplaceable } from "./tasks/apply.ts";

export type DryRunResult = Partial<PlannedResource> & { readonly warning?: string };

/** What a comparison does not ask: whether a new object is valid, and whether a refused one would be made anew. */
export async function tryOut(run: Run, task: Task, tasks: readonly Task[]): Promise<DryRunResult> {
  const { ref, subject, live, status, awaitsCrd } = run.targetOf(task) ?? {};
  if (!ref || !subject || status !== "OutOfSync" || awaitsCrd) return {};
  const refused = (error: ApiError): DryRunResult => ({
    message: `The server refuses this change: ${describeRefusal(task.key, error, run.mask)}`,
  });
  const intent = await intentFor(run, task, ref, subject, live).catch((error: unknown) =>
    error instanceof NotReplaceable ? error : Promise.reject(error),
  );
  if (intent instanceof NotReplaceable) return { message: `The sync fails here: ${intent.message}` };
  if (intent.kind === "refused") return refused(intent.error);
  const found = intent.kind === "recreate" ? { recreated: true, message: undefined } : {};
  if (intent.kind !== "create" && intent.kind !== "recreate") return found;
  try {
    await checkCreation(run, ref, subject, intent.kind === "recreate");
    return found;
  } catch (error) {
    if (!isStatus(error)) throw error;
    if (isPermissionDenied(error))
      return { ...found, unconfirmed: "these credentials may not create it, even as a dry run" };
    const place = tasks.indexOf(task);
    const earlier = tasks.filter((other, index) => (index < place || other.action === "prune") && run.willWrite(other));
    if (!blocksSync(task, error, earlier)) return found;
    const { namespace } = task.key;
    if (!missingNamespaceOf(error)) return refused(error);
    const isComing =
      run.syncOptions.includes("CreateNamespace=true") &&
      namespace === run.context.application.spec.destination.namespace;
    // Another application of the same merge may bring it.
    const warning = `The namespace ${namespace} does not exist. Unless something else creates it first, the sync fails. The sync option CreateNamespace=true creates the destination's.`;
    return isComing ? {} : { warning };
  }
}

/** Each object's report, with what only a rehearsal tells: that the tasks would replace it, or fail at it. */
export async function rehearsedReports(run: Run, tasks: readonly Task[]): Promise<PlannedResource[]> {
  const updates = tasks.filter((task) => run.targetOf(task)?.verdict?.differs);
  const found = new Map(
    await pLimit(PARALLEL_REQUESTS).map(
      updates,
      async (task) => [keyId(task.key), await tryOut(run, task, tasks)] as const,
    ),
  );
  return diffReport(run.context, run.comparison).resources.map((each) => ({ ...each, ...found.get(keyId(each)) }));
}
