import { type Derived, deriveRules, type Footprint, kindViolation, objectViolation } from "../../access/index.ts";
import { type Cluster, isStatus, type ObjectRef } from "../../cluster/index.ts";
import {
  capabilitiesOf,
  desiredFrom,
  directLiveState,
  findExtras,
  keysOf,
  renderApplication,
  VerdictMemory,
} from "../../engine/index.ts";
import { APPLICATIONS, findProject, type Home, knownClusters } from "../../home/index.ts";
import {
  type Application,
  describeKey,
  instanceName,
  keyOf,
  kindId,
  messageOf,
  type ObjectKey,
  stateOf,
  TercetError,
} from "../../model/index.ts";
import { systemClock } from "../../platform/index.ts";
import { Scripts } from "../../scripts/index.ts";
import type { Sources } from "../../source/index.ts";
import { someOf } from "../../sync/index.ts";

/** Where Applications lie and how they are rendered. */
export interface Workplace {
  /** The cluster that holds the Applications and their settings. Nothing where there is none. */
  readonly local: Cluster | undefined;
  readonly home: Home;
  readonly sources: Sources;
}

/** The cluster that a role is for. */
export interface RoleTarget {
  readonly cluster: Cluster | undefined;
  /** Its address as Argo CD's settings write it. */
  readonly server: string;
}

interface Survey {
  readonly footprint: Footprint;
  readonly warnings: readonly string[];
}

/** The controller's record of the kinds in which the application may have objects, also for one given as a file. */
async function inventoryOf({ local, home }: Workplace, { metadata }: Application): Promise<ObjectKey[] | undefined> {
  const ref = { type: APPLICATIONS, namespace: metadata.namespace ?? home.namespace, name: metadata.name };
  const stored: unknown = await local?.get(ref).catch((error: unknown) => {
    if (!isStatus(error, 403)) throw error;
  });
  if (!stored) return undefined;
  const { inventory } = stateOf(stored as Application);
  return inventory && keysOf(inventory);
}

/** What the project refuses is never written, so it needs no right. A cluster that is not registered yet is judged by kind alone. */
function permittedBy(home: Home, server: string, application: Application): (key: ObjectKey) => boolean {
  const project = findProject(home, application.spec.project);
  const cluster = knownClusters(home).find((each) => each.server === server);
  if (!project) return () => true;
  if (!cluster) return (key) => !kindViolation(project, key);
  return (key) => !objectViolation(project, { application, cluster, homeNamespace: home.namespace }, key);
}

async function survey(workplace: Workplace, target: RoleTarget, application: Application): Promise<Survey> {
  const { cluster, server } = target;
  const title = application.metadata.name;
  const { namespace, settings } = workplace.home;
  const placement = { application, instance: instanceName(application, namespace), settings, server };
  const permits = permittedBy(workplace.home, server, application);
  const read: ObjectKey[] = [];
  const forbidden = (key: ObjectKey): string | undefined =>
    permits(key) ? undefined : "its project does not permit it.";
  const onRead = ({ type: { group, kind }, namespace, name }: ObjectRef): void =>
    void read.push({ group, kind, namespace, name });
  const rendered = await renderApplication(workplace.home, workplace.sources, application, {
    notBefore: Date.now(),
    capabilities: async () => cluster && capabilitiesOf(cluster),
    destination: () => cluster && { cluster, user: undefined, forbidden, onRead },
  });
  const discovery = await cluster?.discover();
  const desired = desiredFrom(rendered.objects(), placement, discovery);
  const all = [...desired.resources, ...desired.hooks].map(({ object }) => object);
  const objects = all.filter((object) => permits(keyOf(object)));
  const refused = all.map(keyOf).filter((key) => !permits(key));
  const warnings: string[] = [];
  if (refused.length > 0)
    warnings.push(`${title}: its project refuses ${someOf(refused.map(describeKey))}, so the role leaves that out.`);
  const { syncOptions = [], managedNamespaceMetadata } = application.spec.syncPolicy ?? {};
  const { namespace: name = "" } = application.spec.destination;
  const creates =
    syncOptions.includes("CreateNamespace=true") && permits({ group: "", kind: "Namespace", namespace: "", name });
  const fromGit: Footprint = {
    objects,
    read,
    createsNamespace: (creates && name) || undefined,
    marksNamespace: Boolean(managedNamespaceMetadata),
  };
  if (!cluster || !discovery) return { footprint: fromGit, warnings };

  const recorded = await inventoryOf(workplace, application);
  const scripts = new Scripts();
  const context = {
    ...placement,
    cluster,
    live: directLiveState(cluster),
    scripts,
    memory: new VerdictMemory(),
    clock: systemClock,
  };
  const search = { wanted: [...objects.map(keyOf), ...(recorded ?? [])], inventory: recorded && {} };
  const { extras, unseen } = await findExtras(context, discovery, desired, search).finally(() => scripts.close());
  const searched = recorded?.filter((key) => {
    if (refused.some((each) => kindId(each) === kindId(key) && each.namespace === key.namespace)) return false;
    const type = discovery.preferred(key);
    // A namespaced kind with no namespace is one whose search failed, and no reason for rights across the cluster.
    return type?.namespaced === Boolean(key.namespace);
  });
  const kinds = someOf([...new Set(unseen.map(({ type }) => type.kind))]);
  if (unseen.length > 0 && !recorded)
    warnings.push(`${title}: ${kinds} could not be listed, so the role may not cover what is left of them to prune.`);
  const unwanted = extras.map(({ live }) => live).filter((live) => permits(keyOf(live)));
  return { footprint: { ...fromGit, unwanted, searched }, warnings };
}

export interface Needs extends Derived {
  /** Where Git's objects go. `""` stands for cluster-scoped ones. */
  readonly namespaces: readonly string[];
}

/** What it takes to run these applications on a cluster. One that cannot be rendered is an error: the role would fail it. */
export async function needsOf(
  workplace: Workplace,
  target: RoleTarget,
  applications: readonly Application[],
): Promise<Needs> {
  const surveys: Survey[] = [];
  for (const application of applications) {
    const failed = (error: unknown): never => {
      throw new TercetError(`What ${application.metadata.name} needs is not known. ${messageOf(error)}`, {
        cause: error,
      });
    };
    surveys.push(await survey(workplace, target, application).catch(failed));
  }
  const discovery = await target.cluster?.discover();
  const footprints = surveys.map(({ footprint }) => footprint);
  const { permissions, warnings } = deriveRules(footprints, discovery && ((kind) => discovery.preferred(kind)));
  return {
    permissions,
    warnings: [...warnings, ...surveys.flatMap((each) => each.warnings)],
    namespaces: [...new Set(footprints.flatMap(({ objects }) => objects.map((object) => keyOf(object).namespace)))],
  };
}
