// What every scenario needs under one schedule: a namespace, a user, a branch, a Git server and a controller of its own.
import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { Cluster } from "../../src/cluster/index.ts";
import { defaultProject, gvkOf } from "../../src/model/index.ts";
import { apiProxy, type ProxiedRequest } from "../support/api-proxy.ts";
import type { TestCluster } from "../support/cluster.ts";
import { home } from "../support/controller.ts";
import { gitDaemon } from "../support/git-daemon.ts";
import { deletedUnsaved, isCopies, savesCopies } from "../support/copies.ts";
import { HOOKS } from "./lifecycle-story.ts";
import { application, configMap, inNamespace } from "../support/manifests.ts";
import { scratch } from "../support/scratch.ts";
import { until } from "../support/until.ts";
import { marked } from "../sync/support.ts";
import { DOWN_MS, operate, REQUEST_SECONDS } from "./operator.ts";
import type { Schedule } from "./schedule.ts";

const API_VERSIONS = { ConfigMap: "v1", Secret: "v1", Pod: "v1", Deployment: "apps/v1", Job: "batch/v1" };
/** Longer than the first wait before any retry of the controller's. */
const QUIET_MS = 2500;
const POLL_MS = 600;
/** Retries wait twice as long each time, up to 3 minutes, so no deadline holds while faults go on. */
const CALM_AFTER_MS = 60_000;

async function namespacedResources(cluster: TestCluster) {
  const { groups } = await cluster.get("/apis");
  const paths = groups.map(
    (group: { preferredVersion: { groupVersion: string } }) => `/apis/${group.preferredVersion.groupVersion}`,
  );
  const lists = await Promise.all(["/api/v1", ...paths].map((path) => cluster.request("GET", path)));
  const resources = lists.flatMap(({ body }) => body.resources ?? []);
  return new Set<string>(resources.filter(({ namespaced }) => namespaced).map(({ name }) => name));
}

/** What the schedules on one cluster share. The test must `stop()` it. */
export async function stage(cluster: TestCluster, patienceSeconds: number) {
  await home(cluster);
  process.env.XDG_CACHE_HOME = scratch();
  const proxy = await apiProxy(cluster, (await cluster.user()).certificate);
  // Fills the cache of schemas, which every controller would otherwise fetch at once.
  const client = new Cluster(proxy.admit().connection);
  for (const [kind, apiVersion] of Object.entries(API_VERSIONS))
    await client.schemaOf(gvkOf({ apiVersion, kind, metadata: {} }));
  client.close();
  const resources = await namespacedResources(cluster);
  return { cluster, proxy, resources, patienceSeconds, stop: () => proxy.stop() };
}

export type Stage = Awaited<ReturnType<typeof stage>>;
type User = Awaited<ReturnType<TestCluster["user"]>>;

export interface Scenario<End> {
  /** The repository's folder. */
  readonly dir: string;
  acts(repoURL: string): Promise<End>;
  /** The controller's request waits for it. */
  before(request: ProxiedRequest): Promise<void> | undefined;
  /** Throws if a write should not have been. Only where they are `complete` is a missing one a fault. */
  judgeWrites(complete: boolean): void;
}

export class Run {
  readonly cluster: TestCluster;
  readonly schedule: Schedule;
  readonly namespace: string;
  readonly #stage: Stage;
  readonly #user: User;
  #branch = "";

  private constructor(on: Stage, schedule: Schedule, namespace: string, user: User) {
    this.cluster = on.cluster;
    this.schedule = schedule;
    this.namespace = namespace;
    this.#stage = on;
    this.#user = user;
  }

  static async on(on: Stage, schedule: Schedule) {
    const namespace = await until("there is a namespace", () => on.cluster.namespace("faults"), on.patienceSeconds);
    return new Run(on, schedule, namespace, await on.cluster.user());
  }

