import {
  attempt,
  type Json,
  type Limits,
  stringifyJson,
  TercetError,
  tryParseJson,
  withoutFinalSlashes,
} from "../model/index.ts";
import { authorizationOf, isRateLimited, pauseAfter, type RepositoryAccess, send } from "../source/index.ts";

/** A failure that may pass. Any other error needs someone to change something. */
export class Undelivered extends TercetError {
  /** `pauseMs` is how long the service has asked to be left alone. */
  constructor(
    message: string,
    readonly pauseMs = 0,
  ) {
    super(message);
  }
}

export interface Request {
  readonly url: string;
  /** By default, POST. */
  readonly method?: string;
  readonly headers?: Readonly<Record<string, string | undefined>>;
  readonly bearer?: string;
  readonly json?: unknown;
  readonly form?: Readonly<Record<string, string | undefined>>;
  readonly body?: string;
  /** Statuses besides 2xx that the caller deals with. */
  readonly accepts?: readonly number[];
  readonly access?: RepositoryAccess;
  readonly timeoutMs?: number;
}

export interface Answer {
  readonly status: number;
  readonly text: string;
  readonly json: Json | undefined;
}

export interface Connection {
  readonly accessTo: (url: string) => RepositoryAccess;
  readonly limits: Limits;
  readonly signal: AbortSignal;
}

export const TIMEOUT_MS = 20_000;
const MOST_REDIRECTS = 5;

export const joined = (base: string, path: string): string =>
  `${withoutFinalSlashes(base.trim())}/${path.replace(/^\/+/, "")}`;

/** Only a code, since a message may quote an address that holds a token. */
export function unreachable(error: unknown): Undelivered {
  const { code } = (error instanceof AggregateError ? error.errors[0] : error) as { code?: unknown };
  return new Undelivered(`It cannot be reached${typeof code === "string" ? ` (${code})` : ""}.`);
}

function httpUrl(text: string, base?: URL): URL {
  const url = attempt(() => new URL(text.trim(), base));
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new TercetError("Its address is not an https:// or http:// URL.", {
    fix: "Check it, and that the Secret has each $key in it.",
  });
}

function contentOf({ json, form, body }: Request): { type?: string; body?: string } {
  if (json !== undefined) return { type: "application/json", body: stringifyJson(json) };
  if (!form) return { body };
  const filled = Object.entries(form).flatMap(([name, value]): [string, string][] => (value ? [[name, value]] : []));
  return { type: "application/x-www-form-urlencoded", body: String(new URLSearchParams(filled)) };
}

async function exchange(url: URL, request: Request, { accessTo, limits, signal }: Connection): ReturnType<typeof send> {
  const { type, body } = contentOf(request);
  const login = { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) };
  const authorization = authorizationOf(request.bearer ? { bearerToken: request.bearer } : login);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const timeoutMs = request.timeoutMs || TIMEOUT_MS;
  const deadline = setTimeout(abort, timeoutMs);
  signal.addEventListener("abort", abort);
  try {
    return await send(url, request.access ?? accessTo(url.origin), {
      method: (request.method ?? "POST") as "POST",
      headers: { "user-agent": "tercet", "content-type": type, authorization, ...request.headers },
      body: body || undefined,
      signal: stop.signal,
      maxBytes: limits.fileBytes,
      tooLarge: () => new TercetError("Its answer is larger than tercet.limits.fileBytes."),
    });
  } catch (error) {
    if (error instanceof TercetError) throw error;
    throw stop.signal.aborted ? new Undelivered(`It did not answer within ${timeoutMs / 1000} s.`) : unreachable(error);
  } finally {
    clearTimeout(deadline);
    signal.removeEventListener("abort", abort);
  }
}

/** One request. An error quotes neither the address nor the answer: either may hold a token. */
export async function request(first: Request, connection: Connection): Promise<Answer> {
  let [url, next] = [httpUrl(first.url), first];
  for (let hops = 0; hops <= MOST_REDIRECTS; hops++) {
    const reply = await exchange(url, next, connection);
    const { status, headers } = reply;
    const text = reply.body.toString();
    if (status < 300 || first.accepts?.includes(status)) return { status, text, json: tryParseJson(text) };
    const said = `It answered ${status}.`;
    if (isRateLimited(reply) || status >= 500 || status === 408)
      throw new Undelivered(said, pauseAfter(reply, Date.now()));
    if (status >= 400 || typeof headers.location !== "string") {
      const fix = [401, 403].includes(status)
        ? "Check the token and its rights."
        : "Check the address, the recipient and the template.";
      throw new TercetError(said, { fix });
    }
    const target = httpUrl(headers.location, url);
    if (target.origin !== url.origin)
      throw new TercetError("It redirects to another server.", { fix: "Write the new address." });
    [url, next] = [
      target,
      status === 303 ? { ...next, method: "GET", json: undefined, form: undefined, body: undefined } : next,
    ];
  }
  throw new TercetError(`It redirects more than ${MOST_REDIRECTS} times.`);
}
