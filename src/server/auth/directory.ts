import { type Policy, readPolicy } from "../../access/index.ts";
import { type Cluster, ObjectStore, type ResourceType } from "../../cluster/index.ts";
import { persist } from "../../engine/index.ts";
import { CONFIG_MAPS, dataOf, KeptObject, PROJECTS, SECRETS } from "../../home/index.ts";
import {
  type AppProject,
  type JsonObject,
  type KubeObject,
  messageOf,
  settingsData,
  stringAt,
} from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import { PART_OF, ReferredSecrets, referenceIn } from "./references.ts";
import { type Data, signOnId, signOnTexts } from "./sign-on/config.ts";

const SERVER_SECRET = "argocd-secret";
const webhookEntries = (secret: Data): [string, string | undefined][] =>
  Object.entries(secret).filter(([key]) => key.startsWith("webhook."));

/**
 * The accounts, keys and policy, kept current. It reads argocd-cm by itself, so that a fault in another setting can
 * neither lock people out nor fall back to a laxer default. For the same reason, what is deleted stays in force.
 */
export class Directory {
  readonly cluster: Cluster;
  readonly namespace: string;
  readonly #log: Log;
  readonly #listeners = new Set<() => void>();
  readonly #kept: Readonly<Record<"settings" | "parameters" | "secret" | "policy", KeptObject>>;
  readonly #projects: ObjectStore;
  readonly #referred: ReferredSecrets;
  /** The keys that a read-only server would have put in argocd-secret: ended sessions, and its certificate. */
  #unwritten: Data = {};

  #read: { settings?: Data; stored?: Data; secret?: Data; policy?: Policy; signOn?: string } = {};

