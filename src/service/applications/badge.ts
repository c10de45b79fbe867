import { setting } from "../../model/index.ts";
import { revisionsOf } from "../../sync/index.ts";
import type { Backend } from "../backend.ts";
import { projectOf } from "../caller-access.ts";

/** All that a badge may tell someone who has not logged in. */
interface Badge {
  readonly health: string;
  readonly sync?: string;
  readonly name?: string;
  readonly revision?: string;
}

const UNKNOWN: Badge = { health: "Unknown", sync: "Unknown" };

/** Of one application, or of all in some projects. With badges off, it is the same whatever is asked. */
export async function badgeOf(
  backend: Backend,
  query: { name?: string; namespace?: string; projects: readonly string[] },
): Promise<Badge> {
  if (!setting((await backend.home()).settings.data, "statusbadge.enabled")) return UNKNOWN;
  const { name, projects } = query;
  const namespace = query.namespace || backend.namespace;
  if (name) {
    const found = await backend.application(namespace, name);
    if (!found) return { health: "Not Found" };
    const { health, sync, operationState } = found.status ?? {};
    const synced = operationState?.operation.sync?.dryRun ? found.status?.history?.at(-1) : operationState?.syncResult;
    return {
      name,
      health: health?.status ?? "Unknown",
      sync: sync?.status ?? "Unknown",
      revision: revisionsOf(synced)?.[0],
    };
  }
  const all = (await backend.applications()).filter(
    (each) => each.metadata.namespace === namespace && projects.includes(projectOf(each)),
  );
  if (all.length === 0) return UNKNOWN;
  return {
    health: all.every(({ status }) => status?.health?.status === "Healthy") ? "Healthy" : "Degraded",
    sync: all.every(({ status }) => status?.sync?.status === "Synced") ? "Synced" : "OutOfSync",
  };
}
