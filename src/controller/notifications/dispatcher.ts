import { Courier } from "../../delivery/index.ts";
import { type Application, applicationKey } from "../../model/index.ts";
import type { Informant } from "../../notify/index.ts";
import type { Services } from "../services.ts";
import type { Leadership } from "../sharding/leadership.ts";
import type { ArgoNotifier } from "./argo.ts";
import { Notifier, type NotifierServices } from "./notifier.ts";
import { ParsedSettings } from "./settings.ts";
import type { WatchedSettings } from "./watched-settings.ts";

/** A condition may read the time. */
const REVIEW_MS = 60_000;

interface DispatcherOptions {
  readonly leadership: Leadership;
  readonly informant: Informant;
  readonly argo: ArgoNotifier;
  readonly settings: WatchedSettings;
  readonly onFaults: (key: string) => void;
}

/** Has a notifier for each Application that this replica leads. */
export class Dispatcher {
  readonly #services: Omit<NotifierServices, "fence">;
  readonly #leadership: Leadership;
  readonly #notifiers = new Map<string, Notifier>();
  /** Those of deleted Applications, which still have something to deliver. */
  readonly #departed = new Set<Notifier>();
  readonly #timer = setInterval(() => this.review(), REVIEW_MS).unref();

  constructor(services: Services, { leadership, settings, ...options }: DispatcherOptions) {
    const parsed = new ParsedSettings(services, settings, () => this.review());
    this.#services = { ...services, ...options, settings: parsed, courier: new Courier() };
    this.#leadership = leadership;
    services.events.subscribe((event) => {
      if (event.type === "syncEnded" && !event.byFreeze)
        this.#notifiers.get(applicationKey(event.application))?.seeEnd(event.application, event.state);
    });
  }

  faultsOf(key: string): readonly string[] {
    return this.#notifiers.get(key)?.faults ?? [];
  }

  onApplication(key: string, application: Application | undefined): void {
    const isContested = application && this.#services.applications.isContested(application);
    const fence = isContested ? undefined : this.#leadership.fenceOf(key);
    let notifier = this.#notifiers.get(key);
    if (notifier && (notifier.fence !== fence || notifier.uid !== application?.metadata.uid)) {
      if (notifier.fence === fence) this.#departed.add(notifier.depart());
      else notifier.stop();
      this.#notifiers.delete(key);
      notifier = undefined;
    }
    if (!application || !fence) return;
    notifier ??= new Notifier({ ...this.#services, fence }, application);
    this.#notifiers.set(key, notifier);
    notifier.see(application);
  }

  review(): void {
    const { applications, settings } = this.#services;
    for (const application of applications.all()) this.onApplication(applicationKey(application), application);
    for (const notifier of this.#departed) if (notifier.isIdle) this.#departed.delete(notifier);
    settings.keep(new Set([...this.#notifiers.values(), ...this.#departed].map(({ namespace }) => namespace)));
  }

  stop(): void {
    clearInterval(this.#timer);
    for (const notifier of [...this.#notifiers.values(), ...this.#departed]) notifier.stop();
    this.#notifiers.clear();
    this.#services.settings.keep(new Set());
  }
}