  async play<End>(scenario: Scenario<End>) {
    const end = await this.#perform(scenario).catch((error: unknown) => {
      // A wrong write says more than the wait that it spoilt.
      scenario.judgeWrites(false);
      throw error;
    });
    scenario.judgeWrites(!this.schedule.tally.has("api-server-restart"));
    const toObjects = this.#user.writes().filter(({ resource }) => resource !== "applications");
    expect(await deletedUnsaved(this.cluster, this.namespace, toObjects, HOOKS)).toEqual([]);
    // Only a read that names a version may be answered from the past, so the proxy need not invent such answers.
    expect(this.#requests().filter(({ uri }) => uri.includes("resourceVersion="))).toEqual([]);
    return end;
  }

  /** An automated Application that prunes, follows the run's branch and deploys to its namespace. */
  application(name: string, { selfHeal, ...source }: { repoURL: string; path?: string; selfHeal: boolean }) {
    const { namespace } = this;
    // Without an inventory the first look lists every kind, which costs as much as the rest of the run.
    const known = this.schedule.chance("no inventory", 0.2)
      ? {}
      : marked({ "tercet.dev/state": '{"version":1,"inventory":{}}' });
    return application(
      name,
      { ...source, namespace, targetRevision: namespace, syncPolicy: { automated: { prune: true, selfHeal } } },
      { namespace, ...known, finalizers: ["resources-finalizer.argocd.argoproj.io"] },
    );
  }

  /** As git does it. Running git for it would hold up every other schedule. */
  push(revision: string) {
    writeFileSync(`${this.#branch}.lock`, `${revision}\n`);
    renameSync(`${this.#branch}.lock`, this.#branch);
  }

  create(manifest: { apiVersion: string; kind: string; metadata: object }) {
    const object = inNamespace(this.namespace, manifest);
    return this.surely(async () => (await this.cluster.get(object)) ?? this.cluster.create(object));
  }

  /** Those in the namespace, without what other objects own and what is there from the start. */
  async objects(...kinds: (keyof typeof API_VERSIONS)[]) {
    const lists = await Promise.all(kinds.map((kind) => this.cluster.list(API_VERSIONS[kind], kind, this.namespace)));
    return lists
      .flat()
      .filter(
        ({ metadata }) =>
          !metadata.ownerReferences &&
          !["kube-root-ca.crt", "argocd-cm"].includes(metadata.name) &&
          !isCopies(metadata.name),
      );
  }

  /** Those that the server has carried out, without statuses, events and copies. `ofSets` adds what sets create and delete. */
  writes({ ofSets = false } = {}) {
    return this.#user
      .writes()
      .filter(({ resource = "", code = 0 }) => !["applicationsets", "events"].includes(resource) && code < 300)
      .filter(({ resource, verb }) => resource !== "applications" || (ofSets && verb !== "patch"))
      .filter((write) => !savesCopies(write))
      .map(({ verb, name }) => `${verb} ${name}`);
  }

  /** The server may be restarting. */
  async surely(request: () => Promise<unknown>) {
    await until("the server takes a request", () => request().then(() => true), this.#stage.patienceSeconds);
  }

  /** Slower than `until`, since dozens of schedules wait at once. */
  until<T>(what: string, check: () => Promise<T>) {
    const { calm } = this.schedule;
    const calming = setTimeout(() => {
      this.schedule.calm = true;
      this.schedule.remark("the faults pause");
    }, CALM_AFTER_MS);
    return until(what, () => sleep(POLL_MS).then(check), this.#stage.patienceSeconds).finally(() => {
      clearTimeout(calming);
      this.schedule.calm = calm;
    });
  }

  /** With the faults off, the controller must fall silent in a state that passes the check. */
  async rest<T>(what: string, check: () => Promise<T>) {
    this.schedule.calm = true;
    const state = await this.until(`the controller is silent, and ${what}`, async () => {
      const before = this.#requests().length;
      await sleep(QUIET_MS);
      const found = await check();
      const since = this.#requests()
        .slice(before)
        .map(({ verb, uri }) => `${verb} ${uri}`);
      if (since.length > 0) throw new Error(`It still asks: ${since.slice(0, 5).join(", ")}`);
      return found;
    });
    this.schedule.calm = false;
    return state;
  }

  async #perform<End>(scenario: Scenario<End>) {
    const { proxy, resources } = this.#stage;
    const { namespace, schedule } = this;
    this.#branch = join(scenario.dir, ".git/refs/heads", namespace);
    await this.create(configMap("argocd-cm", { "tercet.limits.requestSeconds": String(REQUEST_SECONDS) }));
    const git = await gitDaemon(scenario.dir, () => {
      if (schedule.atGitConnection()) setTimeout(() => git.restart(DOWN_MS["git-restart"]), 5);
    });
    const stop = operate({
      proxy,
      namespace,
      schedule,
      certificate: this.#user.certificate,
      only: { namespace, resources },
      restartGit: git.restart,
      before: (request) => scenario.before(request),
    });
    try {
      await this.create(defaultProject(namespace));
      return await scenario.acts(git.url);
    } finally {
      await stop();
      git.stop();
      rmSync(this.#branch, { force: true });
    }
  }

  #requests() {
    return this.#user.requests().filter(({ verb }) => verb !== "watch");
  }
}
