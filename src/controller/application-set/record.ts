import { type Cluster, type ObjectRef, retryOnConflict, unlessStatus } from "../../cluster/index.ts";
import { APPLICATION_SETS } from "../../home/index.ts";
import { type ApplicationSet, jsonEqual, mergePatchBetween, type SetStatus } from "../../model/index.ts";
import { STATUS_MANAGER } from "../stores/second-writer.ts";
import type { SetServices } from "./services.ts";

/** The set, or what it generates, is no longer what the pass began with. The pass is made again. */
export class Outdated extends Error {}

/** For a stored status, the patch that changes nothing in it, since the CRD of an older Argo CD lacks those fields. */
const pruned = new WeakMap<SetStatus, unknown>();

/** One ApplicationSet object, as one pass reads and writes it. */
export class SetRecord {
  #set: ApplicationSet;
  readonly #services: SetServices;
  readonly #cluster: Cluster;
  readonly #ref: ObjectRef;

  constructor(services: SetServices, set: ApplicationSet) {
    const { namespace = "", name } = set.metadata;
    this.#set = set;
    this.#services = services;
    this.#cluster = services.local.fenced(services.fence);
    this.#ref = { type: APPLICATION_SETS, namespace, name };
  }

  get set(): ApplicationSet {
    return this.#set;
  }

  /** Asks the server, where the watch may be behind. */
  async reread(): Promise<void> {
    const before = this.#set;
    this.#take(await this.#cluster.get(this.#ref));
    const basisOf = ({ metadata, spec, status }: ApplicationSet): unknown => [
      metadata.uid,
      metadata.deletionTimestamp,
      spec,
      status?.conditions,
      status?.applicationStatus,
    ];
    if (!jsonEqual(basisOf(before), basisOf(this.#set))) throw new Outdated();
  }

  annotate(annotations: Record<string, string | null>): Promise<void> {
    return this.#patch(() => ({ metadata: { annotations } }));
  }

  setFinalizers(change: (finalizers: readonly string[]) => string[]): Promise<void> {
    return this.#patch(() => ({ metadata: { finalizers: change(this.#set.metadata.finalizers ?? []) } }));
  }

  async storeStatus(status: SetStatus | undefined): Promise<void> {
    const before = this.#set.status ?? {};
    const patch = mergePatchBetween(before, status ?? {});
    if (Object.keys(patch).length === 0 || jsonEqual(patch, pruned.get(before))) return;
    await this.#patch(() => ({ status: patch }), "status");
    if (jsonEqual(this.#set.status, before)) pruned.set(before, patch);
  }

  async #patch(bodyOf: () => { metadata?: object; status?: object }, subresource?: string): Promise<void> {
    let tries = 0;
    await retryOnConflict(async () => {
      if (tries++ > 0) await this.reread();
      const body = bodyOf();
      const metadata = { ...body.metadata, resourceVersion: this.#set.metadata.resourceVersion };
      const options = { fieldManager: STATUS_MANAGER, subresource };
      this.#take(
        await this.#cluster.patch(this.#ref, "merge", { ...body, metadata }, options).catch(unlessStatus(404)),
      );
    });
  }

  #take(object: object | undefined): void {
    if (!object) throw new Outdated();
    this.#set = object as ApplicationSet;
    this.#services.sets.remember(this.#set);
  }
}
