import {
  decodeText,
  isObject,
  type Json,
  type KubeObject,
  type Limits,
  own,
  parseYamlDocuments,
  secretValuesOf,
  stringAt,
  stringifyJson,
  TercetError,
} from "../../model/index.ts";

const START = "ENC[AES256_GCM,";
const STARTS = [Buffer.from(START), Buffer.from(START, "utf16le").subarray(0, -1)];
const VALUE = /ENC\[AES256_GCM,data:[\w+/=]*,iv:[\w+/=]+,tag:[\w+/=]+,type:\w+\]/g;
/** The metadata of an env file and of an INI file. */
const FLAT_METADATA = /^sops_mac=ENC\[|^\[sops\]\s*$/m;
const NESTED_METADATA = /^sops:\s*$/m;

const mayBeEncrypted = (content: Buffer | string): boolean =>
  typeof content === "string" ? content.includes(START) : STARTS.some((start) => content.includes(start));

/** An operator in the cluster decrypts these. */
const isOperators = (document: Json): boolean => stringAt(document, "kind")?.endsWith("SopsSecret") ?? false;

const isEncrypted = (document: Json): boolean => stringAt(document, "sops", "mac")?.startsWith(START) ?? false;

/** A file that SOPS encrypted whole, of which nothing shows whether it is a manifest. */
const isOpaque = (document: Json): boolean =>
  isObject(document) && Object.keys(document).length === 2 && typeof document.data === "string";

const refusal = (what: string): TercetError =>
  new TercetError(
    `${what} is encrypted with SOPS, which Tercet does not decrypt. Leave it out of the source, or use a SopsSecret and its operator.`,
  );

/** Keeps the ciphertext of SOPS files out of one render's objects. */
export class CiphertextGuard {
  readonly #limits: Limits;
  /** The encrypted values in a chart's files, each with its file. */
  readonly #inCharts = new Map<string, string>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** For a file that a tool is about to use. */
  refuseFile(content: Buffer | string, name: string): void {
    if (this.#isEncryptedFile(content, name)) throw refusal(name);
  }

  /** For text that is read as manifests. An encrypted document without a kind is skipped, as a plain one is. */
  refuseManifests(content: Buffer | string, name: string): void {
    if (!mayBeEncrypted(content)) return;
    const text = typeof content === "string" ? content : decodeText(content, name);
    const documents = this.#encryptedDocuments(text, name);
    if (documents.some((document) => own(document, "kind") !== undefined || isOpaque(document))) throw refusal(name);
  }

  /** A chart may hold encrypted files that it never reads, so only their values are noted, for `refuseObject`. */
  noteChartFile(content: Buffer, name: string): void {
    if (!this.#isEncryptedFile(content, name)) return;
    for (const [value] of content.toString().matchAll(VALUE)) this.#inCharts.set(value, name);
  }

  /** For ciphertext that a tool has parted from its metadata. */
  refuseObject(object: KubeObject, origin: string): void {
    if (isOperators(object)) return;
    const secrets = object.kind === "Secret" ? secretValuesOf(object) : [];
    const texts = this.#inCharts.size > 0 ? [stringifyJson(object), ...secrets] : [];
    const [file] = texts.flatMap((text) => text.match(VALUE) ?? []).flatMap((value) => this.#inCharts.get(value) ?? []);
    if (file) throw refusal(`${file}, which ${object.kind} ${object.metadata.name} is made from,`);
    if (isEncrypted(object) || secrets.some((value) => value.startsWith(START)))
      throw refusal(`${origin}: a value of ${object.kind} ${object.metadata.name}`);
  }

  #isEncryptedFile(content: Buffer | string, name: string): boolean {
    if (!mayBeEncrypted(content)) return false;
    let text = content.toString();
    try {
      if (typeof content !== "string") text = decodeText(content, name);
      return FLAT_METADATA.test(text) || this.#encryptedDocuments(text, name).length > 0;
    } catch {
      // A template, or a file in another format.
      return NESTED_METADATA.test(text);
    }
  }

  #encryptedDocuments(text: string, name: string): Json[] {
    const documents = parseYamlDocuments(text, name, this.#limits).map(({ value }) => value);
    return documents.filter((document) => isEncrypted(document) && !isOperators(document));
  }
}
