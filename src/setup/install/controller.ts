import { type Cluster, isStatus } from "../../cluster/index.ts";
import { describeKey, type KubeObject, keyOf, numberAt, objectsAt, stringAt, TercetError } from "../../model/index.ts";
import { refuseBesideArgo, WORKLOADS } from "../argo-controller.ts";
import { type Installed, installCrds, servedRef } from "./crds.ts";
import {
  CONTROLLER_NAME,
  clusterAdminBinding,
  controllerManifests,
  defaultImage,
  homeManifests,
  type InstallOptions,
  PART_OF_LABEL,
} from "./manifests.ts";
import { argoSidecars, SIDECARS_ANNOTATION, type Sidecars, sidecarsOf, withSidecars } from "./sidecars.ts";

/** The plugins' sidecars: these, those of Argo CD in the same namespace, or none. Unless given, those that are installed. */
export type SidecarChoice = Sidecars | "argo-cd" | "none" | undefined;

export interface Installation {
  readonly objects: readonly Installed[];
  readonly image: string;
  /** Also where an earlier install asked for it. */
  readonly clusterAdmin: boolean;
}

const liveOf = async (cluster: Cluster, object: KubeObject): Promise<KubeObject | undefined> =>
  cluster.get(await servedRef(cluster, object));

/** Someone else's account or role of the same name must neither be overwritten nor be given the controller's rights. */
async function refuseForeign(cluster: Cluster, object: KubeObject): Promise<void> {
  const live = await liveOf(cluster, object);
  if (!live || live.metadata.labels?.[PART_OF_LABEL] === "tercet") return;
  throw new TercetError(
    `${describeKey(keyOf(object))} exists, and lacks the label ${PART_OF_LABEL}=tercet, so nothing was installed. Delete it, or choose another --namespace.`,
  );
}

/** A Deployment's status changes by itself, so there only the generation tells of a change. */
const revisionOf = (object: KubeObject): unknown => object.metadata.generation ?? object.metadata.resourceVersion;

async function apply(cluster: Cluster, object: KubeObject): Promise<Installed> {
  const ref = await servedRef(cluster, object);
  const before = await cluster.get(ref);
  const after = await cluster.patch(ref, "apply", object, { fieldManager: "tercet-install" });
  const outcome = !before ? "created" : revisionOf(before) === revisionOf(after) ? "unchanged" : "updated";
  return { object: describeKey(keyOf(object)), outcome };
}

async function sidecarsBeside(cluster: Cluster, namespace: string): Promise<Sidecars> {
  const lists = await Promise.all(WORKLOADS.map((type) => cluster.list(type, { namespace })));
  const found = argoSidecars(lists.flatMap(({ items }) => items));
  if (found) return found;
  throw new TercetError(
    `No workload in ${namespace} has a plugin's sidecar, so nothing was installed. Give the manifest of argocd-repo-server with --plugins FILE.`,
  );
}

async function install(cluster: Cluster, options: InstallOptions, choice: SidecarChoice): Promise<Installation> {
  const { namespace } = options;
  const home = homeManifests(namespace);
  const metadata = { namespace, name: CONTROLLER_NAME };
  const deployed = await liveOf(cluster, { apiVersion: "apps/v1", kind: "Deployment", metadata });
  const containers = objectsAt(deployed, "spec", "template", "spec", "containers");
  const container = containers.find(({ name }) => name === CONTROLLER_NAME);
  const image = options.image ?? stringAt(container, "image") ?? defaultImage();
  const replicas = options.replicas ?? numberAt(deployed, "spec", "replicas");
  const kept = deployed?.metadata.annotations?.[SIDECARS_ANNOTATION] ? sidecarsOf(deployed) : undefined;
  const sidecars =
    choice === "argo-cd" ? await sidecarsBeside(cluster, namespace) : choice === "none" ? undefined : (choice ?? kept);
  const manifests = withSidecars(controllerManifests({ ...options, image, replicas }, container), sidecars);
  if (replicas !== 0) await refuseBesideArgo(cluster, namespace, "install with --replicas 0");
  for (const object of manifests) await refuseForeign(cluster, object);

  const objects = await installCrds(cluster, namespace, home);
  for (const object of manifests) objects.push(await apply(cluster, object));
  return { objects, image, clusterAdmin: (await liveOf(cluster, clusterAdminBinding(namespace))) !== undefined };
}

/** Installs or upgrades everything. The image, replicas, arguments, resources and sidecars stay as they are unless given. */
export function installController(
  cluster: Cluster,
  options: InstallOptions,
  sidecars?: SidecarChoice,
): Promise<Installation> {
  return install(cluster, options, sidecars).catch((error: unknown) => {
    if (!isStatus(error, 403)) throw error;
    throw new TercetError(`${error.message}. Ask an administrator to apply: tercet install --print`);
  });
}
