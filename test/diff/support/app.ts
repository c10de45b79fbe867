// Drives the engine in this process, with manifests held in memory in place of a repository.
import { afterAll, expect } from "vitest";
import { Cluster, loadKubeconfig } from "../../../src/cluster/index.ts";
import { compare, diffReport, directLiveState, runOperation, VerdictMemory } from "../../../src/engine/index.ts";
import {
  ANNOTATION,
  hashJson,
  IN_CLUSTER,
  parseJson,
  readManifests,
  readSettings,
  stringifyJson,
  timestamp,
} from "../../../src/model/index.ts";
import { systemClock } from "../../../src/platform/index.ts";
import { Scripts } from "../../../src/scripts/index.ts";
import { cluster, uniqueName } from "../../support/cluster.ts";
import { application, inNamespace } from "../../support/manifests.ts";

export const MODES = ["client", "server"] as const;
export type Mode = (typeof MODES)[number];

const scripts = new Scripts();
afterAll(() => scripts.close());

export async function clientFor(kubeconfig: string) {
  return new Cluster(await loadKubeconfig({ kubeconfig }));
}
const sharedClient = await clientFor(cluster.kubeconfig);

export interface AppOptions {
  name?: string;
  mode?: Mode;
  syncOptions?: string[];
  ignoreDifferences?: object[];
  annotations?: Record<string, string>;
  /** The data of argocd-cm. */
  settings?: Record<string, string>;
  client?: Cluster;
  /** False saves the search for objects to prune. */
  prunes?: boolean;
  /** Lets that search go beyond the application's namespaces, through all that the other tests have left. */
  searchesEverywhere?: boolean;
}

/** What a sync may change of a stored object. It owes nothing to the code under test. */
export function content(object) {
  if (!object) return undefined;
  const { status: _, metadata, ...rest } = object;
  const { managedFields: _fields, resourceVersion: _version, generation: _generation, annotations, ...meta } = metadata;
  const apart = [ANNOTATION.lastApplied, ANNOTATION.appliedReplicas, "deployment.kubernetes.io/revision"];
  const kept = Object.entries(annotations ?? {}).filter(([name]) => !apart.includes(name));
  return { ...rest, metadata: { ...meta, annotations: Object.fromEntries(kept) } };
}

export class App {
  readonly namespace: string;
  readonly options: AppOptions & { name: string };
  /** Objects, or the text of manifest files. */
  git: (object | string)[] = [];
  readonly #memory = new VerdictMemory();
  #inventory = {};

  constructor(namespace: string, options: AppOptions = {}) {
    this.namespace = namespace;
    this.options = { name: uniqueName("app"), client: sharedClient, ...options };
  }

