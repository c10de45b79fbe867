import {
  attempt,
  decodeText,
  isObject,
  type Json,
  type JsonObject,
  type Limits,
  own,
  readDocuments,
  stringAt,
} from "../../model/index.ts";

export const CIPHERTEXT = "ENC[AES256_GCM,";
const STARTS = [Buffer.from(CIPHERTEXT), Buffer.from(CIPHERTEXT, "utf16le").subarray(0, -1)];
const ENV_METADATA = /^sops_mac=ENC\[/m;
export const INI_METADATA = /^\[sops\][ \t]*$/m;

/** As sops names them. `binary` is a file that was encrypted whole. */
type Format = "yaml" | "json" | "binary" | "dotenv" | "ini";

/** A stretch of a file: what one run of sops has written, or a plain document, which has no format. */
export interface Part {
  readonly format?: Format;
  /** The text of each document. */
  readonly texts: readonly string[];
  /** None for an env file or an INI file. */
  readonly documents: readonly Json[];
}

export interface EncryptedPart extends Part {
  readonly format: Format;
}

export const isEncryptedPart = (part: Part): part is EncryptedPart => part.format !== undefined;

export const mayBeEncrypted = (content: Buffer | string): boolean =>
  typeof content === "string" ? content.includes(CIPHERTEXT) : STARTS.some((start) => content.includes(start));

/** An operator in the cluster decrypts these. */
export const isOperators = (document: Json): boolean => stringAt(document, "kind")?.endsWith("SopsSecret") ?? false;

const macOf = (document: Json | undefined): string | undefined => stringAt(document, "sops", "mac");

export const isEncrypted = (document: Json): boolean => macOf(document)?.startsWith(CIPHERTEXT) ?? false;

const isOpaque = (document: Json): document is JsonObject =>
  isObject(document) && Object.keys(document).length === 2 && typeof document.data === "string";

/** An encrypted document without a kind is skipped, as a plain one is. Nothing shows what an opaque one holds. */
export const mayHoldManifests = ({ documents }: Part): boolean =>
  documents.some((document) => own(document, "kind") !== undefined || isOpaque(document));

function formatOf(document: Json, text: string): Format | undefined {
  if (!isEncrypted(document) || isOperators(document)) return undefined;
  if (!text.trimStart().startsWith("{")) return "yaml";
  return isOpaque(document) ? "binary" : "json";
}

function documentParts(text: string, name: string, limits: Limits): Part[] {
  const parts: { format?: Format; texts: string[]; documents: Json[] }[] = [];
  for (const { value, section } of readDocuments(text, name, limits)) {
    const [format, last] = [formatOf(value, section.text), parts.at(-1)];
    // One MAC covers all the documents that were encrypted together.
    if (format === "yaml" && last?.format === "yaml" && macOf(last.documents[0]) === macOf(value)) {
      last.texts.push(section.text);
      last.documents.push(value);
    } else parts.push({ format, texts: [section.text], documents: [value] });
  }
  return parts;
}

/** The parts of a file that SOPS has encrypted, found by their metadata. Nothing for any other file. */
export function partsOf(content: Buffer | string, name: string, limits: Limits): Part[] | undefined {
  if (!mayBeEncrypted(content)) return undefined;
  const decoded = typeof content === "string" ? content : attempt(() => decodeText(content, name));
  const text = decoded?.replace(/\r\n?/g, "\n") ?? "";
  if (ENV_METADATA.test(text)) return [{ format: "dotenv", texts: [text], documents: [] }];
  if (INI_METADATA.test(text)) return [{ format: "ini", texts: [text], documents: [] }];
  // What does not parse is a template, or a file in another format.
  const parts = attempt(() => documentParts(text, name, limits));
  return parts?.some(isEncryptedPart) ? parts : undefined;
}
