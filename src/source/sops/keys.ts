import {
  type Application,
  applicationOptions,
  isMarked,
  isObject,
  type KubeObject,
  matchesGlob,
} from "../../model/index.ts";
import type { RepositoryConfig } from "../types.ts";
import type { ServiceRule } from "./metadata.ts";

/** What one project may decrypt with. */
export interface ProjectKeys {
  readonly age: readonly string[];
  /** The packets of each private key, in base64. */
  readonly pgp: readonly string[];
  /** Whether it may use this process's own cloud identity. */
  readonly identity: boolean;
  /** The entries that are named like a key and hold none, as `SECRET/ENTRY`. */
  readonly unreadable: readonly string[];
}

const AGE_KEY = /AGE-SECRET-KEY-(?:PQ-)?1[0-9A-Z]{58}\b/g;
const PGP_BLOCK = /-{5}BEGIN PGP PRIVATE KEY BLOCK-{5}([^]*?)-{5}END/g;

/** A key file that Windows has saved may be in UTF-16. Keys are ASCII, so it is enough to drop the rest. */
const asciiOf = (base64: unknown): string =>
  Buffer.from(String(base64), "base64")
    .toString("latin1")
    .replace(/[^\n -~]/g, "");

const pgpKeysIn = (text: string): string[] =>
  [...text.matchAll(PGP_BLOCK)].map(([, armour = ""]) =>
    armour
      .split("\n")
      .map((line) => line.trim())
      .filter((line) => !line.includes(":") && !/^=.{4}$/.test(line))
      .join(""),
  );

const entriesOf = ({ data }: KubeObject): Map<string, string> =>
  new Map(Object.entries(isObject(data) ? data : {}).map(([name, value]) => [name, asciiOf(value)]));

export function keysOfProject(secrets: readonly KubeObject[] = [], project = ""): ProjectKeys {
  const keys = { age: [] as string[], pgp: [] as string[], identity: false, unreadable: [] as string[] };
  for (const secret of secrets) {
    const entries = entriesOf(secret);
    const projects = (entries.get("projects") ?? "default").split(/[,\n](?![^{]*\})/);
    if (!projects.some((glob) => matchesGlob(glob.trim(), project || "default"))) continue;
    keys.identity ||= entries.get("cloudIdentity")?.trim() === "true";
    for (const [name, text] of entries) {
      const kind = name.endsWith(".agekey") ? "age" : name.endsWith(".asc") && "pgp";
      if (!kind) continue;
      const found = kind === "age" ? (text.match(AGE_KEY) ?? []) : pgpKeysIn(text);
      keys[kind].push(...found);
      if (found.length === 0) keys.unreadable.push(`${secret.metadata.name}/${name}`);
    }
  }
  return keys;
}

/** Whether a render of an application can take in a secret value: by a key, from its destination, or from its parent. */
export function maySeeSecrets(application: Application, { sopsKeys }: RepositoryConfig): boolean {
  const { age, pgp, identity } = keysOfProject(sopsKeys, application.spec.project);
  const { helmValuesFrom, helmLookup } = applicationOptions(application);
  return identity || helmLookup || age.length + pgp.length + helmValuesFrom.length > 0 || isMarked(application);
}

const CLOUD_VARIABLE =
  /^(?:(?:AWS|GOOGLE|GCE|CLOUDSDK|AZURE|IDENTITY|MSI|VAULT|HUAWEICLOUD|SOPS_GCP|SSL_CERT)_|(?:https?|no)_proxy$)/i;

export const cloudVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => CLOUD_VARIABLE.test(name)));

export const isLocalService = (service: string): boolean => service === "age" || service === "pgp";

const AZURE_VAULT = /^https:\/\/[\w-]+\.(?:vault|managedhsm)\.(?:azure\.net|azure\.cn|usgovcloudapi\.net)\/?$/;
const withoutSlash = (address: string): string => address.replace(/\/$/, "");

/** With an identity, every service may be asked, but a token never goes to an address that only the file names. */
export const withIdentity =
  ({ VAULT_ADDR: vault = "" }: NodeJS.ProcessEnv): ServiceRule =>
  (service, addresses) => {
    if (service === "hc_vault") return addresses.every((each) => vault && withoutSlash(each) === withoutSlash(vault));
    if (service === "azure_kv") return addresses.every((each) => AZURE_VAULT.test(each));
    return isLocalService(service) || ["kms", "gcp_kms", "hckms"].includes(service);
  };
