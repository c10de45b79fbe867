// What a move does to the Applications themselves: freezes, refreshes and conditions. It never touches a spec.
import pLimit from "p-limit";
import { type Cluster, retryOnConflict, unlessStatus } from "../../../cluster/index.ts";
import { APPLICATIONS, type Home } from "../../../home/index.ts";
import { ANNOTATION, type Application, applicationKey, writeFreeze } from "../../../model/index.ts";
import { sleep } from "../../../platform/index.ts";
import type { Verdicts } from "../record.ts";
import {
  differenceOf,
  FREEZER,
  isRefreshing,
  isSyncing,
  needsFreeze,
  takeoverFreezeOf,
  type VerdictDifference,
} from "../verdicts.ts";
import { WRITER } from "./journal.ts";
import { applicationsOf } from "./survey.ts";
import { POLL_MS } from "./workloads.ts";

/** A run that is cut off must not leave automation off for good. */
const FREEZE_MS = 3_600_000;
/** One whose verdict has proved to differ must not be synced just because nobody has answered. */
const DOUBTED_MS = 365 * 24 * FREEZE_MS;
/** A sync may wait for health without end. Either controller resumes the other's. */
const SYNCS_END_MS = 30_000;
const AT_ONCE = 16;

/** Argo CD would keep a condition of another type for ever. */
const ARGO_CONDITION =
  /^(?:(?:Deletion|InvalidSpec|Comparison|Sync|Unknown)Error|(?:Shared|Repeated|Excluded|Orphaned)ResourceWarning)$/;

interface Edit {
  readonly annotations: Readonly<Record<string, string | null>>;
  readonly status?: object;
}

const REFRESH = { [ANNOTATION.refresh]: "normal" };
const THAW = { [ANNOTATION.freeze]: null };

export class Estate {
  readonly #cluster: Cluster;
  readonly #home: Home;

  constructor(cluster: Cluster, home: Home) {
    this.#cluster = cluster;
    this.#home = home;
  }

  list(): Promise<Application[]> {
    return applicationsOf(this.#cluster, this.#home);
  }

  async awaitSyncs(timeoutMs: number): Promise<void> {
    await this.#awaitNone(isSyncing, Math.min(timeoutMs, SYNCS_END_MS), false);
  }

  freeze(held: readonly string[]): Promise<void> {
    const [since, until] = [new Date().toISOString(), new Date(Date.now() + FREEZE_MS).toISOString()];
    return this.#edit((each) => {
      const freeze = held.includes(applicationKey(each))
        ? { by: FREEZER, since, reason: "held back in the move from Argo CD" }
        : { by: FREEZER, since, until, reason: "its verdict is being checked" };
      return needsFreeze(each, freeze.until)
        ? { annotations: { [ANNOTATION.freeze]: writeFreeze(freeze) } }
        : undefined;
    });
  }

  /** Makes the freezes of these last until a later check passes, or the move is undone. */
  keepFrozen(keys: readonly string[]): Promise<void> {
    const until = new Date(Date.now() + DOUBTED_MS).toISOString();
    return this.#edit((each) => {
      const own = keys.includes(applicationKey(each)) ? takeoverFreezeOf(each) : undefined;
      const freeze = own?.until && writeFreeze({ ...own, until, reason: "its verdict is not Argo CD's" });
      return freeze ? { annotations: { [ANNOTATION.freeze]: freeze } } : undefined;
    });
  }

  unfreeze(): Promise<void> {
    return this.#edit((each) => (takeoverFreezeOf(each)?.until ? { annotations: THAW } : undefined));
  }

  /** Asks for a new comparison. One that Argo CD began to sync after its freeze is let go, for the sake of its hooks. */
  refresh(keys: ReadonlySet<string>): Promise<void> {
    return this.#edit((each) => {
      if (isSyncing(each) && takeoverFreezeOf(each)?.until) return { annotations: THAW };
      return keys.has(applicationKey(each)) && !isRefreshing(each) ? { annotations: REFRESH } : undefined;
    });
  }

  handBack(refresh: boolean): Promise<void> {
    return this.#edit((each) => {
      const all = each.status?.conditions ?? [];
      const conditions = all.filter(({ type }) => ARGO_CONDITION.test(type));
      const annotations = { ...(takeoverFreezeOf(each) && THAW), ...(refresh && !isRefreshing(each) && REFRESH) };
      if (conditions.length === all.length) return Object.keys(annotations).length > 0 ? { annotations } : undefined;
      return { annotations, status: { conditions: conditions.length > 0 ? conditions : null } };
    });
  }

  /** Waits for the refreshes that were asked of these applications, and compares the answers. */
  async differences(verdicts: Verdicts, timeoutMs: number): Promise<VerdictDifference[]> {
    const isDue = (each: Application): boolean =>
      applicationKey(each) in verdicts && !isSyncing(each) && !each.metadata.deletionTimestamp;
    const all = await this.#awaitNone((each) => isDue(each) && isRefreshing(each), timeoutMs, true);
    return all.filter(isDue).flatMap((each) => {
      const was = verdicts[applicationKey(each)];
      return (was && differenceOf(was, each)) ?? [];
    });
  }

  /** With `isPatient`, the time starts anew whenever one more is done. */
  async #awaitNone(
    test: (application: Application) => boolean,
    timeoutMs: number,
    isPatient: boolean,
  ): Promise<Application[]> {
    let [deadline, fewest] = [Date.now() + timeoutMs, Number.POSITIVE_INFINITY];
    for (;;) {
      const all = await this.list();
      const left = all.filter(test).length;
      if (isPatient && left < fewest) [deadline, fewest] = [Date.now() + timeoutMs, left];
      if (left === 0 || Date.now() > deadline) return all;
      // A list of thousands is dear.
      await sleep(POLL_MS + all.length);
    }
  }

  /** Each edit is decided on the very version that it is written to. */
  async #edit(decide: (application: Application) => Edit | undefined): Promise<void> {
    const limit = pLimit(AT_ONCE);
    const edit = (listed: Application): Promise<void> => {
      const ref = { type: APPLICATIONS, namespace: listed.metadata.namespace ?? "", name: listed.metadata.name };
      let known: Application | undefined = listed;
      return retryOnConflict(async () => {
        const application = known ?? ((await this.#cluster.get(ref)) as Application | undefined);
        known = undefined;
        const { annotations, status } = (application && decide(application)) ?? {};
        if (!application || !annotations) return;
        const metadata = { resourceVersion: application.metadata.resourceVersion, annotations };
        await this.#cluster.patch(ref, "merge", { metadata, status }, WRITER).catch(unlessStatus(404));
      });
    };
    // No write may still be on its way when a failure is acted on.
    const results = await Promise.allSettled((await this.list()).map((each) => limit(() => edit(each))));
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }
}
