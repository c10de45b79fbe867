import type { Context } from "hono";
import { RequestRefused } from "../../api/index.ts";
import { type JsonObject, valueAt, withValuesAt } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import type { Call, CallContext, Gate } from "../gate.ts";
import { setSession, tokenOf } from "../http/cookies.ts";
import { bodyLimitOf, brokenOff, endingOf, receive } from "../http/request.ts";
import { addressOf } from "../http/senders.ts";
import { encoded } from "./encoded.ts";
import type { Route, RouteRequest } from "../rest/route.ts";
import { asRest, auditName } from "./as-rest.ts";
import { type Method, methods, routeFor } from "./protocol.ts";
import { WRITE_BACKS, withRefresh, withUnseen } from "./read-back.ts";
import { readRequest } from "./read.ts";
import { reply } from "./reply.ts";

type Shared = Omit<RouteRequest, "params" | "search" | "json">;

/** The items, until the signal aborts. Its reason is thrown, unless that only says that the stream is over. */
async function* untilAborted<T>(items: AsyncIterable<T>, signal: AbortSignal): AsyncIterable<T> {
  const iterator = items[Symbol.asyncIterator]();
  let interrupt = (): void => {};
  signal.addEventListener("abort", () => {
    interrupt();
    iterator.return?.().catch(() => {});
  });
  while (!signal.aborted) {
    const result = await new Promise<IteratorResult<T> | void>((resolve, reject) => {
      interrupt = resolve;
      iterator.next().then(resolve, reject);
    });
    if (!result || result.done) break;
    yield result.value;
  }
  if (signal.aborted && !(signal.reason instanceof DOMException)) throw signal.reason;
}

/**
 * Serves a table of REST routes as Argo CD's gRPC and gRPC-web do. It only translates: the gate decides who may call.
 * connect's router is not used, because it decodes a body before anything can ask who has sent it.
 */
export function grpcTransport(routes: readonly Route[], gate: Gate, log: Log): (context: Context) => Promise<Response> {
  const served = new Map(
    methods.map((each) => [`${each.service}/${each.name}`, [each, routeFor(each, routes)] as const]),
  );

  function find(name: string): [Method, Route] {
    const [method, route] = served.get(name) ?? [];
    if (!method || !route) throw new RequestRefused("unsupported", `This server has no method ${name}.`);
    return [method, route];
  }

  /** A caller who may not read the object cannot be writing it back, and a missing one is the update's to report. */
  async function completed(name: string, request: JsonObject, shared: Shared): Promise<JsonObject> {
    const writeBack = WRITE_BACKS[name];
    const path = writeBack?.spec.split(".") ?? [];
    const sent = valueAt(request, ...path);
    if (!writeBack || !sent) return request;
    const query = Object.entries(writeBack.query).map(([key, at]) => [key, valueAt(request, ...at.split(".")) ?? ""]);
    const [method, route] = find(name.replace(/\w+$/, "Get"));
    try {
      const stored = await route.handle({
        ...shared,
        ...asRest(method, route, Object.fromEntries(query) as JsonObject),
      });
      return withValuesAt(request, [{ path, value: withUnseen(writeBack.type, valueAt(stored, "spec") ?? {}, sent) }]);
    } catch (error) {
      if (error instanceof RequestRefused && ["denied", "missing", "invalid"].includes(error.reason)) return request;
      throw error;
    }
  }

  async function* answers(context: Context, ending: AbortController): AsyncIterable<Uint8Array> {
    const name = context.req.path.slice(1);
    const [method, route] = find(name);
    let request: JsonObject = {};
    const call: Call = {
      get name() {
        return auditName(method, request);
      },
      given: () => asRest(method, route, request),
      token: context.req.header("token") || tokenOf(context),
      address: addressOf(context),
      public: route.public,
      safe: route.safe,
      writes: route.method !== "GET",
      async read() {
        const [limits, limit] = [gate.limits(), bodyLimitOf(route)];
        request = await readRequest(method, await receive(context, limits, limit), limits, limit);
        return request;
      },
    };
    const run = async (admitted: CallContext): Promise<unknown> => {
      const shared: Shared = { ...admitted, signal: ending.signal, setSession: (token) => setSession(context, token) };
      return route.handle({
        ...shared,
        ...asRest(method, route, withRefresh(name, await completed(name, request, shared))),
      });
    };
    const items = route.streams
      ? untilAborted((await gate.stream(call, ending, run)) as AsyncIterable<unknown>, ending.signal)
      : [await gate.call(call, run)];
    for await (const item of items) yield encoded(method.reply, item ?? {});
  }

  async function* answersOrError(context: Context): AsyncGenerator<Uint8Array> {
    const ending = endingOf(context);
    try {
      yield* answers(context, ending);
    } catch (error) {
      throw ending.signal.reason instanceof DOMException ? brokenOff() : error;
    } finally {
      ending.abort();
    }
  }

  return (context) => reply(context, answersOrError(context), log);
}
