import {
  type ApplicationSource,
  displayUrl,
  hashJson,
  type Json,
  messageOf,
  setting,
  TercetError,
  withoutFinalSlashes,
} from "../../model/index.ts";
import { requireAccepted, type Verdict } from "../signatures/verdict.ts";
import type { Verification } from "../signatures/verify.ts";
import type { Snapshot } from "../tree.ts";
import {
  accessFor,
  accessFrom,
  authorizationOf,
  readRepositorySecret,
  withGitToken,
  type RepositoryAccess,
} from "./access/index.ts";
import { archiveSnapshot } from "./archive-snapshot.ts";
import type { Commit, GitRepository, GitStore } from "./git/index.ts";
import { isCommitName } from "./git/repository.ts";
import { folderOf } from "./registry/chart-repository.ts";
import { bodyOf, type HttpContext, httpGet } from "./registry/http.ts";
import type { Package, Registries } from "./registry/registries.ts";
import type { Lookup } from "../types.ts";

export interface Stores {
  readonly git: GitStore;
  readonly registries: Registries;
  readonly signal: AbortSignal;
}

export const isGitSource = ({ repoURL, chart }: ApplicationSource): boolean => !chart && !repoURL.startsWith("oci://");

/** By the Secrets' names, so that a rotated password does not render a chart again. LFS changes what the files hold. */
const accessKeyOf = ({ secretNames, enableLfs }: RepositoryAccess): string =>
  secretNames.join(" ") + (enableLfs ? " (LFS)" : "");

/** Everything that one render or lookup fetches, with the credentials that its project may use. */
export class Remotes {
  readonly #stores: Stores;
  readonly #lookup: Lookup;

  constructor(stores: Stores, lookup: Lookup) {
    this.#stores = stores;
    this.#lookup = lookup;
  }

  /** Resolves a revision of a source. */
  async open(source: ApplicationSource, wanted: string): Promise<Snapshot> {
    const { repoURL: url, chart } = source;
    const access = this.#accessFor(url);
    if (isGitSource(source)) {
      const snapshot = await this.#commit(url, access, wanted, source.tagPrefix);
      const verdict = await this.#verdict(source, wanted, snapshot.revision);
      if (verdict) requireAccepted(verdict);
      return snapshot;
    }
    const { registries } = this.#stores;
    const isArtifact = url.startsWith("oci://") && (!chart || withoutFinalSlashes(url).endsWith(`/${chart}`));
    const item = this.#package(url, isArtifact ? undefined : chart, access, source);
    const revision = await (isArtifact
      ? registries.digest(item, wanted || "latest")
      : registries.version(item, wanted || "*"));
    const name = `${chart || displayUrl(url)} ${revision}`;
    const snapshot = archiveSnapshot(revision, name, item.limits, () => registries.archive(item, revision));
    return { ...snapshot, accessKey: accessKeyOf(access) };
  }

  repository(url: string): GitRepository {
    return this.#stores.git.open(url, this.#accessFor(url), this.#lookup.settings.limits);
  }

  /** The way to a chart repository or a registry. */
  connectionTo(url: string): HttpContext {
    return this.#connection(this.#accessFor(url));
  }

