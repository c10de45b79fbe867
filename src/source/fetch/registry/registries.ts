import { LRUCache } from "lru-cache";
import { hashJson, type Json, TercetError, withoutFinalSlashes } from "../../../model/index.ts";
import type { RepositoryAccess } from "../access/index.ts";
import type { Archive } from "../archive-snapshot.ts";
import type { DiskStore } from "../../../platform/index.ts";
import { noted } from "../contacts.ts";
import { Demand } from "../demand.ts";
import { SharedCall } from "../shared-call.ts";
import { highestMatch, isRange } from "../version-range.ts";
import { type ChartRelease, fetchIndex, fetchRelease, inRegistry, releasesIn } from "./chart-repository.ts";
import { type HttpContext, shown } from "./http.ts";
import { DIGEST, OciRepository } from "./oci.ts";

/** A chart of a chart repository or an OCI registry, or with no `chart` an OCI artifact. */
export interface Package extends HttpContext {
  /** Aborts when the caller gives up. A download ends once all its callers have. */
  readonly wanted: AbortSignal;
  readonly url: string;
  readonly chart?: string | undefined;
  /** A list of versions will do if it was asked for at or after this time. */
  readonly notBefore: number;
  readonly hard?: boolean | undefined;
  readonly passCredentials?: boolean | undefined;
  /** For a registry that the repository's index points to. */
  readonly accessAt: (url: string) => RepositoryAccess;
}

const REMEMBERED_LISTS = 2000;

export const isOci = ({ url, access }: Pick<Package, "url" | "access">): boolean =>
  access.enableOCI || !/^https?:\/\//i.test(url);

function ociRepository(item: Package): OciRepository {
  const url = withoutFinalSlashes(item.url.replace(/^https?:\/\//i, ""));
  return new OciRepository(item.chart ? `${url}/${item.chart}` : url, item);
}

/** Credentials are part of every key, so that a hit proves access. */
const keyOf = ({ url, chart, access }: Package, ...more: string[]): string =>
  hashJson([url, chart, { ...access, certificates: undefined, knownHosts: undefined }, more]);

function noMatch(item: Package, wanted: string, versions: readonly string[]): TercetError {
  const latest = highestMatch(">=0.0.0-0", versions);
  const name = item.chart ? `The chart ${item.chart} in ${shown(item.url)}` : shown(item.url);
  return new TercetError(
    `${name} has no version that matches "${wanted}".${latest ? ` Its highest is ${latest}.` : ""}`,
  );
}

/** Versions and archives from chart repositories and OCI registries. */
export class Registries {
  readonly #archives: DiskStore;
  readonly #answers = new LRUCache<string, SharedCall<unknown>>({ max: REMEMBERED_LISTS });
  readonly #demands = new Map<string, Demand>();
  readonly #running = new Map<string, Promise<unknown>>();

  constructor(archives: DiskStore) {
    this.#archives = archives;
  }

  /** The highest version that a range allows. An exact version costs no request. */
  async version(item: Package, wanted: string): Promise<string> {
    if (!isRange(wanted)) return wanted;
    const versions = isOci(item)
      ? await this.#recent(item, "tags", item.notBefore, () => noted(item, ociRepository(item).versions()))
      : (await this.#releases(item, item.notBefore)).map(({ version }) => version);
    const version = highestMatch(wanted, versions);
    if (!version) throw noMatch(item, wanted, versions);
    return version;
  }

  /** The digest that an artifact's tag or range stands for. */
  async digest(item: Package, wanted: string): Promise<string> {
    if (DIGEST.test(wanted)) return wanted;
    const tag = await this.version(item, wanted);
    return this.#recent(item, `tag ${tag}`, item.notBefore, () => noted(item, ociRepository(item).digest(tag)));
  }

  annotations(item: Package, reference: string): Promise<Json | undefined> {
    return ociRepository(item).annotations(reference);
  }

  archive(item: Package, version: string): Promise<Archive> {
    const key = `${keyOf(item, version)} ${item.hard}`;
    const demand = this.#demands.get(key) ?? new Demand();
    this.#demands.set(key, demand);
    const download = async (): Promise<Archive> => {
      const stop = new AbortController();
      const [{ signal }, abort] = [stop, (): void => stop.abort()];
      item.signal.addEventListener("abort", abort);
      try {
        return await demand.serve(stop, () => this.#archive({ ...item, signal, wanted: signal }, version, item));
      } finally {
        item.signal.removeEventListener("abort", abort);
        this.#demands.delete(key);
      }
    };
    return demand.of(item.wanted, () => this.#once(key, download));
  }

  /** The index is asked for as `asked`, since others may be waiting for it. */
  async #archive(item: Package, version: string, asked: Package): Promise<Archive> {
    const key = keyOf(item, version);
    // The first byte says whether the rest is a chart.
    const stored = item.hard ? undefined : await this.#archives.get(key);
    if (stored) return { isChart: stored[0] === 1, bytes: stored.subarray(1) };
    const release = isOci(item) ? undefined : await this.#release(asked, version);
    const { url, reference = "" } = (release && inRegistry(release)) ?? {};
    // Kept under the registry's credentials alone, since the index proves no right to it.
    if (url) return this.archive({ ...item, url, chart: undefined, access: item.accessAt(url) }, reference);
    const archive = release
      ? {
          isChart: true,
          bytes: await noted(item, fetchRelease(item.url, release, item, item.passCredentials === true)),
        }
      : await noted(item, ociRepository(item).content(version));
    await this.#archives.set(key, Buffer.concat([Buffer.of(archive.isChart ? 1 : 0), archive.bytes]));
    return archive;
  }

  async #release(item: Package, wanted: string): Promise<ChartRelease> {
    const releases = await this.#releases(item, Date.now());
    const versions = releases.map(({ version }) => version);
    const chosen = versions.includes(wanted) ? wanted : highestMatch(wanted, versions);
    const release = releases.find(({ version }) => version === chosen);
    if (!release) throw noMatch(item, wanted, versions);
    return release;
  }

  #releases(item: Package, notBefore: number): Promise<ChartRelease[]> {
    return this.#recent(item, "releases", notBefore, async () => {
      const index = await this.#once(keyOf({ ...item, chart: undefined }, "index"), () =>
        noted(item, fetchIndex(item.url, item), { isEntry: true }),
      );
      // A copy, since a slice of the index would keep all of its text in memory.
      return structuredClone(releasesIn(index, item.url, item.chart ?? "", item.limits));
    });
  }

  #recent<T>(item: Package, question: string, notBefore: number, ask: () => Promise<T>): Promise<T> {
    const key = keyOf(item, question);
    const answers = this.#answers.get(key) ?? new SharedCall();
    this.#answers.set(key, answers);
    return (answers as SharedCall<T>).get(notBefore, ask);
  }

  #once<T>(key: string, start: () => Promise<T>): Promise<T> {
    const running = this.#running.get(key) ?? start().finally(() => this.#running.delete(key));
    this.#running.set(key, running);
    return running as Promise<T>;
  }
}
