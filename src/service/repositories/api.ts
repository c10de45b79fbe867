import {
  type ConnectionState,
  type CredentialTemplateItem,
  type ItemList,
  type RepositoryItem,
  RequestRefused,
} from "../../api/index.ts";
import type { Home } from "../../home/index.ts";
import { displayUrl, jsonEqual, type KubeObject, own, stringAt, timestamp } from "../../model/index.ts";
import { isFor, type NewRepository, Repositories, type RepositoryKey, viewOf } from "./store.ts";
import { homeShows } from "../backend.ts";
import { refusing } from "../input.ts";
import { textWithoutCredentials } from "../redact.ts";
import { denied, CallerAccess } from "../caller-access.ts";

const CREDENTIALS = ["password", "bearerToken", "sshPrivateKey", "githubAppPrivateKey", "tlsClientCertData"];
/** These decide who else could read the credentials on their way. */
const ROUTE = ["proxy", "insecure", "insecureIgnoreHostKey", "insecureOCIForceHttp", "githubAppEnterpriseBaseUrl"];
const OTHERS =
  "type name username tlsClientCertKey githubAppID githubAppInstallationID enableOCI noProxy forceHttpBasicAuth";
const FIELDS = [...CREDENTIALS, ...ROUTE, ...OTHERS.split(" ")];

function fieldsOf(given: object): NewRepository["fields"] {
  const entries = FIELDS.map((name) => {
    const value = own(given, name);
    return [name, value && typeof value !== "object" ? String(value) : undefined] as const;
  });
  return Object.fromEntries(entries);
}

const policyName = ({ url, project }: RepositoryKey): string => (project ? `${project}/` : "") + displayUrl(url);
const secretFor = ({ repositories }: Home, key: RepositoryKey): KubeObject | undefined =>
  repositories.secrets.find((secret) => isFor(key, secret));

/** What each version of a Secret last answered. */
const connections = new WeakMap<KubeObject, ConnectionState>();

function itemOf(secret: KubeObject): RepositoryItem {
  const { url, type, name, project, insecure, credentials } = viewOf(secret);
  const connectionState = connections.get(secret) ?? { status: "Unknown" };
  return { repo: url, type, name, project, insecure: insecure || undefined, credentials, connectionState };
}

function templateOf(secret: KubeObject): CredentialTemplateItem {
  const { url, type, credentials } = viewOf(secret);
  return { url, type, credentials };
}

/** Repositories and credential templates, in the fields of Argo CD's API. Credentials go in and never come out. */
export class RepositoriesApi {
  readonly #access: CallerAccess;
  readonly #store: Repositories;

  constructor(access: CallerAccess) {
    this.#access = access;
    this.#store = new Repositories(access.backend.cluster, access.backend);
  }

  /** With `forceRefresh` each is contacted. Otherwise its state is the last one known. */
  async list({ forceRefresh = false } = {}): Promise<ItemList<RepositoryItem>> {
    const secrets = await this.#visible(false);
    if (forceRefresh) await Promise.all(secrets.map((secret) => this.#contact(secret)));
    return { metadata: {}, items: secrets.map(itemOf) };
  }

  async get(key: Omit<RepositoryKey, "template">): Promise<RepositoryItem> {
    const secret = await this.#find(key, "get");
    await this.#contact(secret);
    return itemOf(secret);
  }

  /** It stores nothing unless the repository answers. */
  async create(repository: object, { upsert = false } = {}): Promise<RepositoryItem> {
    const key = { url: stringAt(repository, "repo") ?? "", project: stringAt(repository, "project") || undefined };
    const secret = await this.#add({ ...key, fields: fieldsOf(repository) }, upsert);
    connections.set(secret, { status: "Successful", attemptedAt: timestamp(Date.now()) });
    return itemOf(secret);
  }

  async delete(key: RepositoryKey): Promise<void> {
    const { url, project, template } = viewOf(await this.#find(key, "delete"));
    await this.#store.remove({ url, project, template });
    await homeShows(this.#access.backend, (home) => !secretFor(home, { url, project, template }));
  }

  async listTemplates(): Promise<ItemList<CredentialTemplateItem>> {
    return { metadata: {}, items: (await this.#visible(true)).map(templateOf) };
  }

  async createTemplate(template: object, { upsert = false } = {}): Promise<CredentialTemplateItem> {
    const url = stringAt(template, "url") ?? "";
    return templateOf(await this.#add({ url, template: true, fields: fieldsOf(template) }, upsert));
  }

  async #visible(template: boolean): Promise<KubeObject[]> {
    const { backend, caller } = this.#access;
    return (await backend.home()).repositories.secrets
      .map((secret) => ({ secret, view: viewOf(secret) }))
      .filter(({ view }) => view.template === template && caller.may("repositories", "get", policyName(view)))
      .sort((a, b) => a.view.url.localeCompare(b.view.url))
      .map(({ secret }) => secret);
  }

  async #find(key: RepositoryKey, action: string): Promise<KubeObject> {
    const { backend } = this.#access;
    const secret = secretFor(await backend.home(), key);
    // The stored spelling counts, since the policy may name that one.
    if (secret && this.#access.caller.may("repositories", action, policyName(viewOf(secret)))) return secret;
    throw secret || backend.shared
      ? denied()
      : new RequestRefused("missing", `${displayUrl(key.url)} is not registered.`);
  }

  async #add(repository: NewRepository, upsert: boolean): Promise<KubeObject> {
    const access = this.#access;
    const { url, fields } = repository;
    access.require("repositories", "create", policyName(repository));
    if (!url)
      throw new RequestRefused("invalid", "The URL is missing. It is repo for a repository, and url for a template.");
    if (ROUTE.some((name) => fields[name]) && !CREDENTIALS.some((name) => fields[name]) && !access.isAdministrator)
      throw new RequestRefused(
        "denied",
        "With a proxy or without verification, give the repository's own credentials.",
      );
    const before = secretFor(await access.backend.home(), repository);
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
