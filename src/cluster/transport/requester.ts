import type { OutgoingHttpHeaders } from "node:http";
import { isObject, type JsonObject, type KubeObject, stringifyJson, TercetError } from "../../model/index.ts";
import { jitteredBackoff, type Log, sharedTurn, sleep, timeSlices } from "../../platform/index.ts";
import type { Impersonation } from "../connection.ts";
import type { Login } from "../credentials/credentials.ts";
import { BrokenError, UnreachableError } from "../errors.ts";
import { CallScope } from "./call-scope.ts";
import { unlessAborted } from "./dial.ts";
import type { CallLimits, Endpoint, Lane } from "./endpoint.ts";
import type { Reply } from "./exchange.ts";
import { type Answer, errorOf, jsonOf, readAnswer, readLines, retryAfterMs } from "./reply.ts";

/** One try of a request, for metrics. */
export interface RequestInfo {
  readonly server: string;
  readonly method: string;
  /** With its query, and without the server's path prefix. */
  readonly path: string;
  /** 0 where no answer came. */
  readonly code: number;
  /** For a watch or a log, the time until it opened. */
  readonly ms: number;
}

export interface ClusterOptions extends Partial<CallLimits> {
  readonly log?: Log;
  /** Refuses every write but a dry run. Each client that is made from this one does so too. */
  readonly readOnly?: boolean;
  /** Called just before each try of a write that is not a dry run. It throws to stop the write. */
  readonly beforeWrite?: () => void;
  /** Is given each such write, which settles when it is answered or given up. */
  readonly onWrite?: (write: Promise<unknown>) => void;
  readonly onRequest?: (info: RequestInfo) => void;
}

/** Lets writes through only while their writer has the right to make them. */
export type Fence = Required<Pick<ClusterOptions, "beforeWrite">> & Pick<ClusterOptions, "onWrite">;

export interface Call {
  readonly method?: string;
  readonly path: string;
  readonly headers?: OutgoingHttpHeaders;
  readonly body?: unknown;
  /** It may change the cluster, so it is fenced, and repeated only where it is known not to have happened. */
  readonly writes?: boolean;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

export interface StreamCall extends Call {
  readonly onOpen?: () => void;
  /** How long the stream may say nothing before it counts as dead. For ever, unless given. */
  readonly silenceMs?: number;
}

export type ReviewKind = `SelfSubject${"" | "Access" | "Rules"}Review`;

const MOST_TRIES = 10;
const MOST_BROKEN_TRIES = 4;

/** Makes calls as one identity, and gives each its credentials, its deadline and its retries. */
export class Requester {
  readonly endpoint: Endpoint;
  readonly options: ClusterOptions;
  readonly #headers: OutgoingHttpHeaders;

  constructor(endpoint: Endpoint, options: ClusterOptions, impersonate: Impersonation | undefined) {
    this.endpoint = endpoint;
    this.options = options;
    this.#headers = { accept: "application/json", "user-agent": "tercet", ...impersonationHeaders(impersonate) };
  }

  async json(call: Call): Promise<JsonObject> {
    return jsonOf((await this.answer(call)).text, this.endpoint.server);
  }

  /** An object or a Status. Anything else must not pass for one, nor for the success of a write. */
  async object(call: Call): Promise<KubeObject> {
    const value = await this.json(call);
    if (typeof value.kind === "string") return value as KubeObject;
    throw new UnreachableError(`${this.endpoint.server} did not answer with a Kubernetes object.`);
  }

  /** Asks the server about these very credentials, and gives the answer's status. It changes nothing. */
  async review(kind: ReviewKind, spec?: object): Promise<JsonObject> {
    const apiVersion = `${kind === "SelfSubjectReview" ? "authentication" : "authorization"}.k8s.io/v1`;
    const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
    const { status } = await this.json({ method: "POST", path, body: { apiVersion, kind, spec } });
    return isObject(status) ? status : {};
  }

  /** A successful answer, or 304. Anything else is thrown. */
  async answer(call: Call): Promise<Answer> {
    const scope = new CallScope(this.endpoint, call);
    try {
      const answer = this.#retrying(call, scope, "requests", (reply) => readAnswer(reply, this.endpoint));
      if (call.writes) this.options.onWrite?.(answer);
      return await answer.finally(sharedTurn);
    } finally {
      scope.release();
    }
  }

  async *lines(call: StreamCall): AsyncGenerator<string> {
    const scope = new CallScope(this.endpoint, call);
    try {
      const reply = await this.#retrying(call, scope, "streams", (opened) => opened);
      scope.allow(call.silenceMs);
      call.onOpen?.();
      const slice = timeSlices();
      for await (const line of readLines(reply, this.endpoint)) {
        await slice();
        scope.signal.throwIfAborted();
        scope.extend();
        yield line;
      }
      scope.signal.throwIfAborted();
    } catch (error) {
      throw scope.signal.aborted ? scope.signal.reason : error;
    } finally {
      scope.abort();
      scope.release();
    }
  }

