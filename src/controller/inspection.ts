import { LRUCache } from "lru-cache";
import { type Context, type Pinned, pinnedTo, VerdictMemory } from "../engine/index.ts";
import type { Application, Inventory, ObjectKey, SyncView } from "../model/index.ts";
import type { Rendered, Sources } from "../source/index.ts";
import { applicationKey } from "../sync/index.ts";
import { Comparer } from "./comparer.ts";
import { findOrphans } from "./orphans.ts";
import type { Services } from "./services.ts";

/** One application, open to be looked at. Each method throws what the project or the destination has against it. */
export interface Inspection {
  readonly application: Application;
  readonly sources: Sources;
  context(): Context;
  /** Asks Git for each source that is given no revision. */
  render(options: Partial<Pinned> & { hard?: boolean }): Promise<Rendered>;
  /** Nothing where every kind must be searched. */
  inventory(rendered?: Rendered): Promise<Inventory | undefined>;
  orphans(): Promise<readonly ObjectKey[]>;
}

/** There is no application after a deletion. */
export type ApplicationListener = (key: string, application: Application | undefined) => void;

const VERDICTS_KEPT = { max: 100, ttl: 30_000 };

/** Lets others read through a controller's caches, without disturbing its work. It needs no lease. */
export class Inspector {
  readonly #services: Services;
  readonly #viewOf: (key: string, startedAt: string) => SyncView | undefined;
  readonly #listeners = new Set<ApplicationListener>();
  readonly #verdicts = new LRUCache<string, VerdictMemory>(VERDICTS_KEPT);

  constructor(services: Services, viewOf: (key: string, startedAt: string) => SyncView | undefined) {
    // What a user does by hand is no part of any replica's leadership.
    this.#services = { ...services, fence: { beforeWrite() {} }, refresh() {} };
    this.#viewOf = viewOf;
  }

  get sources(): Sources {
    return this.#services.sources;
  }

  subscribe(listener: ApplicationListener, signal: AbortSignal): void {
    if (signal.aborted) return;
    this.#listeners.add(listener);
    signal.addEventListener("abort", () => this.#listeners.delete(listener));
  }

  announce(key: string, application: Application | undefined): void {
    for (const listener of this.#listeners) listener(key, application);
  }

  syncView(application: Application): SyncView | undefined {
    const startedAt = application.status?.operationState?.startedAt;
    return startedAt ? this.#viewOf(applicationKey(application), startedAt) : undefined;
  }

  async inspect<T>(application: Application, use: (inspection: Inspection) => Promise<T>): Promise<T> {
    const { spec, status } = application;
    const comparer = new Comparer(this.#services, applicationKey(application));
    const context = (): Context => ({ ...comparer.contextFor(application), memory: this.#memoryOf(application) });
    const inspection: Inspection = {
      application,
      sources: this.sources,
      context,
      render: async ({ hard, ...pinned }) =>
        comparer.render(application, { ...pinnedTo(spec), ...pinned }, { notBefore: Date.now(), hard }),
      inventory: (rendered) => comparer.inventoryFor(application, rendered),
      orphans: async () => {
        const [{ project }, { cache }] = [comparer.tenancy.admit(application), comparer.contextFor(application).live];
        const findings = { resources: status?.resources ?? [] };
        return findOrphans(this.#services, { application, project, findings, cache, notBefore: undefined });
      },
    };
    try {
      return await use(inspection);
    } finally {
      comparer.close();
    }
  }

  /** A page that is reloaded asks the server to confirm no verdict twice. */
  #memoryOf({ metadata, spec }: Application): VerdictMemory {
    const id = JSON.stringify([metadata.uid, spec.project, spec.destination]);
    const known = this.#verdicts.get(id);
    if (known) return known;
    const memory = new VerdictMemory();
    this.#verdicts.set(id, memory);
    return memory;
  }
}
