import { isDeepStrictEqual } from "node:util";
import { type Cluster, isStatus } from "../../cluster/index.ts";
import { type Home, SECRETS } from "../../home/index.ts";
import {
  didYouMean,
  displayUrl,
  isTrue,
  type KubeObject,
  messageOf,
  normalizeUrl,
  SECRET_TYPE_LABEL,
  TercetError,
} from "../../model/index.ts";
import { accessFor, checkAccess, readRepositorySecret, serverOf } from "../../source/index.ts";
import { readHomeWithSecrets, secretData } from "../home.ts";

/** Which repository or credential template is meant. */
export interface RepositoryKey {
  readonly url: string;
  readonly project?: string;
  /** Credentials for every repository whose URL starts with `url`. */
  readonly template?: boolean;
}

export interface NewRepository extends RepositoryKey {
  /** The Secret's other keys, as Argo CD names them. */
  readonly fields: Readonly<Record<string, string | undefined>>;
}

/** What may be shown of a repository: never a credential. */
export interface RepositoryView {
  readonly url: string;
  readonly template: boolean;
  readonly type: string;
  readonly name?: string;
  readonly project?: string;
  readonly credentials: string;
  readonly insecure: boolean;
  readonly secret: string;
  readonly connection?: { readonly status: "Successful" | "Failed"; readonly message?: string };
}

const CREDENTIAL_KINDS = Object.entries({
  password: "password",
  bearerToken: "token",
  sshPrivateKey: "ssh-key",
  githubAppPrivateKey: "github-app",
  gcpServiceAccountKey: "google",
  azureServicePrincipalClientSecret: "azure",
  tlsClientCertData: "client-certificate",
});

const secretTypeOf = ({ template }: RepositoryKey): string => (template ? "repo-creds" : "repository");

/** Argo CD's name for the Secret: the 32-bit FNV-1a of the URL and the project. */
function secretName({ url, project = "", template }: RepositoryKey): string {
  const hash = Buffer.from(url + project).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return `${template ? "creds" : "repo"}-${hash >>> 0}`;
}

export function isFor(key: RepositoryKey, secret: KubeObject): boolean {
  const { secretType, fields } = readRepositorySecret(secret);
  const plain = (url = ""): string => normalizeUrl(displayUrl(url));
  return (
    secretType === secretTypeOf(key) &&
    plain(fields.url) === plain(key.url) &&
    (fields.project ?? "") === (key.project ?? "")
  );
}

function problemWith({ url, project, template, fields }: NewRepository): string | undefined {
  const overSsh = serverOf(url)?.transport === "ssh";
  if (displayUrl(url) !== url)
    return "the URL holds credentials or spaces. Give a username and a password apart from it.";
  if (template && project) return "a credential template cannot belong to a project.";
  if (template && fields.insecure) return "a credential template cannot skip verification. Register each repository.";
  if (!template && fields.type === "helm" && !fields.name) return "a Helm repository needs a name.";
  if (fields.password && fields.bearerToken) return "give a password or a bearer token, not both.";
  if (fields.sshPrivateKey && !overSsh && !template) return "an SSH key needs an SSH URL, such as git@host:path.";
  if (overSsh && (fields.password || fields.bearerToken || fields.githubAppPrivateKey))
    return "an SSH URL takes only an SSH key.";
  return undefined;
}

function secretFor(repository: NewRepository, namespace: string, stored: KubeObject | undefined): KubeObject {
  const { url, project, template } = repository;
  // Argo CD reads the Azure ids of a template only where their names end in capitals.
  const spelt = (name: string): string => (template ? name.replace(/^(azure\w+)Id$/, "$1ID") : name);
  const fields = Object.fromEntries(Object.entries(repository.fields).map(([name, value]) => [spelt(name), value]));
  return {
    apiVersion: "v1",
    kind: "Secret",
    type: stored?.type ?? "Opaque",
    metadata: stored?.metadata ?? {
      name: secretName(repository),
      namespace,
      labels: { [SECRET_TYPE_LABEL]: secretTypeOf(repository) },
      annotations: { "managed-by": "argocd.argoproj.io" },
    },
    data: secretData({ ...fields, url, project }),
  };
}

/** Without its name, so that no message sends anyone to a Secret that does not hold these credentials. */
const unsaved = (secret: KubeObject): KubeObject => ({ ...secret, metadata: { labels: secret.metadata.labels } });

export function viewOf(secret: KubeObject): RepositoryView {
  const { secretName: name, secretType, fields } = readRepositorySecret(secret);
  return {
    url: displayUrl(fields.url ?? ""),
    template: secretType === "repo-creds",
    type: fields.type ?? "git",
    name: fields.name,
    project: fields.project,
    credentials:
      CREDENTIAL_KINDS.find(([key]) => fields[key])?.[1] ??
      (isTrue(fields.useAzureWorkloadIdentity) ? "azure" : "none"),
    insecure: isTrue(fields.insecure) || isTrue(fields.insecureIgnoreHostKey),
    secret: name,
  };
}

