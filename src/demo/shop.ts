import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Cluster, ObjectRef, ResourceType } from "../cluster/index.ts";
import { APPLICATION_SETS, APPLICATIONS } from "../home/index.ts";
import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  checkApplicationFile,
  type DiffReport,
  formatDuration,
  type KubeObject,
  TercetError,
} from "../model/index.ts";
import { sleep } from "../platform/index.ts";
import { getApplication, Session } from "../service/index.ts";
import type { Repository } from "./repository.ts";

export const HOME = "argocd";
/** The name of the Application, of its folder and of its namespace. */
export const SHOP = "shop";

const POLL_MS = 100;
const PATIENCE_MS = 120_000;
/** The field manager that `kubectl edit` uses. */
const BY_HAND = { fieldManager: "kubectl-edit" };

/** The example application, as its owner would see and touch it: through the cluster and through Git. */
export class Shop {
  readonly name: string;
  readonly repository: Repository;
  readonly #cluster: Cluster;
  readonly #signal: AbortSignal;

  constructor(cluster: Cluster, repository: Repository, signal: AbortSignal, name = SHOP) {
    this.name = name;
    this.#cluster = cluster;
    this.repository = repository;
    this.#signal = signal;
  }

  /** Another application of the same repository and cluster. */
  neighbour(name: string): Shop {
    return new Shop(this.#cluster, this.repository, this.#signal, name);
  }

  async createApplication(adapt = (example: Application): Application => example): Promise<void> {
    const file = "application.yaml";
    const { applications, problems } = checkApplicationFile(await readFile(join(this.repository.dir, file)), file);
    if (!applications[0]) throw new TercetError(`examples/${file} is not valid: ${problems[0]?.message}`);
    await this.#cluster.create(APPLICATIONS, HOME, adapt(applications[0]), BY_HAND);
  }

  async createSet(set: ApplicationSet): Promise<void> {
    await this.#cluster.create(APPLICATION_SETS, HOME, set, BY_HAND);
  }

  /** Waits until a set has made the application, and it has settled. */
  async untilGenerated(revision: string): Promise<void> {
    const ref = { type: APPLICATIONS, namespace: HOME, name: this.name };
    await this.until(`${this.name} exists`, () => this.#cluster.get(ref));
    await this.untilSettled(revision);
  }

  application(): Promise<Application> {
    return getApplication(this.#cluster, HOME, this.name);
  }

  async get(kind: string, name: string): Promise<KubeObject | undefined> {
    return this.#cluster.get(await this.#ref(kind, name));
  }

  async pods(app: string): Promise<KubeObject[]> {
    return (await this.#cluster.list(await this.#type("Pod"), { namespace: this.name, labelSelector: `app=${app}` }))
      .items;
  }

  /** Takes a merge patch, or a JSON Patch. */
  async editByHand(kind: string, name: string, patch: object): Promise<KubeObject> {
    return this.#cluster.patch(await this.#ref(kind, name), Array.isArray(patch) ? "json" : "merge", patch, BY_HAND);
  }

  /** Compares the files as they are now, committed or not. */
  async diffLocal(): Promise<DiffReport> {
    const localDir = join(this.repository.dir, SHOP);
    const session = await Session.open(await this.application(), { cluster: this.#cluster, namespace: HOME, localDir });
    return session.diff({ explain: true }).finally(() => session.close());
  }

  /** Commits, tells the controller as a webhook would, and waits for the result. */
  async release(message: string): Promise<string> {
    const revision = await this.repository.commit(message);
    const refresh = { metadata: { annotations: { [ANNOTATION.refresh]: "normal" } } };
    await this.#cluster.patch({ type: APPLICATIONS, namespace: HOME, name: this.name }, "merge", refresh);
    await this.untilSettled(revision);
    return revision;
  }

  /** Waits until the application is Synced and Healthy at a revision, with no sync under way. */
  untilSettled(revision: string, onLook?: (application: Application) => void): Promise<Application> {
    return this.until(`${this.name} is Synced and Healthy`, async () => {
      const application = await this.application();
      onLook?.(application);
      const { sync, health, operationState } = application.status ?? {};
      const isDone = !application.operation && operationState?.phase === "Succeeded";
      const isWell = sync?.revision === revision && sync.status === "Synced" && health?.status === "Healthy";
      return isDone && isWell && application;
    });
  }

  /** Asks again and again, until there is an answer. */
  async until<T>(what: string, look: () => Promise<T | false | undefined>): Promise<T> {
    for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await this.wait(POLL_MS)) {
      const found = await look();
      if (found) return found;
    }
    const { operationState, conditions = [] } = (await this.application()).status ?? {};
    const said = [operationState, ...conditions].flatMap((each) => each?.message ?? []);
    throw new TercetError(
      [`The demo waited ${formatDuration(PATIENCE_MS)} in vain until ${what}.`, ...said].join("\n"),
    );
  }

  async wait(ms: number): Promise<void> {
    await sleep(ms, this.#signal);
    this.#signal.throwIfAborted();
  }

  async #ref(kind: string, name: string): Promise<ObjectRef> {
    return { type: await this.#type(kind), namespace: this.name, name };
  }

  async #type(kind: string): Promise<ResourceType> {
    const type = (await this.#cluster.discover()).types.find((each) => each.kind === kind);
    if (!type) throw new TercetError(`The sandbox does not serve the kind ${kind}.`);
    return type;
  }
}
