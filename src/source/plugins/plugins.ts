import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { attempt } from "../../model/index.ts";
import type { Plugin, PluginTraits } from "./plugin.ts";

/** Where Argo CD's sidecars listen unless told otherwise. */
export const DEFAULT_SOCKETS = "/home/argocd/cmp-server/plugins";
export const SOCKETS_VARIABLE = "ARGOCD_PLUGINSOCKFILEPATH";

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
      this.#local ??= import("./local.ts").then(({ localPlugins }) => localPlugins(this.#files, this.#signal));
    const local = (await this.#local) ?? [];
    const names = this.sidecarNames().filter((name) => !local.some((plugin) => plugin.name === name));
    const sidecars = await Promise.all(names.map((name) => this.#sidecar(name)));
    const plugins = [...local, ...sidecars].filter(({ name }) => !only || name === only);
    return Promise.all(plugins.map(async (plugin) => ({ plugin, traits: await plugin.traits() })));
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
