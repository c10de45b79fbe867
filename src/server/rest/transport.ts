import { type Context, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { RequestRefused } from "../../api/index.ts";
import { type Json, JSON_MEASURES, jsonExcess, type Limits, stringifyJson, tryParseJson } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import { type Call, type CallContext, exhausted, type Gate } from "../gate.ts";
import { setSession, tokenOf } from "../http/cookies.ts";
import { type BodyLimit, bodyLimitOf, brokenOff, endingOf, receive } from "../http/request.ts";
import { addressOf } from "../http/senders.ts";
import { isLongList } from "../long-list.ts";
import { errorReply } from "./errors.ts";
import { fieldFilter } from "./fields.ts";
import { partsOf } from "./parts.ts";
import type { Route } from "./route.ts";
import { streamReply } from "./stream.ts";

const JSON_TYPE = { "content-type": "application/json" };

async function bodyOf(context: Context, limits: Limits, limit: BodyLimit): Promise<Json | undefined> {
  const text = (await receive(context, limits, limit)).toString();
  const excess = jsonExcess(text, limits);
  if (excess) throw exhausted(`The body's ${JSON_MEASURES[excess]}`, limits, excess);
  // The parser's own message quotes the body, which may hold a password.
  const json = tryParseJson(text);
  if (json === undefined && text !== "") throw new RequestRefused("invalid", "The body is not valid JSON.");
  return json;
}

/** Serves a table of routes as Argo CD's REST API does. It only translates: the gate decides who may call. */
export function restTransport(routes: readonly Route[], gate: Gate, log: Log): Hono {
  async function handle(context: Context, route: Route, ending: AbortController): Promise<Response> {
    const writes = route.method !== "GET";
    if (writes && !/^application\/json\s*(?:;|$)/i.test(context.req.header("content-type") ?? "")) {
      return context.text("Invalid content type: every request but GET needs Content-Type: application/json\n", 415);
    }
    const call: Call = {
      name: `${route.method} ${context.req.path}`,
      given: (json) => ({ search, json }),
      token: tokenOf(context),
      address: addressOf(context),
      public: route.public,
      safe: route.safe,
      writes,
      read: async () => (writes ? bodyOf(context, gate.limits(), bodyLimitOf(route)) : undefined),
    };
    const search = new URL(context.req.url).searchParams;
    const filter = fieldFilter(search.get("fields"));
    const ofHttp = { params: context.req.param(), search, signal: ending.signal };
    const run = (admitted: CallContext): unknown =>
      route.handle({ ...admitted, ...ofHttp, setSession: (token) => setSession(context, token) });
    if (!route.streams) {
      const reply = (await gate.call(call, run)) ?? {};
      const body = isLongList(reply) ? ReadableStream.from(partsOf(reply, filter)) : stringifyJson(filter(reply));
      return context.body(body, 200, JSON_TYPE);
    }
    const items = (await gate.stream(call, ending, run)) as AsyncIterable<unknown>;
    const events = context.req.header("accept")?.includes("text/event-stream") ?? false;
    return streamReply(items, { events, filter, ending, log });
  }

  const app = new Hono();
  const refuse = (context: Context, error: unknown): Response => {
    const { status, body } = errorReply(error, log);
    return context.body(stringifyJson(body), status as ContentfulStatusCode, JSON_TYPE);
  };
  for (const route of routes) {
    app.on(route.method, route.path, async (context) => {
      const ending = endingOf(context);
      try {
        return await handle(context, route, ending);
      } catch (error) {
        const gone = ending.signal.aborted;
        ending.abort();
        return refuse(context, gone ? brokenOff() : error);
      }
    });
  }
  return app.all("/api/*", (context) => refuse(context, new RequestRefused("missing", "Not Found")));
}
