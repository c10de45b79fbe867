import pLimit from "p-limit";
import {
  type ConnectionState,
  type CredentialTemplateItem,
  type ItemList,
  type RepositoryItem,
  RequestRefused,
} from "../../api/index.ts";
import type { Home } from "../../home/index.ts";
import { displayUrl, jsonEqual, type KubeObject, stringAt, timestamp } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { CREDENTIALS, fieldsOf, repositoryItemOf, ROUTE, templateItemOf } from "./items.ts";
import { isFor, type NewRepository, Repositories, type RepositoryKey, viewOf } from "./store.ts";
import { homeShows } from "../backend.ts";
import { refusing } from "../input.ts";
import { textWithoutCredentials } from "../redact.ts";
import { denied, CallerAccess } from "../caller-access.ts";

export const repositoryPolicyName = ({ url, project }: RepositoryKey): string =>
  (project ? `${project}/` : "") + displayUrl(url);
const secretFor = ({ repositories }: Home, key: RepositoryKey): KubeObject | undefined =>
  repositories.secrets.find((secret) => isFor(key, secret));

/** A request that names no project means a project's repository too, if no other has that URL. */
function secretMeant(home: Home, key: RepositoryKey): KubeObject | undefined {
  const inAnyProject = (secret: KubeObject): boolean => isFor({ ...key, project: viewOf(secret).project }, secret);
  const candidates = key.project ? [] : home.repositories.secrets.filter(inAnyProject);
  return secretFor(home, key) ?? (candidates.length === 1 ? candidates[0] : undefined);
}

const repositoryIn = (given: object): NewRepository => ({
  url: stringAt(given, "repo") ?? "",
  project: stringAt(given, "project") || undefined,
  fields: fieldsOf(given),
});

/** What each version of a Secret last answered. */
const connections = new WeakMap<KubeObject, ConnectionState>();

/** How long an answer counts, and how long a list waits for new ones. */
const CONNECTION = { keptMs: 3_600_000, waitMs: 5000 };
const PARALLEL_CONTACTS = 8;

const isRecent = (secret: KubeObject): boolean =>
  Date.now() - Date.parse(connections.get(secret)?.attemptedAt ?? "") < CONNECTION.keptMs;

/** Repositories and credential templates, in the fields of Argo CD's API. Credentials go in and never come out. */
export class RepositoriesApi {
  readonly #access: CallerAccess;
  readonly #store: Repositories;

  constructor(access: CallerAccess) {
    this.#access = access;
    this.#store = new Repositories(access.backend.cluster, access.backend);
  }