/** The repositories and credential templates that Argo CD's Secrets in one namespace describe. */
export class Repositories {
  readonly #cluster: Cluster;
  readonly #namespace: string;
  readonly #allowLocalRepos: boolean;

  constructor(cluster: Cluster, options: { readonly namespace: string; readonly allowLocalRepos: boolean }) {
    this.#cluster = cluster;
    this.#namespace = options.namespace;
    this.#allowLocalRepos = options.allowLocalRepos;
  }

  /** With `check`, each repository is also contacted. */
  async list({ check = false } = {}): Promise<RepositoryView[]> {
    const home = await this.#home();
    const views = home.repositories.secrets.map(async (secret): Promise<RepositoryView> => {
      const view = viewOf(secret);
      return check && !view.template ? { ...view, connection: await this.connectionOf(secret, home) } : view;
    });
    return (await Promise.all(views)).sort((a, b) => a.url.localeCompare(b.url));
  }

  /** Stores nothing unless the repository answers, or `check` is off. A template has nothing to contact. */
  async add(
    repository: NewRepository,
    { upsert = false, check = true } = {},
  ): Promise<"added" | "updated" | "unchanged"> {
    const problem = problemWith(repository);
    if (problem) throw new TercetError(`${displayUrl(repository.url)}: ${problem}`);
    const [namespace, home] = [this.#namespace, await this.#home()];
    const stored = home.repositories.secrets.find((secret) => isFor(repository, secret));
    const secret = secretFor(repository, namespace, stored);
    const { name = "" } = secret.metadata;
    const unchanged =
      stored && isDeepStrictEqual(readRepositorySecret(stored).fields, readRepositorySecret(secret).fields);
    if (stored && !unchanged && !upsert) {
      throw new TercetError(`${repository.url} is registered with other settings, in Secret ${name}.`, {
        fix: "To replace them, add --upsert.",
        code: "exists",
      });
    }
    if (check && !repository.template) await this.#check(unchanged ? secret : unsaved(secret), home);
    if (unchanged) return "unchanged";
    if (stored) {
      await this.#cluster.update({ type: SECRETS, namespace, name }, secret);
      return "updated";
    }
    await this.#cluster.create(SECRETS, namespace, secret).catch((error: unknown) => {
      if (!isStatus(error, 404)) throw error;
      throw new TercetError(`The namespace ${namespace} does not exist. Run "tercet install --crds-only" first.`);
    });
    return "added";
  }

  /** Throws unless the repository answers with these settings. It stores nothing. */
  async check(repository: NewRepository): Promise<void> {
    const problem = problemWith({ ...repository, fields: { ...repository.fields, name: "unnamed" } });
    if (problem) throw new TercetError(`${displayUrl(repository.url)}: ${problem}`);
    await this.#check(unsaved(secretFor(repository, this.#namespace, undefined)), await this.#home());
  }

  /** Sets or removes some keys of a stored Secret, if the repository answers to the result. Gives the new version. */
  async change(stored: KubeObject, change: NewRepository["fields"], home: Home): Promise<KubeObject> {
    const kept = Object.entries(stored.data ?? {}).filter(([key]) => !(key in change));
    const data = { ...Object.fromEntries(kept), ...secretData(change) };
    const secret = { ...stored, apiVersion: "v1", kind: "Secret", data };
    const { url } = viewOf(secret);
    const problem = problemWith({ url, fields: { ...readRepositorySecret(secret).fields, name: "unnamed" } });
    if (problem) throw new TercetError(`${url}: ${problem}`);
    await this.#check(unsaved(secret), home);
    return this.#cluster.update(
      { type: SECRETS, namespace: this.#namespace, name: stored.metadata.name ?? "" },
      secret,
    );
  }

  async remove(key: RepositoryKey): Promise<void> {
    const { secrets } = (await this.#home()).repositories;
    const doomed = secrets.filter((secret) => isFor(key, secret));
    if (doomed.length === 0) {
      const [url, known] = [displayUrl(key.url), secrets.map((secret) => viewOf(secret).url)];
      const hint = known.includes(url) ? " Check --project and --template." : didYouMean(url, known);
      throw new TercetError(
        `${url} is not a registered ${key.template ? "credential template" : "repository"}.${hint}`,
      );
    }
    for (const { metadata } of doomed) {
      const { name = "", uid, resourceVersion } = metadata;
      await this.#cluster.delete({ type: SECRETS, namespace: this.#namespace, name }, { uid, resourceVersion });
    }
  }

  #home(): Promise<Home> {
    return readHomeWithSecrets(this.#cluster, this.#namespace);
  }

  connectionOf(secret: KubeObject, home: Home): Promise<NonNullable<RepositoryView["connection"]>> {
    return this.#check(secret, home).then(
      () => ({ status: "Successful" }),
      (error: unknown) => ({ status: "Failed", message: messageOf(error) }),
    );
  }

  async #check(secret: KubeObject, { repositories, settings }: Home): Promise<void> {
    const { url = "", project = "" } = readRepositorySecret(secret).fields;
    const access = accessFor(url, project, { ...repositories, secrets: [secret, ...repositories.secrets] });
    await checkAccess(url, access, settings.limits, this.#allowLocalRepos);
  }
}
