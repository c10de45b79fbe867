import { type KubeObject, type Limits, secretValuesOf, stringifyJson, TercetError } from "../../model/index.ts";
import {
  CIPHERTEXT,
  isEncrypted,
  isEncryptedPart,
  isOperators,
  mayBeEncrypted,
  mayHoldManifests,
  partsOf,
} from "./file.ts";

const VALUE = /ENC\[AES256_GCM,data:[\w+/=]*,iv:[\w+/=]+,tag:[\w+/=]+,type:\w+\]/g;
const METADATA = /^sops:\s*$|^sops_mac=|^\[sops\]|"sops":/m;

const refusal = (what: string): TercetError =>
  new TercetError(
    `${what} is encrypted with SOPS, and would be applied as ciphertext. Only whole files are decrypted, with their sops metadata: a directory's manifests, what a kustomization names, and Helm's values files.`,
  );

/** Keeps ciphertext out of one render's objects, where it comes by a way on which nothing is decrypted. */
export class CiphertextGuard {
  readonly #limits: Limits;
  /** The encrypted values in files that a tool may read, each with its file. */
  readonly #inFiles = new Map<string, string>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** For text that is read as manifests. */
  refuseManifests(content: Buffer | string, name: string): void {
    if (partsOf(content, name, this.#limits)?.filter(isEncryptedPart).some(mayHoldManifests)) throw refusal(name);
  }

  /** A chart may hold encrypted files that it never reads, so only their values are noted, for `refuseObject`. */
  noteFile(content: Buffer, name: string): void {
    if (!mayBeEncrypted(content) || !METADATA.test(content.toString())) return;
    for (const [value] of content.toString().matchAll(VALUE)) this.#inFiles.set(value, name);
  }

  /** For ciphertext that a tool has parted from its metadata. */
  refuseObject(object: KubeObject, origin: string): void {
    if (isOperators(object)) return;
    const secrets = object.kind === "Secret" ? secretValuesOf(object) : [];
    const texts = this.#inFiles.size > 0 ? [stringifyJson(object), ...secrets] : [];
    const [file] = texts.flatMap((text) => text.match(VALUE) ?? []).flatMap((value) => this.#inFiles.get(value) ?? []);
    if (file) throw refusal(`${file}, which ${object.kind} ${object.metadata.name} is made from,`);
    if (isEncrypted(object) || secrets.some((value) => value.startsWith(CIPHERTEXT)))
      throw refusal(`${origin}: a value of ${object.kind} ${object.metadata.name}`);
  }
}
