import { LRUCache } from "lru-cache";
import { applicationNamespaces, matchesNamespace, mayHoldSets } from "../../access/index.ts";
import type { Cluster } from "../../cluster/index.ts";
import { isApplicationKind } from "../../health/index.ts";
import { admit, admitSources, findProject, type Home, requireProject } from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  applicationOptions,
  type ApplicationSet,
  type ApplicationSource,
  gvkOf,
  IN_CLUSTER,
  instanceName,
  isSetKind,
  jsonEqual,
  keyId,
  keyOf,
  type KubeObject,
  sourcesOf,
} from "../../model/index.ts";
import type { Sources } from "../../source/index.ts";
import { hookPhasesOf } from "../../sync/index.ts";
import { desiredInSlices } from "../compare/desired.ts";
import { capabilitiesOf, renderApplication } from "../render.ts";
import { Generations } from "../sets/generations.ts";

/** What an application's sources hold. */
export interface Declaration {
  readonly revisions?: readonly string[];
  /** The key ids of its objects and hooks, and of those that a slip leaves unread. */
  readonly named: ReadonlySet<string>;
  readonly namespaces: ReadonlySet<string>;
  readonly children: readonly KubeObject[];
  readonly sets?: readonly ApplicationSet[];
}

/** The ApplicationSets among an application's objects that this installation would run. */
export function setsAmong(objects: readonly KubeObject[], server: string, home: Home): ApplicationSet[] {
  const sets = objects.filter((object) => isSetKind(gvkOf(object)) && mayHoldSets(home, object.metadata.namespace));
  return server === IN_CLUSTER.server ? (sets as unknown as ApplicationSet[]) : [];
}

/** The Applications among an application's objects that this installation would run: not those in other clusters. */
export function childrenAmong(
  objects: readonly KubeObject[],
  { server }: { readonly server: string },
  { namespace: home, settings }: Home,
): KubeObject[] {
  if (server !== IN_CLUSTER.server) return [];
  const isWatched = (namespace = ""): boolean =>
    namespace === home || matchesNamespace(applicationNamespaces(settings), namespace);
  return objects.filter(
    (object) => isApplicationKind(gvkOf(object)) && !hookPhasesOf(object) && isWatched(object.metadata.namespace),
  );
}

/** One round of questions about many applications. */
export interface Reading {
  readonly home: Home;
  readonly connectedTo: string;
  /** An answer from Git will do if it is from this time or later. */
  readonly notBefore: number;
  /** The revisions found so far, so that each branch is asked for once. */
  readonly resolved: Map<string, Promise<string>>;
  /** For each source, a revision in place of its `targetRevision`. */
  revisionsOf?(application: Application): Promise<readonly (string | undefined)[]>;
}

interface Known {
  readonly inputs: unknown;
  readonly home: Home;
  readonly declaration: Promise<Declaration>;
}

/** A commit that prunes in many applications has each of them ask about all the others, within minutes. */
const KEPT = { ttl: 120_000, ttlAutopurge: true };

/** Finds out what applications declare, by rendering them. It remembers the names for as long as Git has not moved. */
export class Declarations {
  readonly generations: Generations;
  readonly #sources: Sources;
  readonly #known = new LRUCache<string, Known>(KEPT);

  constructor(sources: Sources) {
    this.#sources = sources;
    this.generations = new Generations(sources);
  }

  /** `cluster` is the application's destination. It throws what keeps the application from being rendered. */
  async of(application: Application, cluster: Cluster, reading: Reading): Promise<Declaration> {
    const { home, connectedTo, notBefore, resolved } = reading;
    const { settings, repositories } = home;
    const { spec } = application;
    // Where no project can be read, none applies.
    const project = (home.projects.length > 0 ? requireProject : findProject)(home, spec.project);
    const admission = admit(home, { application, project, connectedTo });
    const { server } = admission.cluster;
    const sources = sourcesOf(spec);
    const lookup = {
      project: spec.project,
      settings,
      repositories,
      notBefore,
      permitsRepository: admitSources(project, sources),
    };
    const given = await reading.revisionsOf?.(application);
    const resolve = (source: ApplicationSource, index: number): Promise<string> | string => {
      const { repoURL, chart, targetRevision = "", tagPrefix } = source;
      const id = JSON.stringify([spec.project, repoURL, chart, targetRevision, tagPrefix]);
      if (given?.[index]) return given[index];
      const revision = resolved.get(id) ?? this.#sources.resolve(lookup, source, targetRevision);
      resolved.set(id, revision);
      return revision;
    };
    const revisions = await Promise.all(sources.map(async (source, index) => resolve(source, index)));

    const [key, inputs] = [applicationKey(application), [sources, spec.project, spec.destination, revisions]];
    const known = this.#known.get(key);
    const { helmValuesFrom, helmLookup } = applicationOptions(application);
    // What such a chart declares can change while Git stands still.
    const readsCluster = helmLookup || helmValuesFrom.length > 0;
    if (!readsCluster && known?.home === home && jsonEqual(known.inputs, inputs)) return known.declaration;
    const declare = async (): Promise<Declaration> => {
      const instance = instanceName(application, home.namespace);
      const capabilities = (): ReturnType<typeof capabilitiesOf> => capabilitiesOf(cluster);
      const rendered = await renderApplication(home, this.#sources, application, {
        revisions,
        unverified: given !== undefined,
        notBefore,
        capabilities,
        destination: () => ({ ...admission, cluster }),
      });
      const placement = { application, instance, settings, server };
      await rendered.large?.load();
      const { resources, hooks, named } = await desiredInSlices(
        rendered.objects(),
        placement,
        await cluster.discover(),
      );
      const objects = [...resources, ...hooks].map(({ object }) => object);
      const unread = rendered.slips
        .flatMap((slip) => slip.objects ?? [])
        .flatMap((each) => [each, { ...each, namespace: each.namespace || (spec.destination.namespace ?? "") }]);
      return {
        revisions,
        named: new Set([...named, ...unread.map(keyId)]),
        namespaces: new Set(objects.flatMap((object) => keyOf(object).namespace || [])),
        children: childrenAmong(objects, { server }, home),
        sets: setsAmong(objects, server, home),
      };
    };
    const declaration = declare();
    this.#known.set(key, { inputs, home, declaration });
    declaration.catch(() => this.#known.peek(key)?.declaration === declaration && this.#known.delete(key));
    return declaration;
  }
}
