import { randomUUID } from "node:crypto";
import { refreshRecords, revisionsOf } from "../engine/index.ts";
import {
  afterArgo,
  type Application,
  automationOf,
  isUnderWay,
  messageOf,
  type ObjectKey,
  operationNote,
  type OperationState,
  shortRevisions,
  stateOf,
  type SyncView,
  TercetError,
} from "../model/index.ts";
import { ownTurn, sleep, WOKEN } from "../platform/index.ts";
import { Comparer, type Freshness, type Look } from "./comparer.ts";
import { DeletionDriver } from "./deletion-driver.ts";
import { completion, transitions } from "./events.ts";
import { dutiesOf } from "./finalizers.ts";
import type { Findings } from "./findings.ts";
import { inputsOf, refreshRequestOf, withoutRefreshRequest } from "./inputs.ts";
import { OperationDriver, type Surroundings } from "./operation-driver.ts";
import { isOvertaken, withStarted } from "./operation-state.ts";
import { isFailure, type Outcome, outcomeOf } from "./outcome.ts";
import { type Plan } from "./policy/auto-sync.ts";
import { afterHealing, type Heals } from "./policy/heals.ts";
import type { ApplicationRecord } from "./record.ts";
import { Resolver } from "./resolver.ts";
import { restraintOn, SILENT_RESTRAINT } from "./restraint.ts";
import type { Services } from "./services.ts";
import { type Failure } from "./status.ts";
import { InvalidSpec } from "./tenancy.ts";

/** How long a sync that writes may keep its cluster's slot, which stops a thousand of them from starting at once. */
const SLOT_MS = 2000;

/** When the application needs another pass, with nothing else having happened. */
export interface Followup {
  readonly failed?: boolean;
  readonly at?: number;
  /** The other applications whose changes matter. */
  readonly awaits?: "any" | readonly string[];
}

/** What a pass has looked at. */
interface Sight {
  readonly stored: Application;
  spec: Application["spec"];
  readonly ended: OperationState | undefined;
  /** The refresh request that it answers. */
  answers: string | undefined;
}

/** The status tells all of such a sync, so it need not be kept in memory. */
const isPlain = ({ attempts, waves }: SyncView): boolean =>
  !attempts && waves.every(({ tasks }) => tasks.every(({ action, state }) => action !== "hook" && state !== "pending"));

const newOperationId = (): string => randomUUID().slice(0, 13);

/** One application's passes: compare, store the status, and start what is due. */
export class Reconciler {
  readonly #services: Services;
  readonly #record: ApplicationRecord;
  readonly #comparer: Comparer;
  readonly #resolver: Resolver;
  readonly #around: Surroundings;
  #operation: OperationDriver | undefined;
  #deletion: DeletionDriver | undefined;
  #lastSync: { readonly startedAt: string; readonly view: SyncView } | undefined;
  #paused = new AbortController();
  #heals: Heals = new Map();
  /** What the heals and the refreshed records were for. */
  #healsFor = "";
  #recordsFor: string | undefined;
  /** What was deployed when this controller first looked. */
  #foundWith: string | undefined;
  #askedAt: string | undefined;
  #toldPeersAt: string | undefined;

  constructor(services: Services, record: ApplicationRecord, signal: AbortSignal, schedule: () => void) {
    this.#services = services;
    this.#record = record;
    this.#comparer = new Comparer(services, record.key, schedule);
    this.#resolver = new Resolver(this.#comparer, schedule);
    const onPause = (): void => {
      this.#paused.abort(WOKEN);
      schedule();
    };
    this.#around = { services, record, comparer: this.#comparer, signal, onPause, resolver: this.#resolver };
  }

  /** The plan and progress of the sync that started then, where the status does not tell all of it. */
  syncView(startedAt: string): SyncView | undefined {
    return this.#operation?.view() ?? (this.#lastSync?.startedAt === startedAt ? this.#lastSync.view : undefined);
  }

  get orphans(): readonly ObjectKey[] {
    return this.#comparer.orphans;
  }

  /** The next pass asks Git again. A `thorough` one also compares, and asks again for the cluster's kinds. */
  refresh(freshness: Freshness, thorough: boolean): void {
    this.#resolver.want(freshness);
    this.#operation?.reconsider();
    if (thorough) {
      this.#resolver.onRefreshRequest();
      this.#comparer.distrust(freshness);
    } else this.#comparer.doubt();
  }

