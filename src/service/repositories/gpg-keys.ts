import { type GpgKeyItem, type GpgKeysCreated, type ItemList, RequestRefused } from "../../api/index.ts";
import { isStatus } from "../../cluster/index.ts";
import { CONFIG_MAPS, dataOf, GPG_KEYS } from "../../home/index.ts";
import type { ArmoredGpgKey } from "../../source/index.ts";
import { homeShows } from "../backend.ts";
import type { CallerAccess } from "../caller-access.ts";

const LARGEST_TEXT = 1024 * 1024;

const itemOf = ({ keyID, fingerprint, owner, subType, keyData }: ArmoredGpgKey): GpgKeyItem => ({
  keyID,
  fingerprint,
  owner,
  // What GnuPG says of a key that nobody has signed. Projects alone decide whom to trust.
  trust: "unknown",
  subType,
  keyData,
});

function keyIdOf(given: string): string {
  if (/^(?:[\da-f]{24})?[\da-f]{16}$/i.test(given)) return given.slice(-16).toUpperCase();
  throw new RequestRefused("invalid", "Name a GPG key by its id of 16 hex digits, or by its fingerprint.");
}

const missing = (id: string): RequestRefused => new RequestRefused("missing", `${GPG_KEYS} has no key ${id}.`);

/** The public keys of argocd-gpg-keys-cm, in the fields of Argo CD's API. */
export class GpgKeysApi {
  readonly #access: CallerAccess;

  constructor(access: CallerAccess) {
    this.#access = access;
  }

  async list(): Promise<ItemList<GpgKeyItem>> {
    this.#access.require("gpgkeys", "get", "");
    const keys = await this.#keysIn(Object.values(await this.#stored()));
    return { metadata: {}, items: keys.map((key) => ({ ...itemOf(key), keyData: undefined })) };
  }

  async get(given: string): Promise<GpgKeyItem> {
    this.#access.require("gpgkeys", "get", "");
    const id = keyIdOf(given);
    const key = (await this.#keysIn(Object.values(await this.#stored()))).find(({ keyID }) => keyID === id);
    if (!key) throw missing(id);
    return itemOf(key);
  }

  /** Adds each key of an armored text. One that is there already is skipped, unless `upsert` says to replace it. */
  async create(keyData: string, { upsert = false } = {}): Promise<GpgKeysCreated> {
    this.#access.require("gpgkeys", "create", "");
    const refuse = (problem: string): never => {
      throw new RequestRefused("invalid", `keyData ${problem}. Give what "gpg --armor --export KEY" prints.`);
    };
    if (keyData.length > LARGEST_TEXT) refuse("is larger than the 1 MiB that a ConfigMap holds");
    if (keyData.includes("PRIVATE KEY BLOCK-----")) refuse("holds a private key");
    const [keys, stored] = [await this.#keysIn([keyData]), await this.#stored()];
    if (keys.length === 0) refuse("holds no public key");
    const present = keys.filter(({ keyID }) => Object.hasOwn(stored, keyID));
    if (upsert && present.length > 0) this.#access.require("gpgkeys", "update", "");
    const skipped = upsert ? [] : present;
    const added = keys.filter((key) => !skipped.includes(key));
    if (added.length > 0) await this.#write(Object.fromEntries(added.map((key) => [key.keyID, key.keyData])));
    return { created: { metadata: {}, items: added.map(itemOf) }, skipped: skipped.map(({ keyID }) => keyID) };
  }

  /** It leaves every entry that holds it, whatever that is called, since any one of them would keep it trusted. */
  async delete(given: string): Promise<void> {
    this.#access.require("gpgkeys", "delete", "");
    const id = keyIdOf(given);
    const changes: [string, string | null][] = [];
    for (const [name, text] of Object.entries(await this.#stored())) {
      const keys = await this.#keysIn([text]);
      const others = keys.filter(({ keyID }) => keyID !== id);
      if (name === id || others.length < keys.length)
        changes.push([name, others.map(({ keyData }) => keyData).join("") || null]);
    }
    if (changes.length === 0) throw missing(id);
    await this.#write(Object.fromEntries(changes));
  }

  get #ref(): { type: typeof CONFIG_MAPS; namespace: string; name: string } {
    return { type: CONFIG_MAPS, namespace: this.#access.backend.namespace, name: GPG_KEYS };
  }

  #keysIn(texts: readonly string[]): Promise<ArmoredGpgKey[]> {
    return this.#access.backend.withSources((sources) => sources.gpgKeys(texts));
  }

  async #stored(): Promise<Record<string, string>> {
    return dataOf(await this.#access.backend.cluster.get(this.#ref));
  }

  async #write(data: Readonly<Record<string, string | null>>): Promise<void> {
    const [{ backend }, ref] = [this.#access, this.#ref];
    const metadata = { name: ref.name, labels: { "app.kubernetes.io/part-of": "argocd" } };
    try {
      // Unlike a create, an apply can be allowed for one name alone.
      if (!(await backend.cluster.get(ref))) {
        const empty = { apiVersion: "v1", kind: "ConfigMap", metadata };
        await backend.cluster.patch(ref, "apply", empty, { fieldManager: "tercet-gpg-keys" });
      }
      await backend.cluster.patch(ref, "merge", { data });
    } catch (error) {
      if (!isStatus(error, 403)) throw error;
      const fix = 'Run "tercet install" again to give it that right, or edit the ConfigMap with kubectl.';
      throw new RequestRefused("state", `Tercet may not write the ConfigMap ${GPG_KEYS}. ${fix}`);
    }
    await homeShows(backend, ({ repositories: { gpgKeys = {} } }) =>
      Object.entries(data).every(([name, text]) => (gpgKeys[name] ?? null) === text),
    );
  }
}
