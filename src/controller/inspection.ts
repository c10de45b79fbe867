import { LRUCache } from "lru-cache";
import { capabilitiesOf, type Context, VerdictMemory } from "../engine/index.ts";
import type { RegisteredCluster } from "../home/index.ts";
import {
  type Application,
  applicationKey,
  type Inventory,
  type ObjectKey,
  type SyncView,
  TercetError,
} from "../model/index.ts";
import type { Capabilities, Rendered, RenderRequest, Sources } from "../source/index.ts";
import type { Pinned } from "../sync/index.ts";
import { Connection, type WatchedContext } from "./application/connection.ts";
import { findOrphans } from "./application/orphans.ts";
import type { Services } from "./services.ts";

/** One application, open to be read. Each method throws what the project or the destination has against it. */
export interface Inspection {
  readonly application: Application;
  readonly sources: Sources;
  context(): Context;
  /** Asks Git for each source that is given no revision. */
  render(options: Partial<Pinned> & Pick<RenderRequest, "hard" | "upload" | "withoutSecrets">): Promise<Rendered>;
  /** Nothing where every kind must be searched. */
  inventory(rendered?: Rendered): Promise<Inventory | undefined>;
  orphans(): Promise<readonly ObjectKey[]>;
}

const VERDICTS_KEPT = { max: 100, ttl: 30_000 };
const MEMORY_WAIT_MS = 30_000;

/** Lets others read through a controller's caches, without disturbing its work. It needs no lease. */
export class Inspector {
  readonly #services: Services;
  readonly #viewOf: (key: string, startedAt: string) => SyncView | undefined;
  readonly #verdicts = new LRUCache<string, VerdictMemory>({ ...VERDICTS_KEPT, memoMethod: () => new VerdictMemory() });

  constructor(services: Services, viewOf: (key: string, startedAt: string) => SyncView | undefined) {
    // What a user does by hand is no part of any replica's leadership.
    this.#services = { ...services, fence: { beforeWrite() {} } };
    this.#viewOf = viewOf;
  }

  get sources(): Sources {
    return this.#services.sources;
  }

  /** Of a cluster that is in use. Its client remembers the answer, so this seldom costs a request. */
  async capabilities(cluster: RegisteredCluster): Promise<Capabilities | undefined> {
    const client = this.#services.destinations.clientOf(cluster, this.#services.home().settings.limits);
    return client && capabilitiesOf(client);
  }

  renew(cluster: RegisteredCluster): void {
    this.#services.destinations.renew(cluster, this.#services.home().settings.limits);
  }

  syncView(application: Application): SyncView | undefined {
    const startedAt = application.status?.operationState?.startedAt;
    return startedAt ? this.#viewOf(applicationKey(application), startedAt) : undefined;
  }

  async inspect<T>(application: Application, use: (inspection: Inspection) => Promise<T>): Promise<T> {
    const connection = new Connection(this.#services);
    const context = (): WatchedContext =>
      connection.open(application, { verdicts: this.#memoryOf(application), gitNotBefore: Date.now() });
    const inspection: Inspection = {
      application,
      sources: this.sources,
      context,
      async render(options) {
        const rendered = await connection.render(application, { ...options, notBefore: Date.now() });
        if (!rendered.large) return rendered;
        await connection.reserve(rendered, AbortSignal.timeout(MEMORY_WAIT_MS)).catch(() => {
          throw new TercetError("Other large applications are using the memory that this one needs. Try again later.");
        });
        await rendered.large.load();
        return rendered;
      },
      inventory: (rendered) => connection.inventory(application, rendered),
      orphans: async () => findOrphans(this.#services, context(), application.status?.resources ?? []),
    };
    try {
      return await use(inspection);
    } finally {
      connection.close();
    }
  }

  /** A page that is reloaded asks the server to confirm no verdict twice. */
  #memoryOf({ metadata, spec }: Application): VerdictMemory {
    const id = JSON.stringify([metadata.uid, spec.project, spec.destination]);
    return this.#verdicts.memo(id);
  }
}
