import { request as plainRequest, type IncomingMessage } from "node:http";
import { request as secureRequest } from "node:https";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { REFUSALS, RequestRefused } from "../../api/index.ts";
import {
  isBareDenial,
  isCertificateFailure,
  messageOf,
  numberAt,
  stringAt,
  stringifyJson,
  tryParseJson,
  valueAt,
  withoutStop,
} from "../../model/index.ts";
import { trusting } from "../../platform/index.ts";
import type { Server } from "./login.ts";

export type Query = Readonly<Record<string, string | number | boolean | undefined | readonly (string | number)[]>>;

/** Longer than any render or refresh that the server waits for. */
const SILENCE_MS = 660_000;

function refusal(code: number | undefined, message: string, { url, renewal }: Server): RequestRefused {
  const reasons = Object.keys(REFUSALS) as RequestRefused["reason"][];
  const reason = reasons.find((each) => REFUSALS[each].code === code) ?? "unknown";
  if (reason === "denied" && isBareDenial(message))
    return new RequestRefused(reason, `${message}, or it does not exist.`);
  if (reason !== "unauthenticated") return new RequestRefused(reason, message);
  const fix = `Run "tercet login ${url}${renewal ? " --sso" : ""}", or use the kubeconfig with --core.`;
  return new RequestRefused(reason, `${withoutStop(message)}.`, { fix });
}

const brokenOff = ({ url }: Server, error: unknown): RequestRefused =>
  new RequestRefused("unavailable", `The connection to ${url} broke off: ${messageOf(error)}.`);

async function* linesOf(response: IncomingMessage, server: Server, signal: AbortSignal): AsyncIterable<string> {
  // The connection may also fail after the reader has left, which is no error.
  const lines = createInterface({ input: response.on("error", () => {}) }).on("error", () => {});
  try {
    yield* lines;
  } catch (error) {
    if (!signal.aborted) throw brokenOff(server, error);
  } finally {
    response.destroy();
  }
}

/** The REST API of one server. */
export class Http {
  /** It moves to HTTPS when the same address asks for that. */
  server: Server;
  #renewing: Promise<void> | undefined;

  constructor(server: Server) {
    this.server = server;
  }

  async call<T>(method: string, path: string, query: Query = {}, body?: unknown): Promise<T> {
    const reply = tryParseJson(await this.#text(await this.#send(method, path, query, body)));
    if (reply === undefined)
      throw new RequestRefused("unknown", `${this.server.url} did not answer with JSON. Is it a Tercet server?`);
    return reply as T;
  }

  async stream<T>(path: string, query: Query, signal: AbortSignal): Promise<AsyncIterable<T>> {
    const [response, { server }] = [await this.#send("GET", path, query, undefined, signal), this];
    response.setTimeout(0);
    return (async function* () {
      for await (const line of linesOf(response, server, signal)) {
        const item = tryParseJson(line);
        if (valueAt(item, "error"))
          throw refusal(numberAt(item, "error", "grpc_code"), stringAt(item, "error", "message") ?? "", server);
        if (item) yield valueAt(item, "result") as T;
      }
    })();
  }

  /** Calls that are made at once share one renewal: a refresh token may work only once. */
  #renew(): Promise<void> {
    this.#renewing ??= (async () => {
      this.server = await (await import("./sign-on.ts")).renewed(this.server);
    })().finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  #text(response: IncomingMessage): Promise<string> {
    return text(response).catch((error: unknown) => Promise.reject(brokenOff(this.server, error)));
  }

  async #send(
    method: string,
    path: string,
    query: Query,
    body: unknown,
    signal?: AbortSignal,
  ): Promise<IncomingMessage> {
    if (this.server.renewal) await this.#renew();
    const { url, token, insecure, ca } = this.server;
    const pairs = Object.entries(query).flatMap(([name, values = []]) =>
      [values].flat().map((value): [string, string] => [name, String(value)]),
    );
    const target = `${url}${path}${pairs.length ? `?${new URLSearchParams(pairs).toString()}` : ""}`;
    const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method, headers, signal, ...trusting(ca), rejectUnauthorized: !insecure, timeout: SILENCE_MS };
      const request = (url.startsWith("https:") ? secureRequest : plainRequest)(target, options, resolve);
      request.on("timeout", () => request.destroy(new Error("it does not answer")));
      request.on("error", reject).end(body === undefined ? undefined : stringifyJson(body));
    }).catch((error: unknown) => {
      const advice = isCertificateFailure(messageOf(error))
        ? "Give its certificate with --server-crt, or pass --insecure."
        : "To use the kubeconfig instead, pass --core.";
      throw new RequestRefused("unavailable", `Cannot reach ${url}: ${messageOf(error)}. ${advice}`);
    });
    if (response.statusCode === 200) return response;
    const content = await this.#text(response);
    if (url.startsWith("http:") && response.headers.location === target.replace("http:", "https:")) {
      this.server = { ...this.server, url: url.replace("http:", "https:") };
      return this.#send(method, path, query, body, signal);
    }
    const error = tryParseJson(content);
    const fallback = [502, 503, 504].includes(response.statusCode ?? 0) ? REFUSALS.unavailable.code : undefined;
    throw refusal(
      numberAt(error, "code") ?? fallback,
      stringAt(error, "message") ?? `${url} answered ${response.statusCode}: ${content.slice(0, 200).trim()}`,
      this.server,
    );
  }
}
