import {
  type ClusterAudit,
  type ClusterInput,
  type ClusterItem,
  type ConnectionState,
  type ItemList,
  RequestRefused,
} from "../../api/index.ts";
import { capabilitiesOf } from "../../engine/index.ts";
import {
  dataOf,
  knownClusters,
  normalizeServer,
  type RegisteredCluster,
  registeredClusters,
  SECRETS,
} from "../../home/index.ts";
import {
  ANNOTATION,
  annotationOf,
  IN_CLUSTER,
  jsonEqual,
  type KubeObject,
  messageOf,
  own,
  SECRET_TYPE_LABEL,
  stringifyJson,
  timestamp,
} from "../../model/index.ts";
import { sleep } from "../../platform/index.ts";
import { type Capabilities, checkAddress } from "../../source/index.ts";
import { byName } from "../applications/listing.ts";
import { homeShows } from "../backend.ts";
import { CallerAccess, denied } from "../caller-access.ts";
import { refusing } from "../input.ts";
import { textWithoutCredentials } from "../redact.ts";
import { auditClusters } from "./audit.ts";
import { ACCOUNT_ANNOTATION, deploysTo, probing, removeCluster } from "./registry.ts";
import { rotateToken } from "./rotation.ts";
import { secretWith, storeSecret } from "./secret.ts";
import { keepsConfig, shownConfig } from "./shown-config.ts";

const SERVED_WITHIN_MS = 3000;

interface Contact {
  readonly connection: ConnectionState;
  readonly version?: string;
  readonly apiVersions?: readonly string[];
}

export const policyName = ({ project, server }: { project?: string; server: string }): string =>
  project ? `${project}/${server}` : server;

/** Tools keep a copy of the whole Secret in an annotation, so only a plain one is shown, or can be set. */
const isPlain = ([name, value]: [string, string]): boolean =>
  !["managed-by", ANNOTATION.refresh, ANNOTATION.lastApplied, ACCOUNT_ANNOTATION].includes(name) &&
  !/\b(?:data|stringData|config)"?\s*:/.test(value) &&
  textWithoutCredentials(value) === value;

export const plainAnnotations = (all: Readonly<Record<string, string>> = {}, plain = true): Record<string, string> =>
  Object.fromEntries(Object.entries(all).filter((entry) => isPlain(entry) === plain));

function secretOf(input: ClusterInput, namespace: string, known: RegisteredCluster | undefined): KubeObject {
  const stored = known?.secret;
  const config = keepsConfig(input, known) ? dataOf(stored).config : stringifyJson(input.config ?? {});
  const { labels, annotations: before } = stored?.metadata ?? {};
  const annotations = input.annotations ? { ...input.annotations, ...plainAnnotations(before, false) } : before;
  return secretWith(input, config, { namespace, labels: input.labels ?? labels, annotations }, stored);
}

async function checkAddresses({ server, connection }: RegisteredCluster): Promise<void> {
  for (const url of [server, connection?.proxyUrl])
    if (url && URL.canParse(url)) await checkAddress(new URL(url).hostname);
}

