import { LRUCache } from "lru-cache";
import { hashJson, messageOf, normalizeUrl, problemOf } from "../../model/index.ts";
import type { RepositoryAccess } from "./access/index.ts";

/** How an exchange with a registered repository ended. */
export interface Contact {
  readonly at: number;
  readonly failure?: string;
}

const contacts = new LRUCache<string, Contact>({ max: 10_000 });

/** The credentials are part of it, so that new ones never inherit the result of the old. */
const keyOf = (url: string, access: RepositoryAccess): string =>
  hashJson([normalizeUrl(url), { ...access, certificates: undefined, knownHosts: undefined }]);

/** The latest that this process has had with these credentials, for whatever reason. */
export const lastContact = (url: string, access: RepositoryAccess): Contact | undefined =>
  contacts.get(keyOf(url, access));

/** A missing commit or chart says nothing about the connection. */
const isOfConnection = (error: unknown): boolean =>
  ["no-access", "repository-silent"].includes(problemOf(error)?.code ?? "");

/** Notes how an exchange ends. With `isEntry`, it asks for what every repository has, so any failure counts. */
export async function noted<T>(
  { url, access }: { readonly url: string; readonly access: RepositoryAccess },
  exchange: Promise<T>,
  { isEntry = false } = {},
): Promise<T> {
  if (access.secretNames.length === 0) return exchange;
  try {
    const result = await exchange;
    contacts.set(keyOf(url, access), { at: Date.now() });
    return result;
  } catch (error) {
    if (isEntry || isOfConnection(error))
      contacts.set(keyOf(url, access), { at: Date.now(), failure: messageOf(error) });
    throw error;
  }
}
