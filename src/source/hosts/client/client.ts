import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import * as z from "zod";
import {
  attempt,
  displayUrl,
  formatDuration,
  hashJson,
  isCertificateFailure,
  JSON_MEASURES,
  type Json,
  jsonExcess,
  type Limits,
  messageOf,
  overLimit,
  stringifyJson,
  TercetError,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { type Reply, send } from "../../fetch/access/http.ts";
import { authorizationOf, locationOf, type RepositoryAccess } from "../../fetch/access/index.ts";
import { ifNotFound, NotFound, RateLimited } from "./errors.ts";
import { headerOf, isRateLimited, pauseAfter } from "./rate-limit.ts";

type Method = "GET" | "POST" | "PUT" | "PATCH";
export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

export interface HostOptions {
  /** What paths are appended to. No request goes to another origin. */
  readonly baseUrl: string;
  /** Sent with every request. They hold the credentials. */
  readonly headers: Readonly<Record<string, string | undefined>>;
  /** Only its TLS and proxy settings count. */
  readonly access: RepositoryAccess;
  readonly limits: Limits;
  readonly signal?: AbortSignal;
  readonly timeoutSeconds?: number;
  /** Whether a reply may be kept, and confirmed by its ETag the next time. */
  readonly keeps?: (reply: Reply) => boolean;
}

const MOST_REDIRECTS = 5;
const MOST_TRIES = 3;
/** A longer pause is the caller's, who can do other work meanwhile. */
const LONGEST_SLEEP_MS = 5000;
const UNSTATED_PAUSE_MS = 60_000;

// Both go by the credentials, so sets that share a token share its limit, and nobody gets another's reply.
const pausedUntil = new LRUCache<string, number>({ max: 1000 });
const kept = new LRUCache<string, Reply>({
  maxSize: 32 * 1024 * 1024,
  sizeCalculation: ({ body }) => body.length + 2048,
});

export function parseApiUrl(text: string): URL {
  const url = attempt(() => new URL(text));
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new TercetError(`${JSON.stringify(displayUrl(text))} is not an https:// or http:// URL.`);
}

/** For a name inside a path. `slashed` keeps the slashes of a file or a branch. */
export const named = encodeURIComponent;
export const slashed = (path: string): string => path.split("/").map(named).join("/");

const shown = (address: string | URL): string => displayUrl(String(address)).replace(/\?.*/s, "");

/** A JSON API. An error names the address and the status, and never quotes a reply, which may echo a token. */
export class HostClient {
  readonly limits: Limits;
  readonly #options: HostOptions;
  readonly #base: URL;
  readonly #headers: HostOptions["headers"];
  readonly #identity: string;

  constructor(options: HostOptions) {
    this.limits = options.limits;
    this.#options = options;
    this.#base = parseApiUrl(options.baseUrl);
    const authorization = options.headers.authorization ?? authorizationOf(locationOf(options.baseUrl)?.login ?? {});
    this.#headers = { "user-agent": "tercet", accept: "application/json", ...options.headers, authorization };
    this.#identity = hashJson([this.#base.origin, this.#headers]);
  }

  async get<T>(path: string, shape: z.ZodType<T>, query?: Query): Promise<T> {
    return this.read(await this.request("GET", path, query), shape);
  }

  /** False for a 404. A web page in the place of JSON is an error. */
  async has(path: string, query?: Query): Promise<boolean> {
    return (
      (await this.get(path, z.union([z.object({}), z.array(z.unknown())]), query).catch(ifNotFound())) !== undefined
    );
  }

  async post<T>(path: string, body: Json, shape: z.ZodType<T>): Promise<T> {
    return this.read(await this.request("POST", path, {}, body), shape);
  }

  /** Throws unless the host answers with success. */
  async request(method: Method, path: string, query: Query = {}, body?: Json): Promise<Reply> {
    let url = new URL(this.#base.origin + withoutFinalSlashes(this.#base.pathname) + path);
    for (const [key, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(key, String(value));
    for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
      const reply = await this.#withinRate(method, url, body);
      const location = headerOf(reply, "location");
      const redirects = method === "GET" ? [301, 302, 303, 307, 308] : [307, 308];
      if (!location || !redirects.includes(reply.status)) return successful(reply);
      const target = URL.canParse(location, url.href) ? new URL(location, url) : undefined;
      // Without the credentials, a list there would lack what is private.
      if (target?.origin !== url.origin) {
        throw new TercetError(
          `${shown(url)} redirects to another server, ${target?.origin ?? "which it does not name"}.`,
          {
            fix: "If the API has moved there, write its new address.",
          },
        );
      }
      url = target;
    }
    throw new TercetError(`${shown(url)} redirects more than ${MOST_REDIRECTS} times. Check the address.`);
  }

  read<T>({ url, body }: Reply, shape: z.ZodType<T>): T {
    const text = new TextDecoder().decode(body);
    const excess = jsonExcess(text, this.limits);
    if (excess) throw overLimit(`${shown(url)}: the reply's ${JSON_MEASURES[excess]}`, this.limits, excess);
    const value: unknown = attempt(() => JSON.parse(text));
    const result = shape.safeParse(value);
    if (result.success) return result.data;
    const [issue] = result.error.issues;
    const fault =
      value === undefined ? "it is not JSON" : `${issue?.path.join(".") || "its top level"}: ${issue?.message}`;
    throw new TercetError(
      `${shown(url)} gave a reply of the wrong shape (${fault}). Check the address and the server.`,
    );
  }

  async #withinRate(method: Method, url: URL, body?: Json): Promise<Reply> {
    for (let tries = 1; ; tries++) {
      const until = pausedUntil.get(this.#identity) ?? 0;
      const wait = until - Date.now();
      if (wait > LONGEST_SLEEP_MS) throw new RateLimited(url.origin, until);
      if (wait > 0) await sleep(wait, undefined, { signal: this.#options.signal });
      const reply = await this.#send(method, url, body);
      const now = Date.now();
      const pause = pauseAfter(reply, now);
      if (pause) pausedUntil.set(this.#identity, now + pause);
      if (!isRateLimited(reply)) return reply;
      if (pause === undefined || tries === MOST_TRIES)
        throw new RateLimited(url.origin, now + (pause || UNSTATED_PAUSE_MS));
    }
  }

  async #send(method: Method, url: URL, body?: Json): Promise<Reply> {
    const { access, limits, signal, keeps, timeoutSeconds = limits.requestSeconds } = this.#options;
    signal?.throwIfAborted();
    const key = `${this.#identity} ${url.href}`;
    const known = method === "GET" ? kept.get(key) : undefined;
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const deadline = setTimeout(abort, timeoutSeconds * 1000);
    signal?.addEventListener("abort", abort);
    try {
      const reply = await send(url, access, {
        method,
        headers: {
          ...this.#headers,
          "content-type": body === undefined ? undefined : "application/json",
          "if-none-match": known && headerOf(known, "etag"),
        },
        body: body === undefined ? undefined : stringifyJson(body),
        signal: stop.signal,
        maxBytes: limits.fileBytes,
        tooLarge: () => overLimit(`${shown(url)}: the reply's size`, limits, "fileBytes"),
      });
      if (known && reply.status === 304) return { ...known, headers: { link: known.headers.link, ...reply.headers } };
      if (method === "GET" && reply.status === 200 && reply.headers.etag && keeps?.(reply)) kept.set(key, reply);
      else kept.delete(key);
      return reply;
    } catch (error) {
      signal?.throwIfAborted();
      if (error instanceof TercetError) throw error;
      const cause = stop.signal.aborted
        ? `it did not answer within ${formatDuration(timeoutSeconds * 1000)}`
        : messageOf(error instanceof AggregateError ? error.errors[0] : error);
      throw new TercetError(
        `Cannot reach ${shown(url)}: ${cause}.`,
        isCertificateFailure(cause)
          ? { code: "no-access", fix: "Add its CA to argocd-tls-certs-cm." }
          : { fix: "Check the address and the server." },
      );
    } finally {
      clearTimeout(deadline);
      signal?.removeEventListener("abort", abort);
    }
  }
}

function successful(reply: Reply): Reply {
  const { url, status, body } = reply;
  // Azure DevOps sends its sign-in page with 203.
  const refused = [203, 401, 403].includes(status);
  if (status >= 200 && status < 300 && !refused) return reply;
  const message = `${shown(url)} answered ${status}.`;
  if (status === 404)
    throw new NotFound(message, body.length < 65_536 ? attempt(() => JSON.parse(body.toString())) : undefined);
  throw new TercetError(
    message,
    refused
      ? { code: "no-access", fix: "Check the token and its rights." }
      : { fix: "Check the address and the server." },
  );
}