/** An `id` is a cluster's address, or its name. */
export class ClustersApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async list({ server, name }: { server?: string; name?: string } = {}): Promise<ItemList<ClusterItem>> {
    const { backend, caller } = this.#access;
    const [home, contacts] = await Promise.all([backend.home(), backend.clusters()]);
    const contactAt = (address: string): Contact | undefined => contacts.find((each) => each.server === address);
    const items = knownClusters(home)
      .filter((each) => caller.may("clusters", "get", policyName(each)))
      .filter((each) => (!server || each.server === normalizeServer(server)) && (!name || each.name === name))
      .sort(byName)
      .map(async (each) => {
        const contact = contactAt(each.server);
        const served = contact?.connection.status === "Successful" ? await this.#served(each) : undefined;
        return this.#itemOf(each, contact && { ...contact, apiVersions: served?.apiVersions });
      });
    return { metadata: {}, items: await Promise.all(items) };
  }

  /** It contacts the cluster. */
  async get(id: string): Promise<ClusterItem> {
    const cluster = await this.#find(id, "get");
    return this.#itemOf(cluster, await this.#contact(cluster));
  }

  /** It stores nothing unless the cluster takes the credentials. */
  async create(input: ClusterInput, { upsert = false } = {}): Promise<ClusterItem> {
    const server = normalizeServer(input.server);
    this.#access.require("clusters", "create", policyName({ ...input, server }));
    const known = knownClusters(await this.#access.backend.home()).find((each) => each.server === server);
    if (known) this.#access.require("clusters", "update", policyName(known));
    return this.#store({ ...input, server }, known, upsert);
  }

  /** With `fields`, all others stay as they are. */
  async update(id: string, given: Omit<ClusterInput, "server">, fields: readonly string[] = []): Promise<ClusterItem> {
    const known = await this.#find(id, "update");
    const { name, project, namespaces, clusterResources } = known;
    const changed = Object.fromEntries(fields.map((field) => [field, own(given, field)]));
    const input = fields.length > 0 ? { name, project, namespaces, clusterResources, ...changed } : given;
    this.#access.require("clusters", "update", policyName({ ...input, server: known.server }));
    return this.#store({ ...input, server: known.server }, known, true);
  }

  /** Forgets a cluster. Nothing on it is touched. */
  async delete(id: string): Promise<void> {
    const { backend } = this.#access;
    const { server } = await this.#find(id, "delete");
    for (const each of (await backend.home()).clusters)
      if (each.server === server) this.#access.require("clusters", "delete", policyName(each));
    await removeCluster(backend.cluster, backend.namespace, server, { force: true });
    await homeShows(backend, ({ clusters }) => clusters.every((each) => each.server !== server));
  }

  /** Has the cluster's watches start anew. Other replicas learn of it by the Secret, if there is one. */
  async invalidateCache(id: string): Promise<ClusterItem> {
    const { backend } = this.#access;
    const known = await this.#find(id, "update");
    const refreshRequestedAt = timestamp(Date.now());
    const { namespace = "", name } = known.secret?.metadata ?? {};
    const metadata = { annotations: { [ANNOTATION.refresh]: refreshRequestedAt } };
    if (name) await backend.cluster.patch({ type: SECRETS, namespace, name }, "merge", { metadata });
    else backend.watched?.renew(known);
    return { ...(await this.#itemOf(known, await this.#contact(known))), refreshRequestedAt };
  }

  /** Replaces the token of the cluster's service account, and revokes the old one. */
  async rotateAuth(id: string): Promise<void> {
    const known = await this.#find(id, "update");
    const token = known.connection?.token;
    const holders = (await this.#access.backend.home()).clusters.filter((each) => each.connection?.token === token);
    if (token) for (const each of holders) this.#access.require("clusters", "update", policyName(each));
    await rotateToken(this.#access.backend, known, holders);
  }

  /** The audit names all of a cluster's applications and their objects, so the caller must be allowed to see each. */
  async audit(id: string): Promise<ClusterAudit | undefined> {
    const { backend } = this.#access;
    const { cluster: local, namespace } = backend;
    const cluster = await this.#find(id, "get");
    const users = (await backend.applications()).filter((each) => deploysTo(each, cluster, local));
    if (!users.every((each) => this.#access.may("get", each))) throw denied();
    return (await backend.withSources((sources) => auditClusters({ local, namespace, sources }, cluster.server)))[0];
  }

  async #find(id: string, action: string): Promise<RegisteredCluster> {
    const { backend, caller } = this.#access;
    const known = knownClusters(await backend.home());
    const found = known.find(({ server }) => server === normalizeServer(id)) ?? known.find(({ name }) => name === id);
    if (found && caller.may("clusters", action, policyName(found))) return found;
    throw found || backend.shared
      ? denied()
      : new RequestRefused("missing", `No cluster ${normalizeServer(id)} is registered.`);
  }

  async #store(input: ClusterInput, known: RegisteredCluster | undefined, upsert: boolean): Promise<ClusterItem> {
    const { backend, isAdministrator } = this.#access;
    const { server, config } = input;
    if (!/^https?:\/\//i.test(server) || !URL.canParse(server))
      throw new RequestRefused("invalid", "server is no http or https URL. Give the API server's address.");
    const runsProgram = !keepsConfig(input, known) && Boolean(config?.execProviderConfig ?? config?.awsAuthConfig);
    const isLocal = [IN_CLUSTER.server, normalizeServer(backend.cluster.server)].includes(server);
    if (!isAdministrator && (runsProgram || isLocal)) {
      const what = runsProgram ? "a cluster whose login runs a program" : "the local cluster";
      throw new RequestRefused(
        "denied",
        `Only an administrator may register ${what}, which acts with Tercet's own rights.`,
      );
    }
    const secret = secretOf(input, backend.namespace, known);
    const [wanted] = registeredClusters([secret]) as [RegisteredCluster];
    if (wanted.problem) throw new RequestRefused("invalid", wanted.problem);
    if (knownClusters(await backend.home()).some((each) => each.name === wanted.name && each.server !== server))
      throw new RequestRefused("exists", `Another cluster is named ${wanted.name}. Choose another name.`);
    if (known?.secret && !upsert && !jsonEqual(secret.data, known.secret.data))
      throw new RequestRefused(
        "invalid",
        `The existing cluster spec is different: ${server} is registered with other settings. To replace them, use upsert.`,
      );
    if (!isAdministrator) await refusing("invalid", () => checkAddresses(wanted));
    const contact = await this.#contact(wanted);
    if (contact.connection.status === "Failed" && !keepsConfig(input, known))
      throw new RequestRefused("invalid", `The cluster was not stored. ${contact.connection.message}`);
    await storeSecret(backend.cluster, secret);
    await homeShows(backend, ({ clusters }) => clusters.some((each) => jsonEqual(each.secret?.data, secret.data)));
    return this.#itemOf(wanted, contact);
  }

  /** A cluster that has just gone away must not hold up the list. */
  async #served(cluster: RegisteredCluster): Promise<Capabilities | undefined> {
    const waiting = new AbortController();
    const asked = this.#access.backend.watched?.capabilities(cluster).catch(() => undefined);
    const late = sleep(SERVED_WITHIN_MS, waiting.signal).then(() => undefined);
    return Promise.race([asked, late]).finally(() => waiting.abort());
  }

  async #contact(registered: RegisteredCluster): Promise<Contact> {
    const { backend } = this.#access;
    const { limits } = (await backend.home()).settings;
    const attemptedAt = timestamp(Date.now());
    try {
      const { kubeVersion: version, apiVersions } = await probing(registered, backend.cluster, limits, capabilitiesOf);
      return { connection: { status: "Successful", attemptedAt }, version, apiVersions };
    } catch (error) {
      return { connection: { status: "Failed", message: messageOf(error), attemptedAt } };
    }
  }

  async #itemOf(cluster: RegisteredCluster, contact: Contact | undefined): Promise<ClusterItem> {
    const { backend } = this.#access;
    const { server, name, project, namespaces, clusterResources, secret } = cluster;
    const { [SECRET_TYPE_LABEL]: _type, ...labels } = secret?.metadata.labels ?? {};
    const { status = "Unknown", message, attemptedAt } = contact?.connection ?? {};
    const connectionState = { status, message: message && textWithoutCredentials(message), attemptedAt };
    const { version: serverVersion, apiVersions } = contact ?? {};
    const users = (await this.#access.applications()).filter((each) => deploysTo(each, cluster, backend.cluster));
    return {
      server,
      name,
      project,
      namespaces,
      clusterResources,
      labels,
      annotations: plainAnnotations(secret?.metadata.annotations),
      shard: /^\d+$/.test(dataOf(secret).shard ?? "") ? Number(dataOf(secret).shard) : undefined,
      refreshRequestedAt: secret && annotationOf(secret, ANNOTATION.refresh),
      connectionState,
      serverVersion,
      config: shownConfig(cluster),
      info: { connectionState, serverVersion, applicationsCount: users.length, cacheInfo: {}, apiVersions },
    };
  }
}
