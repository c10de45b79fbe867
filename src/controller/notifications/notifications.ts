import { type Application, attempt, type KubeObject, messageOf, setting, type Warning } from "../../model/index.ts";
import type { Informant } from "../../notify/index.ts";
import type { Services } from "../services.ts";
import type { Leadership } from "../sharding/leadership.ts";
import { ArgoNotifier } from "./argo.ts";
import type { Dispatcher } from "./dispatcher.ts";
import { WatchedSettings } from "./watched-settings.ts";

export interface NotificationsOptions {
  readonly leadership: Leadership;
  readonly isArgoDeployed: () => boolean;
  readonly informant: () => Promise<Informant>;
  /** An Application's warnings have changed. */
  readonly onFaults: (key: string) => void;
}

/** Until a service or commit statuses are set up, this is one watch of a ConfigMap, and the rest is not loaded. */
export class Notifications {
  readonly #services: Services;
  readonly #options: NotificationsOptions;
  readonly #argo: ArgoNotifier;
  #settings: WatchedSettings | undefined;
  #dispatcher: Dispatcher | undefined;
  #fault: string | undefined;
  #isLoading = false;
  #isStopped = false;

  constructor(services: Services, options: NotificationsOptions) {
    this.#services = services;
    this.#options = options;
    this.#argo = new ArgoNotifier(options.isArgoDeployed, services.log);
  }

  run(): void {
    this.#settings = new WatchedSettings(this.#services.local, this.#services.namespace, () => this.review());
  }

  onArrival(held: KubeObject | undefined, arrived: KubeObject): void {
    this.#argo.notice(held, arrived);
  }

  onApplication(key: string, application: Application | undefined): void {
    this.#dispatcher?.onApplication(key, application);
  }

  warningsOf(key: string): Warning[] {
    return (this.#dispatcher?.faultsOf(key) ?? []).map((message) => ({ type: "NotificationWarning", message }));
  }

  /** The settings, the projects or the leadership have changed. */
  review(): void {
    const settings = this.#settings;
    if (!settings || this.#isStopped) return;
    if (settings.fault && settings.fault !== this.#fault)
      this.#services.log.warn({}, `Notifications: ${settings.fault}`);
    this.#fault = settings.fault;
    if (this.#dispatcher) this.#dispatcher.review();
    else if (!this.#isLoading && this.#isWanted(settings)) void this.#load(settings);
  }

  stop(): void {
    this.#isStopped = true;
    this.#settings?.stop();
    this.#dispatcher?.stop();
  }

  #isWanted({ hasServices }: WatchedSettings): boolean {
    const data = attempt(() => this.#services.home().settings.data) ?? {};
    return (
      hasServices ||
      setting(data, "tercet.commitStatus").length > 0 ||
      setting(data, "notificationscontroller.selfservice.enabled")
    );
  }

  async #load(settings: WatchedSettings): Promise<void> {
    this.#isLoading = true;
    try {
      const [{ Dispatcher }, informant] = await Promise.all([import("./dispatcher.ts"), this.#options.informant()]);
      if (this.#isStopped) return;
      this.#dispatcher = new Dispatcher(this.#services, { ...this.#options, informant, argo: this.#argo, settings });
      this.#dispatcher.review();
    } catch (error) {
      this.#services.log.error({}, `Notifications cannot start: ${messageOf(error)}`);
    } finally {
      this.#isLoading = false;
    }
  }
}