  /** The login of a Git repository, for a plugin that asks for it. */
  gitAccess(url: string): Promise<RepositoryAccess> {
    return withGitToken(url, this.#accessFor(url));
  }

  async describe(source: ApplicationSource, wanted: string): Promise<Commit & { readonly verdict?: Verdict }> {
    const { repoURL: url, tagPrefix } = source;
    if (!isGitSource(source))
      throw new TercetError(`${displayUrl(url)} is not a Git repository, so it has no commits.`);
    const repository = this.repository(url);
    const sha = await repository.resolve(wanted, { notBefore: this.#lookup.notBefore, tagPrefix });
    return { ...(await repository.commit(sha)), verdict: await this.#verdict(source, wanted, sha) };
  }

  async annotations(source: ApplicationSource, reference: string): Promise<Json | undefined> {
    const { repoURL: url } = source;
    if (!url.startsWith("oci://")) throw new TercetError(`${displayUrl(url)} is not an OCI repository.`);
    return this.#stores.registries.annotations(this.#package(url, undefined, this.#accessFor(url), source), reference);
  }

  /** A Git repository that a kustomization names. Whoever has written a commit's full name there vouches for it. */
  async base(url: string, revision: string, source: ApplicationSource): Promise<Snapshot> {
    const access = this.#indirectAccess([url], source);
    const snapshot = await this.#commit(url, access, revision);
    if (isCommitName(revision)) return snapshot;
    try {
      const verdict = await this.#verdict({ repoURL: url }, revision, snapshot.revision, access);
      if (verdict) requireAccepted(verdict);
      return snapshot;
    } catch (error) {
      const fix = `Or pin the base, with ?ref=${snapshot.revision}.`;
      throw new TercetError(`The remote base ${displayUrl(url)}: ${messageOf(error)}`, { fix, cause: error });
    }
  }

  /** Changes when `base` might judge a signature otherwise. */
  signersKey(url: string): string {
    const policy = this.#lookup.signaturePolicy?.(url);
    return policy ? hashJson([policy, this.#trust]) : "";
  }

  /** Changes when `base` would use other credentials, or none. */
  baseAccessKey(url: string, source: ApplicationSource): string {
    return accessKeyOf(this.#indirectAccess([url], source));
  }

  /** Changes when `dependency` would use another URL or other credentials. */
  dependencyAccessKey(repository: string, chart: string, source: ApplicationSource): string {
    const url = this.#withoutAlias(repository);
    return url === undefined ? "" : `${url} ${accessKeyOf(this.#dependencyAccess(url, chart, source))}`;
  }

  /** A chart that a chart or a kustomization names. `repository` may be the `@alias` of a registered one. */
  async dependency(
    repository: string,
    chart: string,
    wanted: string,
    source: ApplicationSource,
  ): Promise<{ version: string; archive: Buffer }> {
    const url = this.#withoutAlias(repository);
    if (url === undefined) {
      throw new TercetError(
        `The dependency ${chart} is in ${repository}, but no repository Secret has that name. Add one.`,
      );
    }
    if (!/^(?:https?|oci):\/\//.test(url)) {
      throw new TercetError(
        `The chart ${chart} is at ${JSON.stringify(displayUrl(url))}. Use an https://, http://, oci:// or file:// repository.`,
      );
    }
    const item = this.#package(url, chart, this.#dependencyAccess(url, chart, source), source);
    // Helm reads a dependency's `1.2` as a range, except in a registry, where it is a tag.
    const isPartial = /^v?\d+(?:\.\d+)?$/.test(wanted) && !url.startsWith("oci://");
    const version = await this.#stores.registries.version(item, isPartial ? `${wanted}.x` : wanted);
    return { version, archive: (await this.#stores.registries.archive(item, version)).bytes };
  }

  /** A value file or a manifest at a URL. */
  async file(url: string, source: ApplicationSource): Promise<Buffer> {
    // A server may take the credentials for more than the repository, so only a chart's own repository gets them.
    const isOwn = Boolean(source.chart) && URL.canParse(url) && new URL(url).href.startsWith(folderOf(source.repoURL));
    const access = isOwn
      ? this.#accessFor(source.repoURL)
      : accessFor(url, "", { ...this.#lookup.repositories, secrets: [] });
    const connection = { ...this.#connection(access), signal: this.#wanted };
    return bodyOf(await httpGet(url, { authorization: authorizationOf(access) }, connection));
  }

  async #commit(url: string, access: RepositoryAccess, wanted: string, tagPrefix?: string): Promise<Snapshot> {
    const repository = this.#stores.git.open(url, access, this.#lookup.settings.limits, this.#lookup.signal);
    const revision = await repository.resolve(wanted, { notBefore: this.#lookup.notBefore, tagPrefix });
    const submodules = setting(this.#lookup.settings.data, "reposerver.enable.git.submodule");
    // The same commit has other files without its submodules, so a cached render must not stand for both.
    const accessKey = accessKeyOf(access) + (submodules ? "" : " (no submodules)");
    return { revision, accessKey, tree: () => repository.tree(revision, { submodules }) };
  }

  /** Nothing where the project demands no signature. */
  async #verdict(
    source: ApplicationSource,
    wanted: string,
    commit: string,
    access?: RepositoryAccess,
  ): Promise<Verdict | undefined> {
    const { repoURL, targetRevision = "", tagPrefix } = source;
    const { signaturePolicy, settings, notBefore } = this.#lookup;
    const policy = signaturePolicy?.(repoURL);
    if (!policy) return undefined;
    const { verify } = await import("../signatures/verify.ts");
    const repository = this.#stores.git.open(
      repoURL,
      access ?? this.#accessFor(repoURL),
      settings.limits,
      this.#lookup.signal,
    );
    const tag = await repository.annotatedTagOf(commit, [wanted, targetRevision], { notBefore, tagPrefix });
    return verify({ repository, commit, tag, policy, trust: this.#trust, signal: this.#stores.signal });
  }

  get #wanted(): AbortSignal {
    return this.#lookup.signal ?? this.#stores.signal;
  }

  get #trust(): Verification["trust"] {
    const { repositories, settings } = this.#lookup;
    const gpgKeys = Object.values(repositories.gpgKeys ?? {});
    return { gpgKeys, allowedSigners: setting(settings.data, "tercet.ssh.allowedSigners") };
  }

  #accessFor(url: string): RepositoryAccess {
    return accessFor(url, this.#lookup.project || "default", this.#lookup.repositories);
  }

  /** Stored credentials where the project permits the repository, else the source's own if the server is the same. */
  #indirectAccess(spellings: readonly [string, ...string[]], source: ApplicationSource): RepositoryAccess {
    const { permitsRepository = () => true } = this.#lookup;
    for (const url of spellings.filter(permitsRepository)) {
      const access = this.#accessFor(url);
      if (access.secretNames.length > 0) return access;
    }
    return { ...accessFrom(source.repoURL, this.#accessFor(source.repoURL), spellings[0]), enableOCI: false };
  }

  #dependencyAccess(url: string, chart: string, source: ApplicationSource): RepositoryAccess {
    return this.#indirectAccess([`${url}/${chart}`, ...spellingsOf(url)], source);
  }

  /** Nothing for an alias that no Secret has. */
  #withoutAlias(repository: string): string | undefined {
    const alias = /^(?:@|alias:)(.+)/.exec(repository)?.[1];
    if (!alias) return repository.includes("?") ? repository : withoutFinalSlashes(repository);
    const secrets = this.#lookup.repositories.secrets.map(readRepositorySecret);
    const url = withoutFinalSlashes(secrets.find(({ fields }) => fields.name === alias)?.fields.url ?? "");
    if (!url) return undefined;
    return url.includes("://") ? url : `oci://${url}`;
  }

  #connection(access: RepositoryAccess): HttpContext {
    return { access, limits: this.#lookup.settings.limits, signal: this.#stores.signal };
  }

  #package(url: string, chart: string | undefined, access: RepositoryAccess, source: ApplicationSource): Package {
    const { notBefore, hard } = this.#lookup;
    const accessAt = (registry: string): RepositoryAccess =>
      this.#indirectAccess([registry, ...spellingsOf(registry)], source);
    const { passCredentials } = source.helm ?? {};
    return {
      ...this.#connection(access),
      url,
      chart,
      notBefore,
      hard,
      passCredentials,
      accessAt,
      wanted: this.#wanted,
    };
  }
}

/** The URLs under which a chart repository may be registered. A registry's Secret may name any folder above it. */
function spellingsOf(url: string): string[] {
  if (!url.startsWith("oci://")) return [url, `${url}/`];
  const segments = url.slice("oci://".length).split("/");
  const folders = segments.map((_, index) => segments.slice(0, segments.length - index).join("/"));
  return folders.flatMap((folder) => [folder, `oci://${folder}`]);
}
