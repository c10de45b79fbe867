import * as z from "zod";
import { overLimit, TercetError } from "../../../model/index.ts";
import type { Reply } from "../../fetch/access/http.ts";
import type { HostClient, Query } from "./client.ts";
import { NotFound } from "./errors.ts";
import { headerOf } from "./rate-limit.ts";

export const PAGE_SIZE = 100;

interface Page<T> {
  readonly items: T[];
  /** What to change in the query for the next page. */
  readonly next?: Query;
  /** The host does not say whether there is a next page, so the list ends with one that brings nothing new. */
  readonly unsure?: boolean;
}

/** How a host wraps its lists, and points to the next page. `count` is the number of items before this page. */
export type Paging = <T>(
  read: <B>(shape: z.ZodType<B>) => B,
  item: z.ZodType<T>,
  at: { readonly reply: Reply; readonly query: Query; readonly count: number },
) => Page<T>;

/** A list's items are told apart by `key`. */
interface Listing<T> {
  readonly item: z.ZodType<T>;
  readonly key: (item: T) => string | number;
}

/** Only the query of a link is used: behind a proxy it names another address, which must not get the credentials. */
export const queryOf = (link: string): Query => Object.fromEntries(new URLSearchParams(/\?([^#]*)/.exec(link)?.[1]));

export function nextLink(reply: Reply): Query | undefined {
  const links = headerOf(reply, "link")?.matchAll(/<([^<>]*)>([^<]*)/g) ?? [];
  const next = [...links].find(([, , attributes = ""]) => /\brel="?next\b/i.test(attributes));
  return next && queryOf(next[1] ?? "");
}

export const byLink: Paging = (read, item, { reply }) => ({ items: read(z.array(item)), next: nextLink(reply) });

/** Every item of a list, or an error. */
export async function listAll<T>(
  client: HostClient,
  paging: Paging,
  path: string,
  first: Query,
  { item, key }: Listing<T>,
): Promise<T[]> {
  const found = new Map<string | number, T>();
  const asked: { query: Query; count: number }[] = [];
  let count = 0;

  async function readPage(query: Query, before: number): Promise<Page<T>> {
    const reply = await client.request("GET", path, query).catch((error: unknown) => {
      // Only for the first page can a 404 mean that the repository is gone.
      throw error instanceof NotFound && asked.length > 0 ? new TercetError(error.message) : error;
    });
    const page = paging((shape) => client.read(reply, shape), item, { reply, query, count: before });
    for (const each of page.items) found.set(key(each), each);
    return page;
  }

  for (let query = first; ; ) {
    const known = found.size;
    const { items, next, unsure } = await readPage(query, count);
    const nothingNew = found.size === known;
    // A full page that comes twice is from a host that ignores the query, and has more.
    if (!next || (unsure && nothingNew && items.length < PAGE_SIZE)) break;
    const same = Object.entries(next).every(([name, value]) => String(query[name]) === String(value));
    if (same || (nothingNew && items.length > 0 && (unsure || asked.length > found.size))) {
      throw new TercetError(
        `The list ${path} cannot be read to its end: its pages repeat. Check the server and its proxy.`,
      );
    }
    if (asked.push({ query, count }) >= client.limits.hostPages)
      throw overLimit(`The number of pages of ${path}`, client.limits, "hostPages");
    count += items.length;
    query = { ...query, ...next };
  }
  // When an item goes between two requests, another moves up to a page that was already read, and would seem gone too.
  for (const page of asked) await readPage(page.query, page.count);
  return [...found.values()];
}
