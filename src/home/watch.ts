import { type Cluster, ObjectStore } from "../cluster/index.ts";
import {
  jsonEqual,
  type KubeObject,
  type Limits,
  messageOf,
  reviewSettings,
  SECRET_TYPE_LABEL,
  type Settings,
  SOPS_KEYS_SELECTOR,
  TercetError,
  type Warning,
} from "../model/index.ts";
import { GPG_KEYS, type Home, HOME_CONFIG_MAPS, homeFrom, settingsFaults, settingsIn } from "./home.ts";
import { KeptObject } from "./kept-object.ts";
import { CONFIG_MAPS, dataOf, PROJECTS, SECRETS } from "./resources.ts";

export interface HomeListener {
  /** `project` is given where only that project has changed. */
  onChange(project?: string): void;
  onError(error: Error): void;
  /** Called once for each new entry of the home's `warnings`. */
  onFault?(message: string): void;
}

const ERROR = "SettingsError";

/** Keeps the configuration in the home namespace current. Settings that vanish, or no longer parse, leave the last good ones in force. */
export class HomeWatch {
  readonly #namespace: string;
  readonly #listener: HomeListener;
  readonly #configMaps: readonly KeptObject[];
  /** Unlike settings, keys that are deleted do not stay in force. */
  readonly #gpgKeys: ObjectStore;
  readonly #secrets: ObjectStore;
  readonly #sopsKeys: ObjectStore;
  readonly #projects: ObjectStore;
  #home: Home | undefined;
  #stale = true;
  #good: Settings | undefined;
  #unparsed: readonly string[] = [];
  #remarks: readonly Warning[] = [];
  #faults: readonly Warning[] = [];

  constructor(cluster: Cluster, namespace: string, listener: HomeListener) {
    const onError = (error: Error): void => listener.onError(error);
    const changed = (project?: string): void => {
      this.#stale = true;
      listener.onChange(project);
    };
    const onChange = (): void => changed();
    const onSettingsError = (error: Error): void => {
      onError(error);
      if (!jsonEqual(this.#faults, this.#presentFaults())) onChange();
    };
    this.#listener = listener;
    this.#namespace = namespace;
    this.#configMaps = HOME_CONFIG_MAPS.map(
      (name) => new KeptObject(cluster, CONFIG_MAPS, namespace, name, { onChange, onError: onSettingsError }),
    );
    const fieldSelector = `metadata.name=${GPG_KEYS}`;
    this.#gpgKeys = new ObjectStore(cluster, CONFIG_MAPS, { namespace, fieldSelector, onChange, onError });
    const labelSelector = SECRET_TYPE_LABEL;
    this.#secrets = new ObjectStore(cluster, SECRETS, { namespace, labelSelector, onChange, onError });
    this.#sopsKeys = new ObjectStore(cluster, SECRETS, {
      namespace,
      labelSelector: SOPS_KEYS_SELECTOR,
      onChange,
      onError,
    });
    const onProject = (key: string): void => changed(key.slice(namespace.length + 1));
    this.#projects = new ObjectStore(cluster, PROJECTS, { namespace, onChange: onProject, onError });
  }

  /** It rejects where a setting restricts something that Tercet would allow. */
  get ready(): Promise<unknown> {
    return Promise.all(this.#stores().map(({ ready }) => ready)).then(() => {
      const refusals = this.#remarksNow().filter(({ type }) => type === ERROR);
      if (refusals.length > 0) throw new TercetError(refusals.map(({ message }) => message).join("\n"));
    });
  }

  /** It throws while no settings have ever been readable. Settings that have not changed stay the same object. */
  get current(): Home {
    // No event tells that a watch works again.
    const hasRecovered = this.#faults.length > 0 && !jsonEqual(this.#faults, this.#presentFaults());
    if (this.#home && !this.#stale && !hasRecovered) return this.#home;
    const configMaps = [...this.#configMaps.flatMap(({ last }) => last ?? []), ...this.#gpgKeys.values()];
    const settings = this.#settingsFrom(configMaps);
    const home = homeFrom(
      this.#namespace,
      configMaps,
      this.#secrets.values(),
      this.#projects.values(),
      settings,
      this.#sopsKeys.values(),
    );
    this.#remarks = this.#remarksNow();
    const faults = this.#presentFaults();
    for (const { message } of faults)
      if (!this.#faults.some((told) => told.message === message)) this.#listener.onFault?.(message);
    this.#faults = faults;
    this.#home = { ...home, warnings: faults };
    this.#stale = false;
    return this.#home;
  }

  /** Whether a change to one project may bind the applications of others. */
  get hasGlobalProjects(): boolean {
    return Boolean(this.#home?.settings.data.globalProjects);
  }

  stop(): void {
    for (const store of this.#stores()) store.stop();
  }

  #presentFaults(): Warning[] {
    const errors = [...this.#configMaps.flatMap(({ fault }) => fault ?? []), ...this.#unparsed];
    return [...errors.map((message) => ({ type: ERROR, message })), ...this.#remarks];
  }

  /** Argo CD reads the refused keys only when it starts, so one that appears later stops nothing here either. */
  #remarksNow(): Warning[] {
    const remarks = (["argocd-cm", "argocd-cmd-params-cm"] as const).flatMap((name) =>
      reviewSettings(name, dataOf(this.#configMaps[HOME_CONFIG_MAPS.indexOf(name)]?.last)),
    );
    return remarks.flatMap(({ kind, message, fix }) => {
      const type = kind === "refused" ? ERROR : kind === "ineffective" && "SettingsWarning";
      return type ? { type, message: fix ? `${message} ${fix}` : message } : [];
    });
  }

  #settingsFrom(configMaps: readonly KubeObject[]): Settings {
    const good = this.#good;
    const keep = (last: Settings, faults: readonly string[]): Settings => {
      this.#unparsed = faults.map((fault) => `${fault} Until it is mended, the last good settings stay in force.`);
      return last;
    };
    let read: Settings;
    try {
      read = settingsIn(configMaps);
    } catch (error) {
      if (!good) throw error;
      return keep(good, [messageOf(error)]);
    }
    const before = this.#home?.settings;
    const settings = before && jsonEqual(before.data, read.data) ? before : read;
    const faults = settingsFaults(settings);
    if (faults.length === 0) this.#good = settings;
    // With no good ones to go back to, each use of a faulty value fails by itself.
    return this.#good ? keep(this.#good, faults) : settings;
  }

  #stores(): ObjectStore[] {
    return [
      ...this.#configMaps.map(({ store }) => store),
      this.#gpgKeys,
      this.#secrets,
      this.#sopsKeys,
      this.#projects,
    ];
  }
}

/** With less, the controller might never read the settings that put the limit right. */
const LEAST = { requestSeconds: 5, responseBytes: 64 * 1024 * 1024 };

/** Gives the client of the Applications and the settings the limits that those settings name. */
export function limitHome(cluster: Cluster, { requestSeconds, responseBytes }: Limits): void {
  cluster.setLimits({
    requestMs: Math.max(requestSeconds, LEAST.requestSeconds) * 1000,
    responseBytes: Math.max(responseBytes, LEAST.responseBytes),
  });
}
