import { applicationNamespaces, matchesNamespace, RBAC_GROUP } from "../../../access/index.ts";
import { type Cluster, isStatus, type ResourceType, unlessStatus } from "../../../cluster/index.ts";
import { APPLICATION_SETS, APPLICATIONS, type Home, readHome, SECRETS } from "../../../home/index.ts";
import {
  type Application,
  type ApplicationSet,
  type KubeObject,
  objectsAt,
  readSettings,
  setting,
  stringAt,
  TercetError,
} from "../../../model/index.ts";
import { WORKLOADS } from "../../argo-controller.ts";
import { type Found, named, partsOf, podOf } from "../found.ts";
import { operatorOf } from "../plan/keepers.ts";
import { carriedSettings } from "../plan/settings.ts";
import { sourcesOfVolume } from "../plan/trust.ts";
import { readRecord, RECORD_NAME } from "../record.ts";

const AT_HOME = [
  ["apps", "v1", "StatefulSet"],
  ["apps", "v1", "Deployment"],
  ["", "v1", "Service"],
  ["", "v1", "ServiceAccount"],
  ["", "v1", "ConfigMap"],
  [RBAC_GROUP, "v1", "Role"],
  ["networking.k8s.io", "v1", "NetworkPolicy"],
  ["autoscaling", "v2", "HorizontalPodAutoscaler"],
  ["keda.sh", "v1alpha1", "ScaledObject"],
] as const;

const OPERATOR_IMAGE = /(?:argocd|gitops(?:-rhel\d+)?)-operator[:@]/;

/** Those of the home namespace, and of the `others` that are let in. */
async function listedFor(
  cluster: Cluster,
  home: Home,
  type: ResourceType,
  others: readonly string[],
): Promise<unknown> {
  const { items } = await cluster.list(type, {
    namespace: others.length > 0 ? undefined : home.namespace,
    keep: ({ metadata: { namespace = "" } }) => namespace === home.namespace || matchesNamespace(others, namespace),
  });
  return items;
}

export const applicationsOf = async (cluster: Cluster, home: Home): Promise<Application[]> =>
  (await listedFor(cluster, home, APPLICATIONS, applicationNamespaces(home.settings))) as Application[];

async function setsOf(cluster: Cluster, home: Home): Promise<ApplicationSet[]> {
  const others = setting(home.settings.data, "applicationsetcontroller.namespaces");
  return (await listedFor(cluster, home, APPLICATION_SETS, others)) as ApplicationSet[];
}

/** Only those that Argo CD's own containers read. */
async function secretsBeside(cluster: Cluster, namespace: string, objects: KubeObject[]): Promise<KubeObject[]> {
  const names = partsOf({ objects }).flatMap(({ workload, container }) => [
    ...objectsAt(container, "env").flatMap((each) => stringAt(each, "valueFrom", "secretKeyRef", "name") ?? []),
    ...objectsAt(container, "envFrom").flatMap((each) => stringAt(each, "secretRef", "name") ?? []),
    ...objectsAt(podOf(workload), "volumes")
      .flatMap(sourcesOfVolume)
      .flatMap(({ kind, name }) => (kind === "Secret" ? name : [])),
  ]);
  const found = await Promise.all([...new Set(names)].map((name) => cluster.get({ type: SECRETS, namespace, name })));
  return found.filter((each) => each !== undefined);
}

async function operatorsIn(cluster: Cluster): Promise<KubeObject[] | undefined> {
  const keep = (each: KubeObject): boolean =>
    objectsAt(podOf(each), "containers").some((container) => OPERATOR_IMAGE.test(stringAt(container, "image") ?? ""));
  const lists = await Promise.all(WORKLOADS.map((type) => cluster.list(type, { keep }))).catch(unlessStatus(403));
  return lists?.flatMap(({ items }) => items);
}

async function read(cluster: Cluster, namespace: string): Promise<Found> {
  const discovery = await cluster.discover();
  const listed = async (type: ResourceType | undefined, inside?: string): Promise<KubeObject[]> =>
    type ? (await cluster.list(type, { namespace: inside })).items : [];
  const [local, wide] = ["RoleBinding", "ClusterRoleBinding"].map((kind) =>
    discovery.find({ group: RBAC_GROUP, version: "v1", kind }),
  );
  const [stored, everywhere, ...lists] = await Promise.all([
    readHome(cluster, namespace),
    Promise.all([listed(local), listed(wide)]).catch(unlessStatus(403)),
    ...AT_HOME.map(([group, version, kind]) => listed(discovery.find({ group, version, kind }), namespace)),
  ]);
  const objects = [...lists.flat(), ...(await secretsBeside(cluster, namespace, lists.flat()))];
  const record = named({ objects }, "ConfigMap", RECORD_NAME);
  const found: Found = {
    home: stored,
    applications: [],
    sets: [],
    objects,
    bindings: everywhere?.flat() ?? (await listed(local, namespace)),
    seesOnlyHomeBindings: !everywhere,
    operators: objects.some(operatorOf) ? await operatorsIn(cluster) : undefined,
    record: record && readRecord(record),
  };
  const home = { ...stored, settings: readSettings({ ...stored.settings.data, ...carriedSettings(found) }) };
  const [applications = [], sets = []] = await Promise.all([
    applicationsOf(cluster, home).catch(unlessStatus(404)),
    setsOf(cluster, home).catch(unlessStatus(404)),
  ]);
  return { ...found, home, applications, sets };
}

/** Reads what a plan needs. The settings include those that Argo CD's pods are given. */
export const survey = (cluster: Cluster, namespace: string): Promise<Found> =>
  read(cluster, namespace).catch((error: unknown) => {
    if (!isStatus(error, 403)) throw error;
    throw new TercetError(`${error.message}. A takeover needs the credentials of whoever installs Argo CD.`);
  });