  /** Starts asking Git with no pass, if nothing else can have changed. Gives whether it did. */
  askGitAtRest(): boolean {
    const stored = this.#record.current;
    if (!stored || stored.metadata.deletionTimestamp || this.#operation || !this.#comparer.isCurrent) return false;
    try {
      this.#resolver.current(this.#comparer.checked(stored));
      return true;
    } catch {
      // The spec has turned invalid since the last comparison, which a pass will report.
      return false;
    }
  }

  /** Whoever changes the spec, to turn pruning on for one, means it for what Git has now. */
  onSpecChange(): void {
    const notBefore = Date.now();
    this.#resolver.forget(notBefore);
    this.refresh({ notBefore }, false);
  }

  /** Lets running work react to a change at once, whatever a pass is waiting for. */
  supervise(application: Application): void {
    this.#operation?.supervise(application);
    this.#deletion?.supervise(application);
  }

  retryDeletion(): void {
    this.#deletion?.retryNow();
  }

  /** The Application no longer exists, so nobody will resume its sync and take the finalizer off its hooks. */
  onGone(): void {
    this.#operation?.giveUp();
  }

  close(): void {
    this.#comparer.close();
  }

  async pass(stored: Application): Promise<Followup> {
    if (this.#services.readOnly) return this.#observe(stored);
    if (this.#operation?.outcome === null) {
      this.#operation = undefined;
      return { failed: true };
    }
    if (this.#operation && !this.#operation.outcome && this.#operation.activity === "writing") return {};
    const { deletionTimestamp } = stored.metadata;
    if (!this.#operation && (isUnderWay(stored.status?.operationState) || (stored.operation && !deletionTimestamp)))
      return this.#adopt(stored);
    if (deletionTimestamp) {
      if (this.#operation?.idle)
        this.#operation.terminate("The sync was ended because the Application is being deleted");
      // Without a cascade, nothing is deleted that a running hook could need.
      const duties = dutiesOf(stored);
      if (!this.#operation || (duties && !duties.cascade)) return this.#delete();
    }
    return this.#observe(stored);
  }

  /** Starts a requested operation, or resumes one that was under way. */
  async #adopt(stored: Application): Promise<Followup> {
    if (!(await this.#record.latest())) return {};
    const start = { id: newOperationId(), now: this.#services.clock.now() };
    const resumed = isUnderWay(stored.status?.operationState);
    const application = await this.#record.update((current) =>
      current.operation && !current.metadata.deletionTimestamp
        ? withStarted(current, { ...start, operation: current.operation })
        : current,
    );
    if (application) this.#drive(application, resumed);
    return {};
  }

  #drive(application: Application, resumed: boolean, prepared?: Look["fresh"]): void {
    const state = application.status?.operationState;
    if (!isUnderWay(state)) return;
    const { sync, initiatedBy } = state.operation;
    const what = `${initiatedBy?.automated ? "automated " : ""}${sync?.resources?.length ? "partial " : ""}sync`;
    const revision = shortRevisions(revisionsOf(sync));
    const message = `${resumed ? "Resumed" : "Initiated"} ${what}${revision && ` to ${revision}`}`;
    this.#services.events.record(application, { reason: "OperationStarted", message });
    this.#paused = new AbortController();
    this.#operation = new OperationDriver(this.#around, application, state, prepared);
  }

  async #delete(): Promise<Followup> {
    if (!this.#deletion || this.#deletion.done) {
      // The watch may not have shown yet that someone has taken a finalizer off.
      const latest = await this.#record.latest();
      const duties = latest && dutiesOf(latest);
      this.#deletion = duties && new DeletionDriver(this.#around, duties);
    }
    // Nothing is compared any more, and nobody should wait for that.
    await this.#record.update(withoutRefreshRequest);
    return {};
  }

  async #observe(stored: Application): Promise<Followup> {
    // An operation that ends during the comparison has written what that did not see, so it waits for the next pass.
    const ended = this.#operation?.outcome ?? undefined;
    const sight: Sight = { stored, spec: stored.spec, ended, answers: refreshRequestOf(stored) };
    let keepsHealth = false;
    try {
      const application = this.#comparer.checked(stored);
      const { live } = this.#comparer.contextFor(application);
      // Those who wait for a sync read the status beside its end, which should not be that of before.
      const resolution = ended
        ? await this.#resolver.shortly(application, this.#around.signal)
        : this.#resolver.current(application);
      sight.spec = application.spec;
      if (resolution?.answers !== sight.answers) sight.answers = undefined;
      if (!resolution) return await this.#store(sight, undefined);
      const rendered = await this.#resolver.render(application, resolution).catch((error: unknown) => {
        keepsHealth = true;
        throw error;
      });
      const inventory = await this.#comparer.inventoryFor(application, rendered);
      const lookAndStore = async (): Promise<Followup> => {
        await ownTurn();
        const look = await this.#comparer.look(application, rendered, inventory, !this.#operation || Boolean(ended));
        return resolution.outdated ? {} : this.#store(sight, look.findings, look.fresh);
      };
      return await (ended ? live.cache.endingSlot(lookAndStore) : live.cache.slots(lookAndStore));
    } catch (error) {
      if (this.#around.signal.aborted) return {};
      if (!(error instanceof TercetError))
        this.#services.log.error({ application: stored.metadata.name, err: error }, messageOf(error));
      const type = error instanceof InvalidSpec ? "InvalidSpecError" : "ComparisonError";
      await this.#store(sight, { type, message: messageOf(error), keepsHealth });
      return { failed: type === "ComparisonError" };
    }
  }

  async #store(
    { stored, spec, ended, answers }: Sight,
    seen: Findings | Failure | undefined,
    fresh?: Look["fresh"],
  ): Promise<Followup> {
    const { applications, events, clock, readOnly } = this.#services;
    const findings = seen && !isFailure(seen) ? seen : undefined;
    if (findings) this.#beforeStoring(stored, findings);
    const pass = {
      inputs: inputsOf(stored),
      spec,
      seen,
      ended,
      answers,
      specWarnings: [
        ...this.#comparer.specWarnings,
        ...(findings ? this.#services.home().warnings : []),
        ...(findings ? this.#record.keeper.warningsUnder(this.#services.home().settings) : []),
      ],
      heals: this.#heals,
      restraint:
        (findings && restraintOn({ ...stored, spec }, findings, this.#comparer.tenancy)) ??
        (readOnly ? SILENT_RESTRAINT : undefined),
      homeNamespace: this.#services.namespace,
      operationId: newOperationId(),
      now: clock.now(),
      find: (key: string) => applications.get(key),
      neighbours: () =>
        applications.all().filter((each) => this.#services.serverOf(each) === this.#services.serverOf(stored)),
    };
    // After a lost reply the change is made again on its own result, where it finds its operation already under way.
    const outcomes: Outcome[] = [];
    const written = await this.#record.update((current) => {
      outcomes.push(outcomeOf(current, pass));
      return outcomes.at(-1)?.application ?? current;
    });
    if (!written) return {};
    const started = operationNote(written)?.id === pass.operationId;
    const { plan, unmet } = (started ? outcomes.findLast((outcome) => outcome.plan) : outcomes.at(-1)) ?? {};

    if (ended && this.#operation?.outcome === ended) {
      const view = this.#operation.view();
      this.#lastSync = view && !isPlain(view) ? { startedAt: ended.startedAt, view } : undefined;
      this.#operation = undefined;
      events.record(written, completion(ended));
      this.#services.activity.onSyncEnd?.(written, ended);
    } else if (!started) for (const event of transitions(stored, written)) events.record(written, event);
    if (started && plan) return this.#start(written, plan, fresh);
    if (written.operation || written.metadata.deletionTimestamp) return { at: ended && clock.now() };
    if (findings && fresh && plan?.kind === "rest" && plan.inSync && !pass.restraint)
      await this.#refreshRecords(findings, fresh);
    if (findings && unmet?.behind) this.#catchUp(unmet.behind, findings);
    const peers = [...new Set(findings?.claims.map(({ key }) => key))].sort();
    if (findings) this.#tellPeers(peers, findings);
    return {
      at: plan?.kind === "rest" ? plan.until : undefined,
      awaits: unmet ? "any" : peers.length > 0 ? peers : undefined,
      failed: findings?.status === "Unknown" || findings?.provisional,
    };
  }

  #beforeStoring(stored: Application, findings: Findings): void {
    const { fingerprint, revisions } = findings;
    const healsFor = `${fingerprint} ${JSON.stringify(stored.spec.ignoreDifferences)}`;
    if (healsFor !== this.#healsFor) [this.#heals, this.#healsFor] = [new Map(), healsFor];
    this.#foundWith ??= stateOf(afterArgo(stored)).deployed ?? fingerprint;
    if (
      this.#operation?.automated &&
      this.#operation.idle &&
      automationOf(stored.spec) &&
      isOvertaken(stored, findings)
    ) {
      this.#operation.terminate(`The sync was replaced by that of ${shortRevisions(revisions)}`);
    }
  }

  async #start(application: Application, plan: Plan, fresh: Look["fresh"]): Promise<Followup> {
    const { clock } = this.#services;
    if (plan.kind === "heal") this.#heals = afterHealing(this.#heals, plan.healed, clock.now());
    this.#drive(application, false, plan.kind === "rollback" ? undefined : fresh);
    await sleep(SLOT_MS, this.#paused.signal, clock);
    return {};
  }

  async #refreshRecords({ fingerprint }: Findings, { context, comparison }: NonNullable<Look["fresh"]>): Promise<void> {
    if (!automationOf(context.application.spec)) return;
    // What Argo CD has deployed is left untouched until Git changes it.
    if (fingerprint === this.#foundWith && !operationNote(context.application)) return;
    const wanted = `${fingerprint} ${String(comparison.syncOptions)}`;
    if (this.#recordsFor !== wanted && (await refreshRecords(context, comparison))) this.#recordsFor = wanted;
  }

  /** An application that is to take an object may not have seen the commit yet. */
  #tellPeers(peers: readonly string[], { fingerprint }: Findings): void {
    const toldAt = String([fingerprint, ...peers]);
    if (toldAt !== this.#toldPeersAt) for (const key of peers) this.#services.refresh(key);
    this.#toldPeersAt = toldAt;
  }

  /** One of two applications on the same branch has not seen its latest commit, so both look again, once. */
  #catchUp(other: string, { revisions }: Findings): void {
    const askedAt = JSON.stringify([other, revisions, this.#services.applications.get(other)?.status?.sync]);
    if (askedAt === this.#askedAt) return;
    this.#askedAt = askedAt;
    for (const key of [other, this.#record.key]) this.#services.refresh(key);
  }
}
