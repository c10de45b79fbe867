import { isOwnedBy, type SetOutcome } from "../../appset/index.ts";
import type { SetGeneration } from "../../engine/index.ts";
import {
  ANNOTATION,
  type Application,
  type ApplicationSet,
  annotationOf,
  applicationKey,
  FINALIZER,
  jsonEqual,
  messageOf,
  rolloutSteps,
  setting,
} from "../../model/index.ts";
import { rateLimitEnd, sameRepository } from "../../source/index.ts";
import { type Followup, KeyedWorker } from "../keyed-worker.ts";
import type { Deference } from "./argo.ts";
import { bidFarewell } from "./farewell.ts";
import { carryOut, type Survey, survey, workIn } from "./pass.ts";
import { applicationsOf } from "./plan.ts";
import { Outdated, SetRecord } from "./record.ts";
import type { SetServices } from "./services.ts";
import { Freshness } from "./timers.ts";
import { governedIn, Writes } from "./writes.ts";

const BESIDE_ARGO_MS = 2000;
/** The status lists every Application, so the larger the set, the more changes of theirs go into one write. */
const GATHER = { ms: 200, msEach: 2 };

const triggersOf = ({ metadata, spec }: ApplicationSet): unknown => [
  [metadata.annotations, metadata.finalizers, metadata.deletionTimestamp],
  spec,
];

function standingOf(set: ApplicationSet, application: Application): unknown {
  const { sync, health, operationState } = application.status ?? {};
  const rolling = rolloutSteps(set).length > 0 && [sync, operationState?.phase, application.operation];
  return [governedIn(application), sync?.status, health?.status, rolling];
}

const isRefreshAsked = (set: ApplicationSet): boolean => annotationOf(set, ANNOTATION.setRefresh) !== undefined;

/** The work on one ApplicationSet. */
export class SetWorker {
  readonly uid: string | undefined;
  readonly #services: SetServices;
  readonly #key: string;
  readonly #passes: KeyedWorker;
  readonly #freshness: Freshness;
  readonly #deference: Deference = {};
  /** The last version seen of each of its Applications, by key. */
  readonly #owned: Map<string, Application>;
  readonly #heads = { occasion: "", at: 0 };
  #seen: ApplicationSet;
  #generation: SetGeneration | undefined;
  /** The keys of those that it generates but does not have. */
  #awaited = new Set<string>();
  #refreshed = "";
  #gathering: (() => void) | undefined;