  async #retrying<T>(call: Call, scope: CallScope, lane: Lane, read: (reply: Reply) => T | Promise<T>): Promise<T> {
    const { credentials, server } = this.endpoint;
    const { signal } = scope;
    // A login may wait for a person. It has a deadline of its own, and the call's starts again after it.
    const afterLogin = <R>(login: Promise<R>): Promise<R> => {
      scope.allow(undefined);
      return unlessAborted(login, signal).finally(() => scope.allow(call.timeoutMs ?? this.endpoint.limits.requestMs));
    };
    let renewed = false;
    for (let tries = 1; ; tries++) {
      const login = credentials.valid ?? (await afterLogin(credentials.load()));
      let refusal: Answer;
      try {
        const reply = await this.#send(call, login, lane, signal);
        if (reply.status < 300 || reply.status === 304) return await read(reply);
        refusal = await readAnswer(reply, this.endpoint);
      } catch (error) {
        signal.throwIfAborted();
        const safe = error instanceof BrokenError && (error.unprocessed || !call.writes);
        if (!safe || tries >= MOST_BROKEN_TRIES) throw error;
        await sleep(jitteredBackoff(tries, 50, 1000), signal);
        continue;
      }
      if (refusal.status === 401 && !renewed) {
        renewed = true;
        if (await afterLogin(credentials.renew(login))) continue;
      }
      const wait = waitBeforeRetry(call, refusal, tries);
      if (wait === undefined || wait >= scope.msLeft) throw errorOf(refusal, server);
      await sleep(wait, signal);
    }
  }

  async #send(call: Call, login: Login, lane: Lane, signal: AbortSignal): Promise<Reply> {
    const { method = "GET", path } = call;
    const { log, readOnly, beforeWrite, onRequest } = this.options;
    if (readOnly && call.writes) throw new TercetError(`Tercet runs read-only, so it did not send ${method} ${path}.`);
    const body = call.body === undefined ? undefined : Buffer.from(stringifyJson(call.body));
    const headers = {
      ...this.#headers,
      ...(login.authorization && { authorization: login.authorization }),
      ...(this.endpoint.compress && lane === "requests" && { "accept-encoding": "gzip" }),
      ...(body && { "content-type": "application/json", "content-length": body.length }),
      ...call.headers,
    };
    const beforeSend = call.writes ? beforeWrite : undefined;
    const exchange = { method, path: this.endpoint.pathPrefix + path, headers, body, signal, beforeSend };
    const started = performance.now();
    let code = 0;
    try {
      const reply = await this.endpoint.transport(lane, login).send(exchange);
      code = reply.status;
      return reply;
    } finally {
      const info = { server: this.endpoint.server, method, path, code, ms: performance.now() - started };
      log?.debug(info, "Kubernetes request");
      onRequest?.(info);
    }
  }
}

/** A 429 was not acted on, whatever the call. A server error leaves that open, so no write is repeated after one. */
function waitBeforeRetry(call: Call, { status, headers }: Answer, tries: number): number | undefined {
  if (tries >= MOST_TRIES) return undefined;
  const asked = retryAfterMs(headers);
  if (status === 429) return (asked ?? 0) + jitteredBackoff(tries, 100, asked === undefined ? 5000 : 500);
  if (status < 500 || call.writes || tries >= MOST_BROKEN_TRIES) return undefined;
  // To a dry run, a server error is often the very answer: a webhook is down, or a value has the wrong type.
  return asked ?? (call.method ? undefined : jitteredBackoff(tries, 50, 1000));
}

function impersonationHeaders(impersonate: Impersonation | undefined): OutgoingHttpHeaders {
  if (!impersonate) return {};
  const { user, uid, groups = [], extra = {} } = impersonate;
  // The server takes an empty name for no impersonation, and would act with our own rights.
  if (user.trim() === "") throw new TercetError("The user to impersonate has no name.");
  const headers: OutgoingHttpHeaders = { "impersonate-user": headerText(user) };
  if (uid) headers["impersonate-uid"] = headerText(uid);
  if (groups.length > 0) headers["impersonate-group"] = groups.map(headerText);
  for (const [key, values] of Object.entries(extra)) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values.map(headerText);
  }
  return headers;
}

/** Node writes headers as Latin-1 and the server reads UTF-8. Over HTTP/2, Node drops an invalid header in silence. */
function headerText(text: string): string {
  if (/\p{Cc}/u.test(text) || text !== text.trim()) {
    throw new TercetError(`Cannot impersonate ${JSON.stringify(text)}: it has control characters or outer spaces.`);
  }
  return Buffer.from(text).toString("latin1");
}
