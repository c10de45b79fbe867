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

export const ciphertextRefusal = (what: string): TercetError =>
  new TercetError(
    `${what} is encrypted with SOPS, and would be applied as ciphertext. Only whole files are decrypted, with their sops metadata: a directory's manifests, what a kustomization names, and Helm's values files.`,
  );

/** The encrypted values in files that a tool may read, each with its file. */
export type NotedValues = Record<string, string>;

/** A chart may hold encrypted files that it never reads, so only their values are noted, for `refuseCiphertext`. */
export function noteCiphertext(content: Buffer, name: string, noted: NotedValues): void {
  if (!mayBeEncrypted(content) || !METADATA.test(content.toString())) return;
  for (const [value] of content.toString().matchAll(VALUE)) noted[value] = name;
}

export const holdsEncryptedManifests = (content: Buffer | string, name: string, limits: Limits): boolean =>
  partsOf(content, name, limits)?.filter(isEncryptedPart).some(mayHoldManifests) ?? false;

/** Keeps ciphertext that a tool has parted from its metadata out of a render. */
export function refuseCiphertext(object: KubeObject, origin: string, noted: NotedValues): void {
  if (isOperators(object)) return;
  const secrets = object.kind === "Secret" ? secretValuesOf(object) : [];
  const texts = Object.keys(noted).length > 0 ? [stringifyJson(object), ...secrets] : [];
  const [file] = texts.flatMap((text) => text.match(VALUE) ?? []).flatMap((value) => noted[value] ?? []);
  if (file) throw ciphertextRefusal(`${file}, which ${object.kind} ${object.metadata.name} is made from,`);
  if (isEncrypted(object) || secrets.some((value) => value.startsWith(CIPHERTEXT)))
    throw ciphertextRefusal(`${origin}: a value of ${object.kind} ${object.metadata.name}`);
}
