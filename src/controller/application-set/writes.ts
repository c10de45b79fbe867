import pLimit from "p-limit";
import { isOwnedBy, losesFinalizer, type SetFault, withOwner, withoutOwner } from "../../appset/index.ts";
import { isStatus, retryOnConflict } from "../../cluster/index.ts";
import { APPLICATIONS, type Home, resolveDestination } from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  type ApplicationSet,
  attempt,
  freezeOf,
  jsonEqual,
  messageOf,
} from "../../model/index.ts";
import { withoutOurFinalizers } from "../../policy/index.ts";
import type { SetWrite } from "../events.ts";
import { STATUS_MANAGER } from "../stores/second-writer.ts";
import type { SetPlan } from "./plan.ts";
import type { SetServices } from "./services.ts";

const PARALLEL_WRITES = 32;

/** What a set governs of an Application. */
export const governedIn = ({ metadata, spec }: Application): unknown => [
  [metadata.labels, metadata.annotations, metadata.finalizers, metadata.ownerReferences, metadata.deletionTimestamp],
  spec,
];

type Verb = SetWrite["verb"];

/** The writes of one pass to a set's Applications. One that fails lets the others finish. */
export class Writes {
  readonly done: SetWrite[] = [];
  readonly faults: SetFault[] = [];
  /** An Application was not as the watch had it, so the pass must be made again before anything is deleted. */
  isBehind = false;
  readonly #services: SetServices;
  readonly #set: ApplicationSet;
  readonly #signal: AbortSignal;

  constructor(services: SetServices, set: ApplicationSet, signal: AbortSignal) {
    this.#services = services;
    this.#set = set;
    this.#signal = signal;
  }

  create(applications: readonly Application[], { owned = true } = {}): Promise<void> {
    const { local, fence, applications: store } = this.#services;
    const cluster = local.fenced(fence);
    const create = async (application: Application): Promise<Verb | undefined> => {
      const object = owned ? withOwner(this.#set, application) : application;
      try {
        const options = { fieldManager: STATUS_MANAGER };
        store.remember(await cluster.create(APPLICATIONS, application.metadata.namespace ?? "", object, options));
        return "created";
      } catch (error) {
        if (!isStatus(error, 409)) throw error;
        await store.reread(applicationKey(application));
        return this.#behind();
      }
    };
    const keys = applications.map(applicationKey);
    return this.#services.beforeComparing(keys, () => this.#each(applications, "Create", create));
  }

  update(updates: SetPlan["update"]): Promise<void> {
    const wantedOf = new Map(updates.map(({ live, wanted }) => [live, wanted]));
    return this.#each([...wantedOf.keys()], "Update", async (live) => {
      const { metadata, spec } = wantedOf.get(live) as Application;
      const { labels, annotations, finalizers, ownerReferences } = metadata;
      let isCurrent = true;
      const written = await this.#change(live, (current) => {
        isCurrent = jsonEqual(governedIn(current), governedIn(live));
        const changed = { ...current.metadata, labels, annotations, finalizers, ownerReferences };
        return isCurrent ? { ...current, metadata: changed, spec } : current;
      });
      if (!isCurrent) return this.#behind();
      // The server may have dropped all that differed.
      return written && written.metadata.resourceVersion !== live.metadata.resourceVersion ? "updated" : undefined;
    });
  }

  /**
   * Each is read again, and deleted only in the very version that is still the set's. One whose cluster `home` lacks keeps
   * its objects, even if that cluster is registered again a moment later.
   */
  remove(applications: readonly Application[], home: Home): Promise<void> {
    const { local, fence, applications: store } = this.#services;
    const remove = async (known: Application): Promise<Verb | undefined> => {
      const key = applicationKey(known);
      let live = (await store.reread(key)) ? store.get(key) : undefined;
      const isOurs = live && live.metadata.uid === known.metadata.uid && isOwnedBy(this.#set, live);
      if (!live || !isOurs || live.metadata.deletionTimestamp || freezeOf(live)) return undefined;
      const { destination } = live.spec;
      if (losesFinalizer(this.#set, live) || !attempt(() => resolveDestination(home, destination, local.server)))
        live = await this.#change(live, withoutOurFinalizers);
      if (!live) return undefined;
      const { namespace = "", name, uid, resourceVersion } = live.metadata;
      const isDeleted = await local
        .fenced(fence)
        .delete({ type: APPLICATIONS, namespace, name }, { uid, resourceVersion });
      await store.reread(key);
      return isDeleted ? "Deleted" : undefined;
    };
    return this.#each(applications, "Delete", (each) => retryOnConflict(() => remove(each)));
  }

  /** They stay as they are, without an owner. */
  release(applications: readonly Application[]): Promise<void> {
    return this.#each(applications, "Update", async (live) => {
      const written = await this.#change(live, (current) =>
        // One that the garbage collector has reached first must keep its owner, or its objects would be deleted.
        current.metadata.deletionTimestamp ? current : withoutOwner(this.#set, current),
      );
      return written && !isOwnedBy(this.#set, written) ? "released" : undefined;
    });
  }

  /** Lets Applications that are being deleted go without their objects. */
  disarm(applications: readonly Application[]): Promise<void> {
    return this.#each(applications, "Update", async (live) => {
      await this.#change(live, withoutOurFinalizers);
      return undefined;
    });
  }

  /** Writes the operation that `operationOf` gives for the latest version, if it gives one. */
  sync(
    applications: readonly Application[],
    operationOf: (current: Application) => Application["operation"],
  ): Promise<void> {
    return this.#each(applications, "Update", async (live) => {
      await this.#change(live, (current) => ({ ...current, operation: current.operation ?? operationOf(current) }));
      return undefined;
    });
  }

  #behind(): undefined {
    this.isBehind = true;
    return undefined;
  }

  #change(live: Application, change: (current: Application) => Application): Promise<Application | undefined> {
    const { applications, fence } = this.#services;
    return applications.update(applicationKey(live), live.metadata.uid, change, this.#signal, fence);
  }

  async #each(
    applications: readonly Application[],
    action: "Create" | "Update" | "Delete",
    write: (application: Application) => Promise<Verb | undefined>,
  ): Promise<void> {
    await pLimit(PARALLEL_WRITES).map(applications, async (application) => {
      const { name } = application.metadata;
      try {
        const verb = this.#signal.aborted ? undefined : await write(application);
        if (verb) this.done.push({ verb, name });
      } catch (error) {
        this.faults.push({
          reason: `${action}ApplicationError`,
          message: `Application "${name}": ${messageOf(error)}`,
        });
      }
    });
    this.#signal.throwIfAborted();
  }
}
