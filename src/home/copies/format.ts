import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import {
  hashJson,
  isObject,
  type KubeObject,
  objectsAt,
  parseJson,
  stringAt,
  stringifyJson,
  TercetError,
} from "../../model/index.ts";

const VERSION = 1;
const KEY = "objects.json.gz";
const TYPE_LABEL = "tercet.dev/secret-type";
const TYPE = "deleted-objects";
const OWNER_LABEL = "tercet.dev/deleted-from";
const OWNER_ANNOTATION = "tercet.dev/application";
const SIZE_ANNOTATION = "tercet.dev/bytes";

/** A Secret holds 1 MiB. */
const MOST_PACKED_BYTES = 1_000_000;
const MOST_UNPACKED_BYTES = 32 * 1024 * 1024;
/** Each Secret counts as at least this much, so that the limits on size bound their number too. */
const LEAST_BYTES = 16 * 1024;

export const ALL_COPIES = `${TYPE_LABEL}=${TYPE}`;
export const NO_COPIES = `${TYPE_LABEL}!=${TYPE}`;

/** Whose objects they were, and where. It is enough to restore them once the Application is gone. */
export interface Origin {
  readonly name: string;
  readonly namespace: string;
  readonly uid?: string;
  readonly project: string;
  readonly destination: { readonly server: string; readonly namespace?: string };
  /** The destination's name, if it had one: a server may have several Secrets, each with its own rights. */
  readonly cluster?: string;
}

export interface Copy {
  readonly object: KubeObject;
  /** It went with its Namespace. */
  readonly contained?: boolean;
}

/** What one Secret holds. */
export interface Bundle {
  readonly origin: Origin;
  readonly cause: "prune" | "cascade";
  /** To the millisecond. */
  readonly at: string;
  /** Of an Application that is being deleted, as its state holds it. */
  readonly activity?: string;
  readonly copies: readonly Copy[];
}

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

type Owner = Pick<Origin, "name" | "namespace">;

/** A name may be too long for a label. */
const ownerId = ({ name, namespace }: Owner): string => digest(`${namespace}/${name}`);

export const copiesOf = (owner: Owner): string => `${ALL_COPIES},${OWNER_LABEL}=${ownerId(owner)}`;
export const holdsCopies = ({ metadata }: KubeObject): boolean => metadata.labels?.[TYPE_LABEL] === TYPE;
export const ownerOf = ({ metadata }: KubeObject): string => metadata.labels?.[OWNER_LABEL] ?? "";
export const sizeOf = ({ metadata }: KubeObject): number =>
  Math.max(LEAST_BYTES, Number(metadata.annotations?.[SIZE_ANNOTATION]) || 0);

/** What a restore would put back. A new status calls for no new copy. */
export function contentOf({ status: _status, metadata, ...rest }: KubeObject): string {
  const { uid, labels, annotations } = metadata;
  return hashJson([uid, labels, annotations, rest]);
}

/** The same contents get the same name for a day, so that a deletion which is tried again and again crowds nothing out. */
function secretFor({ origin, cause, at, copies }: Bundle, packed: Buffer): KubeObject {
  const versions = [cause, at.slice(0, "YYYY-MM-DD".length), ...copies.map(({ object }) => contentOf(object))];
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: {
      name: `tercet-deleted-${ownerId(origin)}-${digest(versions.join())}`,
      labels: { [TYPE_LABEL]: TYPE, [OWNER_LABEL]: ownerId(origin) },
      annotations: {
        [OWNER_ANNOTATION]: `${origin.namespace}/${origin.name}`,
        [SIZE_ANNOTATION]: String(packed.length),
      },
    },
    type: `tercet.dev/${TYPE}`,
    immutable: true,
    data: { [KEY]: packed.toString("base64") },
  };
}

/** Some copies and their Secret. An object that is too large for any has none. */
export interface Packed {
  readonly copies: readonly Copy[];
  readonly secret?: KubeObject;
}

/** As few Secrets as will hold a bundle, one at a time. */
export async function* pack(bundle: Bundle): AsyncIterable<Packed> {
  const { copies } = bundle;
  const text = Buffer.from(stringifyJson({ version: VERSION, ...bundle }));
  const packed = text.length <= MOST_UNPACKED_BYTES ? await promisify(gzip)(text) : undefined;
  if (packed && packed.length <= MOST_PACKED_BYTES) yield { copies, secret: secretFor(bundle, packed) };
  else if (copies.length <= 1) yield { copies };
  else {
    const half = Math.ceil(copies.length / 2);
    yield* pack({ ...bundle, copies: copies.slice(0, half) });
    yield* pack({ ...bundle, copies: copies.slice(half) });
  }
}

const hasTexts = (value: unknown, ...paths: string[]): boolean =>
  paths.every((path) => stringAt(value, ...path.split(".")) !== undefined);

/** It throws for a Secret that is damaged or of a later format, and quotes nothing of it. */
export async function unpack(secret: KubeObject): Promise<Bundle> {
  const what = `The Secret ${secret.metadata.name}`;
  const packed = Buffer.from(stringAt(secret, "data", KEY) ?? "", "base64");
  const stored: unknown = await promisify(gunzip)(packed, { maxOutputLength: MOST_UNPACKED_BYTES })
    .then((text) => parseJson(text.toString()))
    .catch(() => undefined);
  if (isObject(stored) && typeof stored.version === "number" && stored.version > VERSION)
    throw new TercetError(`${what} was written by a later Tercet (format ${stored.version}). Upgrade to read it.`);
  const isWhole =
    hasTexts(stored, "at", "cause", "origin.name", "origin.namespace", "origin.project", "origin.destination.server") &&
    isObject(stored) &&
    Array.isArray(stored.copies) &&
    objectsAt(stored, "copies").filter((copy) => hasTexts(copy.object, "apiVersion", "kind", "metadata.name"))
      .length === stored.copies.length;
  if (!isWhole) throw new TercetError(`${what} is damaged, so the copies in it cannot be read.`);
  return stored as unknown as Bundle;
}
