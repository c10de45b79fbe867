import type { Fence } from "../../cluster/index.ts";
import { type Courier, Undelivered } from "../../delivery/index.ts";
import { APPLICATIONS } from "../../home/index.ts";
import {
  type Application,
  applicationKey,
  isUnderWay,
  jsonEqual,
  messageOf,
  operationNote,
  type OperationState,
  printable,
  timestamp,
} from "../../model/index.ts";
import {
  changesAfterSending,
  compose,
  decideNotifications,
  type Informant,
  isBehindSync,
  type Occasion,
  occasionOf,
  upkeepOf,
  type Verdict,
} from "../../notify/index.ts";
import { ownTurn, sleep } from "../../platform/index.ts";
import type { Services } from "../services.ts";
import type { ArgoNotifier } from "./argo.ts";
import { Outbox, type Waiting } from "./outbox.ts";
import { Sent } from "./sent.ts";
import type { Applying, ParsedSettings } from "./settings.ts";

export interface NotifierServices extends Services {
  readonly settings: ParsedSettings;
  readonly informant: Informant;
  readonly courier: Courier;
  readonly argo: ArgoNotifier;
  readonly onFaults: (key: string) => void;
}

/** A message is made from the Application as it was when it became due, however late it goes. */
interface Parcel {
  readonly verdict: Verdict;
  readonly occasion: Occasion;
}

const MOST_VERSIONS = 20;
const MOST_FAULTS = 5;
/** A comparison that finds nothing new stores no time, so the wait for one must end. */
const LONGEST_LAG_MS = 30_000;
const END_MS = 1000;

/** Names the sync that is under way. */
const runningIn = (application: Application | undefined): string | undefined =>
  application && isUnderWay(application.status?.operationState) ? operationNote(application)?.id : undefined;

const describe = ({ trigger, service, recipient }: Verdict): string =>
  printable(`${trigger} to ${service}${recipient && `:${recipient}`}`);

/** A single failure that may pass is not worth a condition. */
function faultOf({ item, fault, failures }: Waiting<Parcel>): string[] {
  if (!fault || (fault.mayPass && failures < 2)) return [];
  return [`The notification ${describe(item.verdict)} has not arrived, and is tried again. ${fault.message}`];
}

/** Evaluates each version of one Application, in order, and delivers what is due. */
export class Notifier {
  faults: readonly string[] = [];
  readonly #services: NotifierServices;
  readonly #stopping = new AbortController();
  readonly #sent: Sent;
  readonly #outboxes = new Map<string, Outbox<Parcel>>();
  readonly #versions: Application[] = [];
  #latest: Application;
  #settings: Applying["all"] = [];
  #settingsFaults: readonly string[] = [];
  #running: string | undefined;
  #isEvaluating = false;
  #isGone = false;
  #behindSince: number | undefined;
  #dueSince: number | undefined;
  #cancelRecheck: (() => void) | undefined;

  constructor(services: NotifierServices, application: Application) {
    this.#services = services;
    this.#latest = application;
    this.#sent = new Sent(services, () => this.#latest, this.#stopping.signal);
  }

  get uid(): string | undefined {
    return this.#latest.metadata.uid;
  }

  get namespace(): string {
    return this.#latest.metadata.namespace ?? "";
  }

  get fence(): Fence {
    return this.#services.fence;
  }

  get isIdle(): boolean {
    return !this.#isEvaluating && !this.#cancelRecheck && this.#outboxes.size === 0;
  }

