import { countsAsOrphan } from "../../access/index.ts";
import { instanceName, keyId, keyOfStatus, type ObjectKey, type ResourceStatus } from "../../model/index.ts";
import type { Services } from "../services.ts";
import type { WatchedContext } from "./connection.ts";

/** The objects in the destination namespace that belong to no application, where the project asks for them. */
export async function findOrphans(
  services: Services,
  context: WatchedContext,
  resources: readonly ResourceStatus[],
): Promise<ObjectKey[]> {
  const { application, project, notBefore = 0 } = context;
  const { cache } = context.live;
  const { namespace } = application.spec.destination;
  if (!project?.spec.orphanedResources || !namespace) return [];
  const listed = await cache.unowned.in(namespace, {
    notBefore: Math.max(notBefore, Date.now() - services.intervalMs),
  });
  const own = new Set(resources.map((each) => keyId(keyOfStatus(each))));
  const candidates = listed.filter(
    ({ key, instance }) => !own.has(keyId(key)) && !cache.owners.has(instance ?? "") && countsAsOrphan(project, key),
  );
  // An object whose Application is gone is an orphan too.
  const applications = candidates.some(({ instance }) => instance) ? services.applications.all() : [];
  const existing = new Set(applications.map((each) => instanceName(each, services.namespace)));
  return candidates.filter(({ instance }) => !existing.has(instance ?? "")).map(({ key }) => key);
}
