import { countsAsOrphan, type Project } from "../access/index.ts";
import { type Application, instanceName, keyId, type ObjectKey } from "../model/index.ts";
import type { ClusterCache } from "./cache/cluster-cache.ts";
import type { Findings } from "./findings.ts";
import type { Services } from "./services.ts";

export interface OrphanSearch {
  readonly application: Application;
  readonly project: Project | undefined;
  readonly findings: Pick<Findings, "resources">;
  readonly cache: ClusterCache;
  /** When someone last asked for a refresh. */
  readonly notBefore: number | undefined;
}

/** The objects in the destination namespace that belong to no application, where the project asks for them. */
export async function findOrphans(services: Services, search: OrphanSearch): Promise<ObjectKey[]> {
  const { application, project, findings, cache, notBefore = 0 } = search;
  const { namespace } = application.spec.destination;
  if (!project?.spec.orphanedResources || !namespace) return [];
  const listed = await cache.unowned.in(namespace, {
    notBefore: Math.max(notBefore, Date.now() - services.intervalMs),
  });
  const own = new Set(
    findings.resources.map(({ group = "", kind = "", namespace: place = "", name = "" }) =>
      keyId({ group, kind, namespace: place, name }),
    ),
  );
  const candidates = listed.filter(
    ({ key, instance }) => !own.has(keyId(key)) && !cache.owners.has(instance ?? "") && countsAsOrphan(project, key),
  );
  // An object whose Application is gone is an orphan too.
  const applications = candidates.some(({ instance }) => instance) ? services.applications.all() : [];
  const existing = new Set(applications.map((each) => instanceName(each, services.namespace)));
  return candidates.filter(({ instance }) => !existing.has(instance ?? "")).map(({ key }) => key);
}
