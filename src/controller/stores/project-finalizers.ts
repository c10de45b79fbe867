import { type Cluster, isStatus } from "../../cluster/index.ts";
import { type Home, PROJECTS } from "../../home/index.ts";
import { FINALIZER, messageOf } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import type { Applications } from "./applications.ts";

/** Lets go of the deleted projects that no Application uses any more. Until then their applications can be deleted. */
export function releaseProjects(cluster: Cluster, home: Home, applications: Applications, log: Log): void {
  for (const { metadata } of home.projects) {
    const { name, resourceVersion, deletionTimestamp, finalizers = [] } = metadata;
    if (!deletionTimestamp || !finalizers.includes(FINALIZER.resources) || !applications.complete) continue;
    if (applications.all().some(({ spec }) => (spec?.project || "default") === name)) continue;
    const patch = {
      metadata: { resourceVersion, finalizers: finalizers.filter((each) => each !== FINALIZER.resources) },
    };
    cluster.patch({ type: PROJECTS, namespace: home.namespace, name }, "merge", patch).catch((error: unknown) => {
      if (!isStatus(error, 404, 409)) log.warn({ project: name }, `Cannot remove the finalizer: ${messageOf(error)}`);
    });
  }
}
