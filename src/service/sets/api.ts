import { mayHoldSets } from "../../access/index.ts";
import type { ItemList, SetChange, SetFilter, SetRef, SetSummary, SetView, Why } from "../../api/index.ts";
import { type Cluster, isNewer, ObjectStore, unlessStatus } from "../../cluster/index.ts";
import { APPLICATION_SETS, type Home } from "../../home/index.ts";
import { type Application, type ApplicationSet, type KubeObject, labelSelector } from "../../model/index.ts";
import { changesOf, type Feed } from "../applications/changes.ts";
import { byName, listMetadataOf } from "../applications/listing.ts";
import type { CallerAccess } from "../caller-access.ts";
import { eventListOf } from "../events.ts";
import { setScopes } from "../home.ts";
import { refusing } from "../input.ts";
import { findSet, maySet, membersBySet, projectOfSet, visibleSets } from "./access.ts";
import { admitted, confirm, mayConfirm, remove, store } from "./editing.ts";
import { generateFor } from "./generate.ts";
import { setSummaryOf, shownGenerated, shownSet, viewOf, whyOf } from "./view.ts";

const ARGO = { group: "argoproj.io", version: "v1alpha1" };

function filterBy({
  name,
  appsetNamespace,
  projects = [],
  selector = "",
}: SetFilter): (set: ApplicationSet) => boolean {
  const selects = labelSelector(selector);
  return (set) =>
    (!name || set.metadata.name === name) &&
    (!appsetNamespace || set.metadata.namespace === appsetNamespace) &&
    (projects.length === 0 || projects.includes(projectOfSet(set))) &&
    selects(set.metadata.labels);
}

const keyOf = ({ metadata: { name, namespace } }: Application | ApplicationSet, kind: string) => ({
  ...ARGO,
  kind,
  namespace,
  name,
});

function feedOf(cluster: Cluster, home: Home): Feed<ApplicationSet> {
  let stores: ObjectStore[] = [];
  return {
    async subscribe(listener, signal) {
      signal.throwIfAborted();
      let isListed = false;
      const onChange = (key: string, object?: KubeObject): void => {
        if (isListed) listener(key, object as ApplicationSet | undefined);
      };
      stores = setScopes(home).map((namespace) => new ObjectStore(cluster, APPLICATION_SETS, { namespace, onChange }));
      for (const each of stores) signal.addEventListener("abort", () => each.stop());
      await Promise.all(stores.map(({ ready }) => ready.catch(unlessStatus(403, 404))));
      isListed = true;
    },
    applications: async () => stores.flatMap((each) => each.values()) as unknown as ApplicationSet[],
  };
}