  constructor(services: SetServices, key: string, set: ApplicationSet, notBefore: number) {
    this.uid = set.metadata.uid;
    this.#services = services;
    this.#key = key;
    this.#seen = set;
    this.#owned = new Map(applicationsOf(services, set).map((each) => [applicationKey(each), each]));
    this.#freshness = new Freshness(notBefore);
    this.#passes = new KeyedWorker(key, services, {
      pass: () => this.#pass(),
      onTimer: (timer, since) => timer === "retry" && this.refresh("git", since),
    });
    this.schedule();
  }

  /** What its Git generators have read, also where a matrix has filled in the address. */
  get commits(): SetGeneration["commits"] {
    return this.#generation?.commits ?? [];
  }

  schedule(): void {
    this.#passes.schedule();
  }

  refresh(what: "git" | "all", notBefore = Date.now()): void {
    this.#freshness.renew(what, notBefore);
    this.schedule();
  }

  /** Takes in a new version of the set. Our own writes of its status call for nothing. */
  update(set: ApplicationSet): void {
    const before = this.#seen;
    this.#seen = set;
    if (!jsonEqual(set.spec, before.spec)) this.refresh("all");
    else if (!jsonEqual(triggersOf(set), triggersOf(before)) || this.#services.argo.mayRun) this.schedule();
  }

  /** Someone has asked a repository for its references. The set reads that answer too, which costs no request. */
  onReferences(url: string): void {
    if (this.commits.some(({ repoURL }) => sameRepository(repoURL, url))) this.#gather();
  }

  onApplication(key: string, application: Application | undefined): void {
    const before = this.#owned.get(key);
    const isOwned = application !== undefined && isOwnedBy(this.#seen, application);
    if (isOwned) this.#owned.set(key, application);
    else this.#owned.delete(key);
    if (isOwned && before) {
      if (!jsonEqual(standingOf(this.#seen, before), standingOf(this.#seen, application))) this.#gather();
    } else if (isOwned || before || this.#awaited.has(key)) this.#gather();
  }

  stop(): void {
    this.#gathering?.();
    this.#passes.stop(new Error("The controller has let go of the set."));
    this.#services.generations.forget(this.#seen);
  }

  #gather(): void {
    const waitMs = GATHER.ms + GATHER.msEach * (this.#generation?.applications.length ?? 0);
    this.#gathering ??= this.#services.clock.after(waitMs, () => {
      this.#gathering = undefined;
      this.schedule();
    });
  }

  async #pass(): Promise<Followup> {
    const { sets, argo, clock, log, events } = this.#services;
    const [set, startedAt] = [sets.get(this.#key), performance.now()];
    if (!set || set.metadata.uid !== this.uid) return {};
    if (argo.isDeployed) return { at: clock.now() + BESIDE_ARGO_MS };
    const writes = new Writes(this.#services, set, this.#passes.signal);
    try {
      if (setting(this.#services.home().settings.data, "applicationsetcontroller.dryrun")) return {};
      const record = new SetRecord(this.#services, set);
      const { waitMs = Infinity, failed } = await (set.metadata.deletionTimestamp
        ? this.#seeOff(record, writes)
        : this.#reconcile(record, writes));
      if (writes.isBehind) this.schedule();
      return { failed: failed || writes.faults.length > 0, at: waitMs < Infinity ? clock.now() + waitMs : undefined };
    } catch (error) {
      if (error instanceof Outdated) this.schedule();
      else if (!this.#passes.signal.aborted) log.error({ applicationSet: set.metadata.name }, messageOf(error));
      return { failed: !(error instanceof Outdated) };
    } finally {
      events.emit({ type: "setPassEnded", set, writes: writes.done, ms: performance.now() - startedAt });
    }
  }

  /** How long to leave the set to Argo CD's controller. Nothing once that is known to be gone. */
  async #defer(record: SetRecord, isUrgent: boolean): Promise<number | undefined> {
    const { step, ms } = this.#services.argo.next(this.#deference, {
      isUrgent,
      isRefreshAsked: isRefreshAsked(record.set),
    });
    if (step === "probe" && !isRefreshAsked(record.set)) await record.annotate({ [ANNOTATION.setRefresh]: "true" });
    return step === "go" ? undefined : Math.min(ms, BESIDE_ARGO_MS);
  }

  async #seeOff(record: SetRecord, writes: Writes): Promise<{ waitMs?: number; failed?: boolean }> {
    if (!record.set.metadata.finalizers?.includes(FINALIZER.resources)) return {};
    const waitMs = this.#services.argo.mayRun ? await this.#defer(record, true) : undefined;
    if (waitMs === undefined) await bidFarewell(this.#services, this.#services.home(), record, writes);
    for (const { message } of writes.faults)
      this.#services.log.error({ applicationSet: record.set.metadata.name }, message);
    return { waitMs };
  }

  async #reconcile(record: SetRecord, writes: Writes): Promise<{ waitMs?: number; failed?: boolean }> {
    const services = this.#services;
    const [home, wasAsked, startedAt] = [services.home(), isRefreshAsked(record.set), Date.now()];
    if (wasAsked && (!services.argo.mayRun || this.#deference.since === undefined))
      this.#freshness.renew("all", startedAt);
    const dueAt = this.#freshness.poll(record.set, home.settings, services.intervalMs);
    const { git, outside } = this.#freshness.notBefore;
    const { signal } = this.#passes;
    const reading = { home, local: services.local, notBefore: git, outsideNotBefore: outside, signal };
    const found = await survey(services, record.set, reading, this.#heads);
    signal.throwIfAborted();
    this.#note(found);
    this.#freshness.retryAt = rateLimitEnd(found.error) ?? Infinity;
    if (services.argo.mayRun) {
      const work = workIn(services, home, record.set, found);
      const isIdle = work === "none" && this.#deference.probedAt === undefined;
      if (isIdle) this.#deference.since = undefined;
      const waitMs = isIdle ? Infinity : await this.#defer(record, work === "urgent");
      if (waitMs !== undefined) return { waitMs: Math.min(waitMs, dueAt - Date.now()) };
      // What was read before the wait may be out of date.
      this.refresh("all");
      return {};
    }
    const before = record.set;
    const outcome = await carryOut({ services, record, writes, reading, startedAt }, found);
    this.#tell(before, record.set, outcome);
    if (wasAsked && !writes.isBehind) {
      await record.annotate({ [ANNOTATION.setRefresh]: null });
      // A second request during the pass has changed nothing on the set, and so has left no trace.
      this.refresh("all");
    }
    const isWaiting = Boolean(
      outcome.rollout?.entries.some(({ status, step }) => status === "Waiting" && step !== "-1"),
    );
    return {
      waitMs: Math.min(
        Math.min(dueAt, this.#freshness.retryAt) - Date.now(),
        isWaiting ? services.intervalMs : Infinity,
      ),
      failed: Boolean(found.error),
    };
  }

  #note(found: Survey): void {
    if (found.error) return;
    const { generation, plan } = found;
    const { name } = this.#seen.metadata;
    if (!jsonEqual(generation.warnings, this.#generation?.warnings))
      for (const warning of generation.warnings) this.#services.log.warn({ applicationSet: name }, warning);
    this.#generation = generation;
    this.#awaited = new Set(generation.applications.map(({ application }) => applicationKey(application)));
    for (const each of plan.owned) this.#awaited.delete(applicationKey(each));
  }

  #tell(before: ApplicationSet, set: ApplicationSet, { rollout }: SetOutcome): void {
    const { events, refresh } = this.#services;
    if (!jsonEqual(before.status?.conditions, set.status?.conditions))
      events.emit({ type: "setStatusStored", before, set });
    // Each is asked once for what it and the others have seen.
    const occasion = JSON.stringify(rollout?.behind.length ? rollout.entries.map((each) => each.targetRevisions) : []);
    if (occasion !== this.#refreshed) for (const each of rollout?.behind ?? []) refresh(applicationKey(each));
    this.#refreshed = occasion;
  }
}