  constructor(cluster: Cluster, namespace: string, log: Log) {
    this.cluster = cluster;
    this.namespace = namespace;
    this.#log = log;
    const onChange = (): void => this.#announce();
    const keep = (type: ResourceType, name: string, faultOf?: (kept: KeptObject) => string | undefined): KeptObject => {
      let told: string | undefined;
      const tell = (): void => {
        const fault = faultOf?.(kept);
        if (fault && fault !== told) log.error({}, fault);
        told = fault;
      };
      const kept = new KeptObject(cluster, type, namespace, name, {
        onChange() {
          onChange();
          tell();
        },
        onError: tell,
      });
      return kept;
    };
    this.#kept = {
      // The controller tells of these two.
      settings: keep(CONFIG_MAPS, "argocd-cm"),
      parameters: keep(CONFIG_MAPS, "argocd-cmd-params-cm"),
      secret: keep(SECRETS, SERVER_SECRET, ({ deleted, fault }) => (deleted ? this.lockout : fault)),
      policy: keep(CONFIG_MAPS, "argocd-rbac-cm", ({ fault }) => fault),
    };
    this.#projects = new ObjectStore(cluster, PROJECTS, { namespace, onChange });
    this.#referred = new ReferredSecrets(cluster, namespace, log, onChange);
  }

  get ready(): Promise<unknown> {
    return Promise.all(this.#stores().map(({ ready }) => ready)).then(() => this.#referred.settled);
  }

  get settings(): Data {
    this.#read.settings ??= settingsData(dataOf(this.#kept.settings.last), dataOf(this.#kept.parameters.last));
    return this.#read.settings;
  }

  /** The decoded argocd-secret, as the cluster last had it. */
  get storedSecret(): Data {
    this.#read.stored ??= dataOf(this.#kept.secret.last);
    return this.#read.stored;
  }

  /** The same, with what a read-only server could not write, and the values that the webhooks' keys refer to. */
  get secret(): Data {
    const webhooks = (): [string, string][] =>
      webhookEntries(this.storedSecret).map(([key, value = ""]) => [key, this.resolved(value) ?? value]);
    this.#read.secret ??= { ...this.storedSecret, ...Object.fromEntries(webhooks()), ...this.#unwritten };
    return this.#read.secret;
  }

  /** A value of `oidc.config` or of a webhook's key, or what it refers to. Nothing where that is missing or empty. */
  resolved(value: string): string | undefined {
    const { name, key } = referenceIn(value) ?? {};
    if (!key) return value;
    return (name ? this.#referred.value(name, key) : this.storedSecret[key])?.trim() || undefined;
  }

  /** The bytes of `server.secretkey`, which need not be text. Deleting the Secret ends every session. */
  get signingKey(): Uint8Array | undefined {
    const { deleted, last } = this.#kept.secret;
    const encoded = !deleted && stringAt(last, "data", "server.secretkey");
    return encoded ? Buffer.from(encoded, "base64") : undefined;
  }

  /** Why nobody can log in, and the fix. */
  get lockout(): string | undefined {
    if (this.signingKey) return undefined;
    const cause = this.#kept.secret.last && !this.#kept.secret.deleted ? "has no server.secretkey" : "is missing";
    const maker = this.cluster.readOnly ? "Argo CD's server" : "Tercet";
    return `Nobody can log in: the Secret ${SERVER_SECRET} in ${this.namespace} ${cause}. Restore it from a backup. Or restart ${maker}, which makes a new signing key and sets the admin's password to the one in argocd-initial-admin-secret; other accounts then need new passwords and tokens.`;
  }

  /** A policy that cannot be read grants nothing, which leaves the admin able to mend it. */
  get policy(): Policy {
    if (this.#read.policy) return this.#read.policy;
    try {
      this.#read.policy = readPolicy(dataOf(this.#kept.policy.last));
      for (const fault of this.#read.policy.rules.faults) this.#log.error({}, fault);
    } catch (error) {
      this.#log.error({}, `${messageOf(error)} Until it is mended, that policy grants nothing.`);
      this.#read.policy = readPolicy({});
    }
    return this.#read.policy;
  }

  get signOn(): string {
    this.#read.signOn ??= signOnId(this.settings, (value) => this.resolved(value));
    return this.#read.signOn;
  }

  project(name: string): AppProject | undefined {
    return this.#projects.get(this.namespace, name) as AppProject | undefined;
  }

  projects(): AppProject[] {
    return this.#projects.values() as unknown as AppProject[];
  }

  /** Gives the function that stops listening. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Sets keys of argocd-secret, from its latest version. */
  async changeSecret(
    change: (secret: Data) => Promise<Record<string, string>> | Record<string, string>,
  ): Promise<void> {
    if (this.cluster.readOnly) {
      const changed = change(this.secret);
      // With no pause between the read and the change, two logouts at once cannot lose one.
      this.#unwritten = { ...this.#unwritten, ...(changed instanceof Promise ? await changed : changed) };
      return this.#announce();
    }
    await this.#change(SECRETS, SERVER_SECRET, this.#kept.secret.store, async (current) => {
      const entries = Object.entries(await change(dataOf(current)));
      const data = Object.fromEntries(entries.map(([key, value]) => [key, Buffer.from(value).toString("base64")]));
      return entries.length > 0 ? { data } : undefined;
    });
  }

  /** Applies a merge patch that is made from a project's latest version. */
  changeProject(name: string, change: (project: AppProject | undefined) => JsonObject): Promise<void> {
    return this.#change(PROJECTS, name, this.#projects, async (current) => change(current as AppProject | undefined));
  }

  stop(): void {
    for (const store of this.#stores()) store.stop();
    this.#referred.follow([]);
  }

  #stores(): ObjectStore[] {
    return [...Object.values(this.#kept).map(({ store }) => store), this.#projects];
  }

  #announce(): void {
    this.#read = {};
    const texts = [...signOnTexts(this.settings), ...webhookEntries(this.storedSecret).map(([, value]) => value)];
    this.#referred.follow(texts.flatMap((value) => referenceIn(value)?.name ?? []));
    for (const listener of this.#listeners) listener();
  }

  #change(
    type: ResourceType,
    name: string,
    store: ObjectStore,
    patchFor: (current: KubeObject | undefined) => Promise<JsonObject | undefined>,
  ): Promise<void> {
    const { cluster, namespace } = this;
    const ref = { type, namespace, name };
    return persist(async () => {
      const current = await cluster.get(ref);
      const patch = await patchFor(current);
      if (!patch) return;
      const { resourceVersion } = current?.metadata ?? {};
      const blank = { apiVersion: "v1", kind: type.kind, metadata: { name, labels: PART_OF } };
      const written = current
        ? await cluster.patch(ref, "merge", { ...patch, metadata: { resourceVersion } }, { fieldManager: "tercet" })
        : await cluster.create(type, namespace, { ...blank, ...patch }, { fieldManager: "tercet" });
      store.remember(written);
      await this.#reached(store, name);
    }, cluster.closed);
  }

  /** A store that selects by name takes a new object only from its watch. */
  #reached(store: ObjectStore, name: string): Promise<void> {
    return new Promise((resolve) => {
      const check = (): void => {
        if (!store.get(this.namespace, name)) return;
        stop();
        resolve();
      };
      const stop = this.onChange(check);
      check();
    });
  }
}
