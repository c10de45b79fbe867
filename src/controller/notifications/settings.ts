import { setting } from "../../model/index.ts";
import { type NotificationSettings, readNotificationSettings } from "../../notify/index.ts";
import type { Services } from "../services.ts";
import { WatchedSettings } from "./watched-settings.ts";

/** The settings that apply to one Application: the home namespace's first. Those that cannot be read give a fault. */
export interface Applying {
  readonly all: readonly NotificationSettings[];
  readonly faults: readonly string[];
}

/** The home namespace's settings, and with self-service those of each namespace that has Applications, parsed. */
export class ParsedSettings {
  readonly #services: Services;
  readonly #home: WatchedSettings;
  readonly #onChange: () => void;
  readonly #others = new Map<string, WatchedSettings>();
  readonly #parsed = new WeakMap<WatchedSettings, { from: readonly unknown[]; settings: NotificationSettings }>();

  constructor(services: Services, home: WatchedSettings, onChange: () => void) {
    this.#services = services;
    this.#home = home;
    this.#onChange = onChange;
  }

  /** Nothing while some are still being read. */
  of(namespace: string): Applying | undefined {
    const watched = new Map<string | undefined, WatchedSettings>([[undefined, this.#home]]);
    if (namespace !== this.#services.namespace && this.#isSelfService()) watched.set(namespace, this.#watch(namespace));
    if ([...watched.values()].some(({ current, fault }) => !current && !fault)) return undefined;
    return {
      all: [...watched].map(([scope, each]) => this.#parse(each, scope)),
      faults: [...watched.values()].flatMap(({ fault }) => fault ?? []),
    };
  }

  /** Ends the watches of the namespaces that have no Applications left. */
  keep(namespaces: ReadonlySet<string | undefined>): void {
    for (const [namespace, watched] of this.#others) {
      if (namespaces.has(namespace)) continue;
      watched.stop();
      this.#others.delete(namespace);
    }
  }

  #isSelfService(): boolean {
    return setting(this.#services.home().settings.data, "notificationscontroller.selfservice.enabled");
  }

  #watch(namespace: string): WatchedSettings {
    const watched = this.#others.get(namespace) ?? new WatchedSettings(this.#services.local, namespace, this.#onChange);
    this.#others.set(namespace, watched);
    return watched;
  }

  #parse(watched: WatchedSettings, namespace: string | undefined): NotificationSettings {
    const { limits } = this.#services.home().settings;
    const { data, secrets } = watched.current ?? {};
    const [from, known] = [[data, secrets, limits], this.#parsed.get(watched)];
    if (known?.from.every((each, index) => each === from[index])) return known.settings;
    const settings = readNotificationSettings(data ?? {}, secrets ?? {}, { limits, namespace });
    for (const { message } of settings.faults) this.#services.log.warn({}, message);
    this.#parsed.set(watched, { from, settings });
    return settings;
  }
}