  /** With an empty memory, so that every verdict is worked out anew, unless `remembering`. */
  async compare({ remembering = false } = {}) {
    const { name, mode, ignoreDifferences, annotations, settings = {}, client, prunes } = this.options;
    const syncOptions = [...(this.options.syncOptions ?? []), ...(mode === "server" ? ["ServerSideApply=true"] : [])];
    const spec = {
      repoURL: "file:///unused",
      namespace: this.namespace,
      ignoreDifferences,
      syncPolicy: { syncOptions },
    };
    const live = directLiveState(client);
    const narrowed = (scope) =>
      scope.type.namespaced && !this.options.searchesEverywhere
        ? { ...scope, namespaces: [...new Set([this.namespace, ...scope.namespaces])], confined: true }
        : scope;
    const listOwned = (instance, tracking, scopes) =>
      live.listOwned(instance, tracking, prunes === false ? [] : scopes.map(narrowed));
    const context = {
      application: application(name, spec, { annotations }),
      instance: name,
      settings: readSettings(settings),
      server: IN_CLUSTER.server,
      cluster: client,
      live: { ...live, listOwned },
      scripts,
      memory: remembering ? this.#memory : new VerdictMemory(),
      clock: systemClock,
    };
    const read = (item, origin) =>
      typeof item === "string"
        ? readManifests(item, origin, context.settings.limits).map(({ object }) => ({ object, origin }))
        : [{ object: parseJson(stringifyJson(item)), origin }];
    const objects = () => this.git.flatMap((item, index) => read(item, `file${index}.yaml`));
    const rendered = {
      revisions: ["1"],
      sourceTypes: [],
      counts: [],
      slips: [],
      digest: hashJson(this.git),
      warnings: [],
      objects,
    };
    const comparison = await compare(context, rendered, { inventory: this.#inventory });
    this.#inventory = comparison.inventory;
    return { context, comparison };
  }

  async diff({ explain = false } = {}) {
    const { context, comparison } = await this.compare();
    return diffReport(context, comparison, { explain });
  }

  /** Each field's reason, and its detail if it has one, by label. */
  async reasons({ explain = false } = {}) {
    const fields = (await this.diff({ explain })).resources.flatMap((resource) => resource.fields);
    return Object.fromEntries(
      fields.map(({ label, reason, detail }) => [label, detail ? `${reason}/${detail}` : reason]),
    );
  }

  async warnings() {
    return (await this.diff()).warnings.map(({ type, message }) => `${type}: ${message}`);
  }

  /** One sync with pruning. It gives the operation's last state and the comparison that it went by. */
  async trySync({ automated = false } = {}) {
    const prepared = await this.compare({ remembering: true });
    const host = {
      id: uniqueName("sync"),
      application: prepared.context.application,
      clock: systemClock,
      signal: new AbortController().signal,
      awaitsLastWave: false,
      approval: { waits: false, how: "", given: () => false },
      prepare: async () => prepared,
      save: async () => {},
      onProgress() {},
    };
    const operation = {
      sync: { prune: true, syncOptions: prepared.comparison.syncOptions },
      initiatedBy: { automated },
    };
    const state = await runOperation(host, { operation, phase: "Running", startedAt: timestamp(Date.now()) });
    return { ...state, comparison: prepared.comparison };
  }

  /** Commits the manifests, if any are given, and syncs. The application must then be at rest. */
  async sync(...manifests: (object | string)[]) {
    if (manifests.length > 0) this.git = manifests;
    const { phase, message, comparison } = await this.trySync();
    expect(phase, message).toBe("Succeeded");
    await this.expectAtRest();
    return comparison;
  }

  /** Synced, with nothing for another sync to write: not even a record. */
  async expectAtRest() {
    const { context, comparison } = await this.compare();
    const { resources } = diffReport(context, comparison);
    expect(resources.filter(({ status }) => status !== "Synced")).toEqual([]);
    const stale = comparison.targets.filter(({ verdict }) => !verdict?.prediction.recordCurrent);
    expect(
      stale.map(({ key }) => key.name),
      "objects with a stale record",
    ).toEqual([]);
  }

  live = (manifest) => cluster.get(inNamespace(this.namespace, manifest));

  /** A merge patch, or a JSON Patch when given an array. */
  edit = (manifest, patch: object, manager = "kubectl-edit", subresource = "") =>
    cluster.patch(inNamespace(this.namespace, manifest), patch, { manager, subresource });

  /** Another manager's forced server-side apply. */
  async applyAs(manager: string, partial) {
    const path = `${await cluster.pathOf(inNamespace(this.namespace, partial))}?fieldManager=${manager}&force=true`;
    const { code, body } = await cluster.request("PATCH", path, partial, "application/apply-patch+yaml");
    if (code >= 300) throw new Error(body.message);
  }

  /** Creates the object as another tool would. */
  async createAs(manager: string, manifest) {
    const path = (await cluster.pathOf(inNamespace(this.namespace, manifest))).replace(/\/[^/]+$/, "");
    const { code, body } = await cluster.request("POST", `${path}?fieldManager=${manager}`, manifest);
    if (code >= 300) throw new Error(body.message);
  }
}

/** An application with a namespace of its own. */
export async function newApp(options: AppOptions = {}) {
  const name = uniqueName("diff");
  await cluster.create({ apiVersion: "v1", kind: "Namespace", metadata: { name } });
  return new App(name, options);
}
