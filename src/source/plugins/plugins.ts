import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { attempt } from "../../model/index.ts";
import type { Plugin, PluginTraits } from "./plugin.ts";

/** Where Argo CD's sidecars listen unless told otherwise. */
export const DEFAULT_SOCKETS = "/home/argocd/cmp-server/plugins";
export const SOCKETS_VARIABLE = "ARGOCD_PLUGINSOCKFILEPATH";
/** The sidecars' containers, with commas. One that has not started yet has no socket to tell of it. */
export const SIDECARS_VARIABLE = "TERCET_PLUGIN_SIDECARS";

export interface PluginOptions {
  /** Files that define plugins, whose commands then run on this machine. Each takes the place of a sidecar of its name. */
  readonly pluginFiles?: readonly string[];
  /** The folder of the sidecars' sockets, if not that of the environment. */
  readonly pluginSockets?: string;
}

export interface Surveyed {
  readonly plugin: Plugin;
  /** Nothing while it does not answer. */
  readonly traits: PluginTraits | undefined;
}

const ENDING = ".sock";
/** A commit has all sources of its repository rendered at about the same time. */
const ARCHIVES = { max: 4, ttl: 20_000, ttlAutopurge: true };

/** The plugins that this process can reach. Without any it reads no folder and loads no library. */
export class Plugins {
  readonly sockets: string | undefined;
  readonly #files: readonly string[];
  readonly #signal: AbortSignal;
  readonly #sidecars = new Map<string, Plugin>();
  readonly #archives = new LRUCache<string, Promise<Buffer>>(ARCHIVES);
  /** For each sidecar that has ever answered, whether it has a discovery rule. */
  readonly #discovers = new Map<string, boolean>();
  readonly #containers = process.env[SIDECARS_VARIABLE]?.match(/[^,]+/g) ?? [];
  #local: Promise<Plugin[]> | undefined;

  constructor({ pluginFiles = [], pluginSockets = process.env[SOCKETS_VARIABLE] }: PluginOptions, signal: AbortSignal) {
    this.sockets = pluginSockets || (existsSync(DEFAULT_SOCKETS) ? DEFAULT_SOCKETS : undefined);
    this.#files = pluginFiles;
    this.#signal = signal;
  }

  /** Those of the sockets, in the order in which discovery asks them. */
  sidecarNames(): string[] {
    const { sockets } = this;
    const entries = (sockets && attempt(() => readdirSync(sockets, { withFileTypes: true }))) || [];
    const names = entries.filter((entry) => entry.isSocket() && entry.name.endsWith(ENDING)).map(({ name }) => name);
    return names.sort().map((name) => name.slice(0, -ENDING.length));
  }

  /** All of them, or only the one of a name. */
  async survey(only?: string): Promise<Surveyed[]> {
    if (this.#files.length > 0)
      this.#local ??= import("./local.ts").then(({ localPlugins }) => localPlugins(this.#files));
    const local = (await this.#local) ?? [];
    const names = this.sidecarNames().filter((name) => !local.some((plugin) => plugin.name === name));
    const sidecars = await Promise.all(names.map((name) => this.#sidecar(name)));
    const plugins = [...local, ...sidecars].filter(({ name }) => !only || name === only);
    const surveyed = await Promise.all(plugins.map(async (plugin) => ({ plugin, traits: await plugin.traits() })));
    for (const { plugin, traits } of surveyed) if (traits) this.#discovers.set(plugin.name, traits.discovers);
    return surveyed;
  }

  /** The sidecars that do not answer, and that have a discovery rule or may have one. */
  async awaited(): Promise<readonly string[]> {
    const surveyed = await this.survey();
    const known = new Set([...surveyed.map(({ plugin }) => plugin.name), ...this.#discovers.keys()]);
    if (known.size < this.#containers.length) return this.#containers;
    const answers = (name: string): boolean => surveyed.some(({ plugin, traits }) => plugin.name === name && traits);
    return [...known].filter((name) => !answers(name) && this.#discovers.get(name) !== false);
  }

  sharedArchive(key: string, write: () => Promise<Buffer>): Promise<Buffer> {
    const known = this.#archives.get(key);
    if (known) return known;
    const archive = write();
    this.#archives.set(key, archive);
    archive.catch(() => this.#archives.delete(key));
    return archive;
  }

  async #sidecar(name: string): Promise<Plugin> {
    const { Sidecar } = await import("./sidecar.ts");
    const socket = join(this.sockets ?? "", name + ENDING);
    const stats = statSync(socket, { throwIfNoEntry: false });
    const stamp = `${stats?.ino}:${stats?.mtimeMs}`;
    const known = this.#sidecars.get(name);
    const sidecar = known?.stamp === stamp ? known : new Sidecar(name, stamp, socket, this.#signal);
    this.#sidecars.set(name, sidecar);
    return sidecar;
  }
}