/** What a caller can ask of ApplicationSets. Each method checks the caller's rights, and gives only what may be shown. */
export class SetsApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async list(filter: SetFilter = {}): Promise<ItemList<ApplicationSet>> {
    const [sets, show] = await Promise.all([this.#matching(filter), this.#showing()]);
    return { metadata: listMetadataOf(sets), items: sets.map(show) };
  }

  async summaries(filter: SetFilter = {}): Promise<{ items: readonly SetSummary[] }> {
    const sets = await this.#matching(filter);
    const namespaces = [...new Set(sets.map(({ metadata }) => metadata.namespace))];
    const items: SetSummary[] = [];
    for (const namespace of namespaces) {
      const membersOf = membersBySet(await this.#access.applications(namespace));
      for (const set of sets.filter(({ metadata }) => metadata.namespace === namespace))
        items.push(setSummaryOf(set, membersOf(set), whyOf(this.#access, set, membersOf(set))));
    }
    return { items: items.sort(byName) };
  }

  /** Opens with the current state, less what a list at `resourceVersion` already had. It ends with the signal. */
  async watch(
    filter: SetFilter & { resourceVersion?: string },
    signal: AbortSignal,
  ): Promise<AsyncIterable<SetChange>> {
    const [access, selects] = [this.#access, await refusing("invalid", () => filterBy(filter))];
    const [home, show] = await Promise.all([access.backend.home(), this.#showing()]);
    const feed = feedOf(access.backend.cluster, home);
    const listedAt = filter.name ? undefined : filter.resourceVersion;
    const changes = await changesOf(feed, {
      isVisible: (set) => selects(set) && mayHoldSets(home, set.metadata.namespace ?? "") && maySet(access, "get", set),
      isKnown: ({ metadata }) => Boolean(listedAt) && !isNewer(metadata.resourceVersion ?? "", listedAt ?? ""),
      show,
      signal,
    });
    return (async function* () {
      for await (const { type, application } of changes) yield { type, applicationSet: application };
    })();
  }

  async get(ref: SetRef): Promise<ApplicationSet> {
    const set = await findSet(this.#access, ref);
    return (await this.#showing(set.metadata.namespace))(set);
  }

  /** The set with its Applications, where each comes from, its rollout, and a deletion that waits. */
  async view(ref: SetRef): Promise<SetView> {
    const [access, set] = [this.#access, await findSet(this.#access, ref)];
    const writes = !access.backend.cluster.readOnly;
    const permissions = {
      delete: writes && maySet(access, "delete", set),
      confirm: writes && mayConfirm(access, set),
      preview: maySet(access, "create", set),
    };
    return { ...(await viewOf(access, set, await this.#membersOf(set))), permissions };
  }

  async why(ref: SetRef): Promise<Why> {
    const set = await findSet(this.#access, ref);
    return whyOf(this.#access, set, await this.#membersOf(set));
  }

  /** With `dryRun` nothing is stored, and the status lists what the set would generate. */
  async create(
    given: object,
    { upsert = false, dryRun = false }: { upsert?: boolean; dryRun?: boolean } = {},
  ): Promise<ApplicationSet> {
    const { set, home } = await admitted(this.#access, given);
    const show = await this.#showing(set.metadata.namespace);
    if (!dryRun) return show(await store(this.#access, set, upsert));
    const { applications } = await generateFor(this.#access, set, home);
    const resources = applications.map(({ application }) => keyOf(application, "Application"));
    return show({ ...set, status: { resources, resourcesCount: resources.length } });
  }

  /** It takes the right to create the set, and stores nothing. */
  async generate(given: object): Promise<{ applications: Application[] }> {
    const { set, home } = await admitted(this.#access, given);
    const { applications } = await generateFor(this.#access, set, home);
    return { applications: applications.map(({ application }) => shownGenerated(application)) };
  }

  /** Returns at once. Its Applications go after it, unless its policy forbids deleting them. */
  delete(ref: SetRef): Promise<void> {
    return remove(this.#access, ref);
  }

  /** Approves the deletion that the set waits for. */
  async confirm(ref: SetRef, { question }: { question?: string } = {}): Promise<SetView> {
    await confirm(this.#access, ref, question);
    return this.view(ref);
  }

  async events(ref: SetRef): Promise<ItemList<KubeObject>> {
    return eventListOf(this.#access.backend.cluster, await findSet(this.#access, ref));
  }

  async resourceTree(ref: SetRef): Promise<{ nodes: object[] }> {
    const set = await findSet(this.#access, ref);
    const parentRefs = [{ ...keyOf(set, "ApplicationSet"), uid: set.metadata.uid }];
    const nodes = set.status?.resources?.map(({ name, health }) => ({
      ...keyOf(set, "Application"),
      name,
      health,
      parentRefs,
    }));
    return { nodes: nodes ?? [] };
  }

  async #matching(filter: SetFilter): Promise<ApplicationSet[]> {
    const selects = await refusing("invalid", () => filterBy(filter));
    return (await visibleSets(this.#access)).filter(selects).sort((a, b) => byName(a.metadata, b.metadata));
  }

  async #membersOf(set: ApplicationSet): Promise<Application[]> {
    return membersBySet(await this.#access.applications(set.metadata.namespace))(set);
  }

  /** All Applications say which values are secret, whether or not the caller may see them. */
  async #showing(namespace?: string): Promise<(set: ApplicationSet) => ApplicationSet> {
    const membersOf = membersBySet(await this.#access.backend.applications(namespace));
    return (set) => shownSet(this.#access, set, membersOf(set));
  }
}