  see(application: Application): void {
    this.#latest = application;
    if (this.#versions.at(-1) !== application) this.#versions.push(application);
    if (this.#versions.length > MOST_VERSIONS) this.#versions.shift();
    if (!this.#isEvaluating) void this.#evaluateAll();
  }

  /** One write may store the end of a sync and the start of the next, such as a rollback. No version then shows that end. */
  seeEnd(stored: Application, ended: OperationState): void {
    if (!isUnderWay(stored.status?.operationState)) return;
    const between = { ...stored, operation: undefined, status: { ...stored.status, operationState: ended } };
    const index = this.#versions.findIndex(
      ({ metadata }) => metadata.resourceVersion === stored.metadata.resourceVersion,
    );
    this.#versions.splice(Math.max(index, 0), 0, between);
    this.see(this.#latest);
  }

  /** The Application has left the watch. Without a finalizer, no version of it has shown the deletion. */
  depart(): this {
    const { metadata } = this.#latest;
    const deletionTimestamp = metadata.deletionTimestamp ?? timestamp(this.#services.clock.now());
    this.#isGone = true;
    this.see({ ...this.#latest, metadata: { ...metadata, deletionTimestamp } });
    return this;
  }

  stop(): void {
    this.#stopping.abort();
    this.#cancelRecheck?.();
    this.#cancelRecheck = undefined;
    for (const outbox of this.#outboxes.values()) outbox.keep(() => false);
    this.#outboxes.clear();
  }

  async #evaluateAll(): Promise<void> {
    const { signal } = this.#stopping;
    this.#isEvaluating = true;
    while (this.#versions.length > 0 && !signal.aborted) {
      await ownTurn();
      // The watch may show such a write before its writer has the reply, and tells of the end.
      const next = runningIn(this.#versions[0]);
      if (next && this.#running && next !== this.#running) await sleep(END_MS, signal);
      const version = this.#versions.shift() ?? this.#latest;
      this.#running = runningIn(version);
      await this.#evaluate(version).catch((error: unknown) => this.#warn(`Notifications: ${messageOf(error)}`));
    }
    this.#isEvaluating = false;
  }

  async #evaluate(application: Application): Promise<void> {
    const { settings, argo, clock, informant, events } = this.#services;
    const now = clock.now();
    this.#behindSince = isBehindSync(application) ? (this.#behindSince ?? now) : undefined;
    const lagMs = this.#behindSince === undefined ? 0 : this.#behindSince + LONGEST_LAG_MS - now;
    const applying = settings.of(this.namespace);
    if (lagMs > 0) return this.#recheckAfter(lagMs);
    if (!applying) return;
    const occasion = occasionOf(application, this.#services.home(), informant, now);
    const { verdicts, faults } = await decideNotifications(applying.all, this.#sent.record, occasion);
    // Read again, since a delivery may have ended meanwhile.
    const due = verdicts.filter(({ state, key }) => state === "due" && !this.#sent.record.has(key));
    if (due.length > 0 && this.#isGone && (argo.isDeployed || (await this.#stillExists()))) return this.stop();
    if (this.#stopping.signal.aborted) return;

    this.#dueSince = due.length > 0 ? (this.#dueSince ?? now) : undefined;
    const waitMs = this.#dueSince === undefined ? 0 : argo.waitMs(this.#dueSince, now);
    if (waitMs > 0) this.#recheckAfter(waitMs);
    this.#settingsFaults = argo.isDeployed ? [] : applying.faults.length > 0 ? applying.faults : faults;
    this.#withdraw(argo.mayRun ? [] : verdicts);
    if (!argo.isDeployed) {
      events.emit({ type: "triggersEvaluated", verdicts });
      this.#sent.inUse = new Set(verdicts.flatMap(({ adds }) => adds));
      this.#sent.change(upkeepOf(verdicts, this.#sent.record, now));
    }
    const isChanged = applying.all.some((each, index) => each !== this.#settings[index]);
    this.#settings = applying.all;
    if (isChanged) for (const outbox of this.#outboxes.values()) outbox.wake();
    if (waitMs === 0) for (const verdict of due) this.#outboxFor(verdict).add(verdict.key, { verdict, occasion });
    this.#gatherFaults();
  }

  /** An Application also leaves the watch when its namespace does. */
  async #stillExists(): Promise<boolean> {
    const ref = { type: APPLICATIONS, namespace: this.namespace, name: this.#latest.metadata.name };
    return (await this.#services.local.get(ref).catch(() => undefined))?.metadata.uid === this.uid;
  }

  #recheckAfter(ms: number): void {
    this.#cancelRecheck?.();
    this.#cancelRecheck = this.#services.clock.after(ms, () => {
      this.#cancelRecheck = undefined;
      this.see(this.#latest);
    });
  }

  /** A message waits out an outage even if its condition ends. One that was refused waits only while that holds. */
  #withdraw(verdicts: readonly Verdict[]): void {
    for (const outbox of this.#outboxes.values()) {
      outbox.keep(({ item: { verdict }, fault }) =>
        fault?.mayPass === false
          ? verdicts.some(({ key, state }) => key === verdict.key && state !== "false")
          : verdicts.some((each) => describe(each) === describe(verdict)),
      );
    }
  }

  #outboxFor({ namespace, service, recipient }: Verdict): Outbox<Parcel> {
    const id = JSON.stringify([namespace, service, recipient]);
    const outbox =
      this.#outboxes.get(id) ??
      new Outbox<Parcel>(this.#services.clock, {
        send: (parcel) => this.#send(parcel),
        onLost: ({ verdict }) => this.#warn(`The notification ${describe(verdict)} is given up.`),
        onChange: () => this.#gatherFaults(),
      });
    this.#outboxes.set(id, outbox);
    return outbox;
  }

  async #send({ verdict, occasion }: Parcel): Promise<void> {
    const { courier, fence, argo, events, clock, log } = this.#services;
    const settings = this.#settings.find(({ namespace }) => namespace === verdict.namespace);
    if (!settings || this.#sent.record.has(verdict.key)) return;
    const beforeSending = (): void => {
      fence.beforeWrite();
      if (argo.mayRun) throw new Undelivered("Argo CD's notifications controller runs.");
    };
    try {
      const letter = await compose(verdict, settings, occasion);
      await courier.deliver(letter, { home: this.#services.home(), signal: this.#stopping.signal, beforeSending });
    } catch (error) {
      events.emit({ type: "notified", verdict, succeeded: false });
      throw error;
    }
    this.#sent.change(changesAfterSending(verdict, clock.now()));
    events.emit({ type: "notified", verdict, succeeded: true });
    log.info({ application: this.#latest.metadata.name }, settings.scrub(`Sent the notification ${describe(verdict)}`));
  }

  #gatherFaults(): void {
    for (const [id, outbox] of this.#outboxes) if (outbox.isIdle) this.#outboxes.delete(id);
    const undelivered = [...this.#outboxes.values()].flatMap(({ waiting }) => waiting.flatMap(faultOf));
    const scrub = (text: string): string => this.#settings.reduce((rest, each) => each.scrub(rest), text);
    const faults = [...new Set([...this.#settingsFaults, ...undelivered])].slice(0, MOST_FAULTS).map(scrub);
    if (jsonEqual(faults, this.faults) || this.#stopping.signal.aborted) return;
    for (const fault of faults) if (!this.faults.includes(fault)) this.#warn(fault);
    this.faults = faults;
    this.#services.onFaults(applicationKey(this.#latest));
  }

  #warn(message: string): void {
    this.#services.log.warn({ application: this.#latest.metadata.name }, message);
  }
}