  /** With `forceRefresh` each is contacted. Otherwise only those without a recent answer are, and briefly awaited. */
  async list(options: { forceRefresh?: boolean; project?: string } = {}): Promise<ItemList<RepositoryItem>> {
    const { forceRefresh, project } = options;
    const secrets = (await this.#visible(false)).filter((each) => !project || viewOf(each).project === project);
    const due = secrets.filter((secret) => forceRefresh || !isRecent(secret));
    const contacted = pLimit(PARALLEL_CONTACTS).map(due, async (secret) =>
      forceRefresh || !isRecent(secret) ? this.#contact(secret) : undefined,
    );
    const waiting = new AbortController();
    await (forceRefresh ? contacted : Promise.race([contacted, sleep(CONNECTION.waitMs, waiting.signal)]));
    waiting.abort();
    return { metadata: {}, items: await Promise.all(secrets.map((secret) => this.#itemOf(secret))) };
  }

  async get(key: Omit<RepositoryKey, "template">): Promise<RepositoryItem> {
    const secret = await this.#find(key, "get");
    await this.#contact(secret);
    return this.#itemOf(secret);
  }

  /** It stores nothing unless the repository answers. */
  async create(repository: object, { upsert = false } = {}): Promise<RepositoryItem> {
    return this.#answered(await this.#add(repositoryIn(repository), "create", upsert));
  }

  /** Replaces all that is stored, the credentials too. */
  async update(url: string, repository: object): Promise<RepositoryItem> {
    const wanted = { ...repositoryIn(repository), url };
    return this.#answered(await this.#add(wanted, "update", true));
  }

  /** Throws unless `create` could reach the repository. Without credentials, a template's are used. */
  async validate(repository: object): Promise<void> {
    const wanted = repositoryIn(repository);
    this.#admit(wanted, "create");
    await refusing("invalid", () => this.#store.check(wanted));
  }

  async delete(key: RepositoryKey): Promise<void> {
    const { url, project, template } = viewOf(await this.#find(key, "delete"));
    await this.#store.remove({ url, project, template });
    await homeShows(this.#access.backend, (home) => !secretFor(home, { url, project, template }));
  }

  async listTemplates(): Promise<ItemList<CredentialTemplateItem>> {
    return { metadata: {}, items: (await this.#visible(true)).map(templateItemOf) };
  }

  async createTemplate(template: object, { upsert = false } = {}): Promise<CredentialTemplateItem> {
    const url = stringAt(template, "url") ?? "";
    return templateItemOf(await this.#add({ url, template: true, fields: fieldsOf(template) }, "create", upsert));
  }

  async updateTemplate(url: string, template: object): Promise<CredentialTemplateItem> {
    return templateItemOf(await this.#add({ url, template: true, fields: fieldsOf(template) }, "update", true));
  }

  async #itemOf(secret: KubeObject): Promise<RepositoryItem> {
    return repositoryItemOf(
      secret,
      await this.#access.backend.home(),
      connections.get(secret) ?? { status: "Unknown" },
    );
  }

  #answered(secret: KubeObject): Promise<RepositoryItem> {
    connections.set(secret, { status: "Successful", attemptedAt: timestamp(Date.now()) });
    return this.#itemOf(secret);
  }

  async #visible(template: boolean): Promise<KubeObject[]> {
    const { backend, caller } = this.#access;
    return (await backend.home()).repositories.secrets
      .map((secret) => ({ secret, view: viewOf(secret) }))
      .filter(({ view }) => view.template === template && caller.may("repositories", "get", repositoryPolicyName(view)))
      .sort((a, b) => a.view.url.localeCompare(b.view.url))
      .map(({ secret }) => secret);
  }

  async #find(key: RepositoryKey, action: string): Promise<KubeObject> {
    const { backend } = this.#access;
    const secret = secretMeant(await backend.home(), key);
    // The stored spelling counts, since the policy may name that one.
    if (secret && this.#access.caller.may("repositories", action, repositoryPolicyName(viewOf(secret)))) return secret;
    throw secret || backend.shared
      ? denied()
      : new RequestRefused("missing", `${displayUrl(key.url)} is not registered.`);
  }

  #admit(repository: NewRepository, action: string): void {
    const access = this.#access;
    const { url, fields } = repository;
    access.require("repositories", action, repositoryPolicyName(repository));
    if (!url)
      throw new RequestRefused("invalid", "The URL is missing. It is repo for a repository, and url for a template.");
    // The token is the pod's own, and would go to whatever URL is given.
    if (fields.useAzureWorkloadIdentity && !access.isAdministrator)
      throw new RequestRefused("denied", "Only an administrator may use Tercet's workload identity for a repository.");
    if (ROUTE.some((name) => fields[name]) && !CREDENTIALS.some((name) => fields[name]) && !access.isAdministrator)
      throw new RequestRefused(
        "denied",
        "With a proxy or without verification, give the repository's own credentials.",
      );
  }

  async #add(repository: NewRepository, action: "create" | "update", upsert: boolean): Promise<KubeObject> {
    const [access, { url }] = [this.#access, repository];
    this.#admit(repository, action);
    const before = secretFor(await access.backend.home(), repository);
    if (!before && action === "update")
      throw new RequestRefused("missing", `${displayUrl(url)} is not registered, or not for that project.`);
    // Whether it is the same would tell whether a guess at the password is right.
    if (before) await this.#find(repository, "update");
    const outcome = await refusing("invalid", () => this.#store.add(repository, { upsert }));
    const isWritten = (secret: KubeObject | undefined): boolean =>
      secret !== undefined && (outcome === "unchanged" || !jsonEqual(secret.data, before?.data));
    await homeShows(access.backend, (home) => isWritten(secretFor(home, repository)));
    const stored = secretFor(await access.backend.home(), repository);
    if (stored) return stored;
    throw new RequestRefused(
      "unavailable",
      `${displayUrl(url)} was stored, but cannot be read back yet. List it again soon.`,
    );
  }

  async #contact(secret: KubeObject): Promise<void> {
    const { status, message } = await this.#store.connectionOf(secret, await this.#access.backend.home());
    const shown = message && textWithoutCredentials(message);
    connections.set(secret, { status, message: shown, attemptedAt: timestamp(Date.now()) });
  }
}
