import { type Cluster, isStatus, type ObjectRef } from "../../cluster/index.ts";
import {
  annotationOf,
  ARGO_API_VERSION,
  CRD_REVISION,
  customResourceDefinitions,
  defaultProject,
  describeKey,
  gvkOf,
  isCrd,
  isNamespaceName,
  keyOf,
  type KubeObject,
  TercetError,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";

export interface Installed {
  /** Such as `AppProject argocd/default`. */
  readonly object: string;
  /** `foreign` is a CRD that Argo CD or a later Tercet installed. It is left as it is. */
  readonly outcome: "created" | "upgraded" | "updated" | "unchanged" | "foreign";
}

const SERVED_WITHIN_MS = 60_000;
const POLL_MS = 100;

/** What `installCrds` creates, in order. */
export function crdManifests(namespace: string, namespaceLabels?: Record<string, string>): KubeObject[] {
  if (!isNamespaceName(namespace)) {
    throw new TercetError(
      `${JSON.stringify(namespace)} is not a namespace's name. Use lower-case letters, digits and "-".`,
    );
  }
  const metadata = { name: namespace, ...(namespaceLabels && { labels: namespaceLabels }) };
  const home = { apiVersion: "v1", kind: "Namespace", metadata };
  return [...customResourceDefinitions(), home, defaultProject(namespace)];
}

/** Waits until discovery lists a kind, which is when clients such as kubectl can use it. */
async function servedType(cluster: Cluster, object: { apiVersion: string; kind: string }): Promise<ObjectRef["type"]> {
  const deadline = Date.now() + SERVED_WITHIN_MS;
  for (let notBefore = 0; Date.now() < deadline; notBefore = Date.now()) {
    const type = (await cluster.discover({ notBefore })).find(gvkOf(object));
    if (type) return type;
    await sleep(POLL_MS);
  }
  throw new TercetError(
    `The cluster does not serve ${object.kind} in ${object.apiVersion}. Its CRD's status says why: kubectl describe crd`,
  );
}

export const servedRef = async (cluster: Cluster, object: KubeObject): Promise<ObjectRef> => ({
  ...keyOf(object),
  type: await servedType(cluster, object),
});

/** Argo CD's CRD, applied over ours, leaves our annotation but replaces our label. */
function revisionOf(crd: KubeObject): number | undefined {
  const isOurs = crd.metadata.labels?.["app.kubernetes.io/part-of"] === "tercet";
  const revision = Number(annotationOf(crd, CRD_REVISION.annotation));
  return isOurs && revision <= CRD_REVISION.current ? revision : undefined;
}

async function ensure(cluster: Cluster, object: KubeObject): Promise<Installed["outcome"]> {
  const ref = await servedRef(cluster, object);
  const live = await cluster.get(ref);
  if (!live) {
    await cluster.create(ref.type, ref.namespace, object);
    return "created";
  }
  if (live.metadata.deletionTimestamp) {
    throw new TercetError(`${describeKey(keyOf(object))} is being deleted. Install again once it is gone.`);
  }
  if (!isCrd(ref.type)) return "unchanged";
  const revision = revisionOf(live);
  if (revision === undefined) return "foreign";
  if (revision === CRD_REVISION.current) return "unchanged";
  const metadata = { ...object.metadata, resourceVersion: live.metadata.resourceVersion };
  await cluster.patch(ref, "merge", { ...object, metadata });
  return "upgraded";
}

/** Looks again after losing a race with another installer, or meeting an API server that lacks the new kind yet. */
async function ensurePatiently(cluster: Cluster, object: KubeObject): Promise<Installed["outcome"]> {
  const deadline = Date.now() + SERVED_WITHIN_MS;
  for (;;) {
    try {
      return await ensure(cluster, object);
    } catch (error) {
      if (isStatus(error, 403)) {
        throw new TercetError(`${error.message}. Ask an administrator to apply: tercet install --crds-only --print`);
      }
      if (!isStatus(error, 404, 409) || Date.now() > deadline) throw error;
      await sleep(POLL_MS);
    }
  }
}

/** Creates what is missing of the CRDs, the namespace and the default project. Returns once the kinds are served. */
export async function installCrds(
  cluster: Cluster,
  namespace: string,
  manifests = crdManifests(namespace),
): Promise<Installed[]> {
  const installed: Installed[] = [];
  for (const object of manifests) {
    installed.push({ object: describeKey(keyOf(object)), outcome: await ensurePatiently(cluster, object) });
  }
  await servedType(cluster, { apiVersion: ARGO_API_VERSION, kind: "Application" });
  await servedType(cluster, { apiVersion: ARGO_API_VERSION, kind: "ApplicationSet" });
  return installed;
}
