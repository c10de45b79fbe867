import pLimit from "p-limit";
import {
  type CredentialTemplateItem,
  type ItemList,
  type LoginRequest,
  type RepositoryItem,
  RequestRefused,
} from "../../api/index.ts";
import type { Home } from "../../home/index.ts";
import { displayUrl, jsonEqual, type KubeObject, stringAt } from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { readRepositorySecret } from "../../source/index.ts";
import { connectionOf, isRecent, noteCheck } from "./connections.ts";
import { CREDENTIALS, fieldsOf, repositoryItemOf, ROUTE, templateItemOf } from "./items.ts";
import { loginChange } from "./login.ts";
import { isFor, type NewRepository, Repositories, type RepositoryKey, viewOf } from "./store.ts";
import { homeShows } from "../backend.ts";
import { refusing } from "../input.ts";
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

/** How long a list waits for new answers. */
const WAIT_MS = 5000;
const PARALLEL_CONTACTS = 8;

/** Lists share the contacts that are under way, or they would pile up at a server that hangs. */
const contacting = new WeakMap<KubeObject, Promise<void>>();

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
    const home = await this.#access.backend.home();
    const contacted = pLimit(PARALLEL_CONTACTS).map(secrets, async (secret) => {
      if (forceRefresh) return this.#contact(secret);
      if (isRecent(secret, home)) return;
      const running = contacting.get(secret) ?? this.#contact(secret).finally(() => contacting.delete(secret));
      contacting.set(secret, running);
      return running;
    });
    const waiting = new AbortController();
    await (forceRefresh ? contacted : Promise.race([contacted, sleep(WAIT_MS, waiting.signal)]));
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

  /** Replaces the credentials, if the repository takes the new ones. Its other settings stay. */
  async changeLogin(url: string, { project, resourceVersion, login }: LoginRequest): Promise<RepositoryItem> {
    const { backend } = this.#access;
    const stored = await this.#find({ url, project }, "update");
    if (resourceVersion && resourceVersion !== stored.metadata.resourceVersion)
      throw new RequestRefused(
        "conflict",
        `Someone else has changed ${displayUrl(url)} meanwhile. Nothing was stored. Look at it again.`,
      );
    const [key, change] = [viewOf(stored), loginChange(readRepositorySecret(stored).fields, login)];
    const written = await refusing("invalid", async () => this.#store.change(stored, change, await backend.home()));
    const isWritten = (home: Home): boolean => jsonEqual(secretFor(home, key)?.data, written.data);
    await homeShows(backend, isWritten);
    const home = await backend.home();
    return this.#answered((isWritten(home) && secretFor(home, key)) || written);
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
    const home = await this.#access.backend.home();
    return repositoryItemOf(secret, home, connectionOf(secret, home));
  }

  #answered(secret: KubeObject): Promise<RepositoryItem> {
    noteCheck(secret);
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
    const { backend, caller } = this.#access;
    const may = (named: RepositoryKey): boolean => caller.may("repositories", action, repositoryPolicyName(named));
    const secret = secretMeant(await backend.home(), key);
    // The stored spelling counts, since the policy may name that one.
    if (secret && may(viewOf(secret))) return secret;
    // A template belongs to no project, so whoever has the right to its URL may learn that it is missing.
    const mayKnow = !backend.shared || (key.template && may(key));
    throw secret || !mayKnow ? denied() : new RequestRefused("missing", `${displayUrl(key.url)} is not registered.`);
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
    const { message } = await this.#store.connectionOf(secret, await this.#access.backend.home());
    noteCheck(secret, message);
  }
}
