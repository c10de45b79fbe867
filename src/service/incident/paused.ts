import { resolveDestination } from "../../home/index.ts";
import { type Application, attempt, TercetError } from "../../model/index.ts";
import type { CallerAccess } from "../caller-access.ts";

/** A test of whether the Secret of an application's cluster has `skip-reconcile`. Nothing where no Secret has. */
export async function onPausedCluster({
  backend,
}: CallerAccess): Promise<((application: Application) => boolean) | undefined> {
  const home = await backend.home().catch((error: unknown) => {
    // A list is wanted most when the settings are broken.
    if (error instanceof TercetError) return undefined;
    throw error;
  });
  if (!home?.clusters.some(({ skipReconcile }) => skipReconcile)) return undefined;
  return ({ spec }) =>
    Boolean(attempt(() => resolveDestination(home, spec.destination, backend.cluster.server))?.skipReconcile);
}
