import { type CertificateItem, type ItemList, RequestRefused } from "../../api/index.ts";
import { isStatus, retryOnConflict } from "../../cluster/index.ts";
import { CONFIG_MAPS, dataOf, type Home } from "../../home/index.ts";
import { jsonEqual, type KubeObject } from "../../model/index.ts";
import { homeShows } from "../backend.ts";
import { CallerAccess } from "../caller-access.ts";
import { type CertificateQuery, certificatesIn, type Trust, withCertificates, withoutCertificates } from "./entries.ts";

const [KNOWN_HOSTS, CERTIFICATES] = ["argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"];

const trustOf = ({ repositories: { knownHosts = "", certificates = {} } }: Home): Trust => ({
  knownHosts,
  certificates,
});

/** The SSH host keys and TLS certificates by which repositories are known. */
export class CertificatesApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async list(query: CertificateQuery): Promise<ItemList<CertificateItem>> {
    this.#access.require("certificates", "get", "");
    return { metadata: {}, items: certificatesIn(trustOf(await this.#access.backend.home()), query) };
  }

  /** Gives those that were not there yet. */
  async create(items: readonly CertificateItem[], { upsert = false } = {}): Promise<ItemList<CertificateItem>> {
    this.#access.require("certificates", "create", "");
    return this.#change((stored) => withCertificates(stored, items, upsert));
  }

  /** Gives those that were removed. */
  async delete(query: CertificateQuery): Promise<ItemList<CertificateItem>> {
    this.#access.require("certificates", "delete", "");
    if (!query.hostNamePattern)
      throw new RequestRefused("invalid", "Say which hosts are meant, with hostNamePattern. For all of them, give *.");
    return this.#change((stored) => ({
      trust: withoutCertificates(stored, query),
      changed: certificatesIn(stored, query),
    }));
  }

  async #change(
    decide: (stored: Trust) => { trust: Trust; changed: CertificateItem[] },
  ): Promise<ItemList<CertificateItem>> {
    const { backend } = this.#access;
    const read = (name: string): Promise<KubeObject | undefined> =>
      backend.cluster.get({ type: CONFIG_MAPS, namespace: backend.namespace, name });
    const { trust, changed } = await retryOnConflict(async () => {
      const [hosts, certificates] = await Promise.all([read(KNOWN_HOSTS), read(CERTIFICATES)]);
      const stored = { knownHosts: dataOf(hosts).ssh_known_hosts ?? "", certificates: dataOf(certificates) };
      const decided = decide(stored);
      const { knownHosts, certificates: chains } = decided.trust;
      if (knownHosts !== stored.knownHosts)
        await this.#store(KNOWN_HOSTS, hosts, { ...dataOf(hosts), ssh_known_hosts: knownHosts });
      if (!jsonEqual(chains, stored.certificates)) await this.#store(CERTIFICATES, certificates, chains);
      return decided;
    });
    await homeShows(backend, (home) => jsonEqual(trustOf(home), trust));
    return { metadata: {}, items: changed };
  }

  async #store(name: string, stored: KubeObject | undefined, data: object): Promise<void> {
    const { cluster, namespace } = this.#access.backend;
    const ref = { type: CONFIG_MAPS, namespace, name };
    const metadata = { name, namespace, labels: { "app.kubernetes.io/part-of": "argocd" } };
    try {
      // Only an apply can create under a right that is limited to names.
      const base = stored ?? (await cluster.patch(ref, "apply", { apiVersion: "v1", kind: "ConfigMap", metadata }));
      await cluster.update(ref, { ...base, data: stored ? data : { ...dataOf(base), ...data } });
    } catch (error) {
      if (!isStatus(error, 403)) throw error;
      const fix = 'Run "tercet install" again, which gives it that right, or edit the ConfigMap.';
      throw new RequestRefused("state", `Tercet may not change the ConfigMap ${name}. ${fix}`);
    }
  }
}
