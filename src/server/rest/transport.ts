import type { HttpBindings } from "@hono/node-server";
import { type Context, Hono } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Caller, Identity } from "../../access/index.ts";
import { RequestRefused } from "../../api/index.ts";
import {
  type Json,
  JSON_MEASURES,
  jsonExcess,
  type Limits,
  overLimit,
  parseJson,
  stringifyJson,
} from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import type { Authenticator } from "../auth/authenticator.ts";
import { setSession, tokenOf } from "../http/cookies.ts";
import { errorReply } from "./errors.ts";
import { fieldFilter } from "./fields.ts";
import type { Route, RouteRequest } from "./route.ts";
import { addressOf, SenderRates } from "../http/senders.ts";
import { streamReply } from "./stream.ts";

export interface TransportOptions {
  readonly authenticator: Authenticator;
  readonly limits: () => Limits;
  readonly log: Log;
  readonly readOnly: boolean;
}

const JSON_TYPE = { "content-type": "application/json" };
const READ_ONLY = "This server runs with --read-only, and changes nothing. Make the change in Git, or through Argo CD.";
const EXPIRY_CHECK_MS = 5000;

const exhausted = (what: string, limits: Limits, name: keyof Limits): RequestRefused =>
  new RequestRefused("exhausted", overLimit(what, limits, name).message);

const sessionEnded = (): RequestRefused => new RequestRefused("unauthenticated", "the session has ended");

async function bodyOf(
  context: Context,
  limits: Limits,
  limit: "apiBodyBytes" | "loginBodyBytes",
): Promise<Json | undefined> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of context.req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > limits[limit]) throw exhausted("The body's size", limits, limit);
    chunks.push(chunk);
  }
  const text = Buffer.concat(chunks).toString();
  const excess = jsonExcess(text, limits);
  if (excess) throw exhausted(`The body's ${JSON_MEASURES[excess]}`, limits, excess);
  try {
    return size === 0 ? undefined : parseJson(text);
  } catch {
    // The parser's own message quotes the body, which may hold a password.
    throw new RequestRefused("invalid", "The body is not valid JSON.");
  }
}

/** Serves a table of routes as Argo CD's REST API does. Nothing but a public route runs without a caller. */
export function restTransport(routes: readonly Route[], options: TransportOptions): Hono {
  const { authenticator, limits, log, readOnly } = options;
  const rates = new SenderRates();
  const streams = new Map<string, number>();

  async function identify(context: Context, route: Route): Promise<Identity | undefined> {
    const token = tokenOf(context);
    const optional = route.public || authenticator.anonymous;
    if (!token && !optional) throw new RequestRefused("unauthenticated", "no session information");
    if (!token) return undefined;
    return optional ? authenticator.identify(token).catch(() => undefined) : authenticator.identify(token);
  }

  /** A stream ends with its token, or with any permission that it was opened on. */
  async function openStream(
    context: Context,
    route: Extract<Route, { stream: unknown }>,
    request: RouteRequest,
    sender: string,
    ending: AbortController,
  ): Promise<Response> {
    const count = (change: number): void => {
      const open = (streams.get(sender) ?? 0) + change;
      if (open > 0) streams.set(sender, open);
      else streams.delete(sender);
    };
    if ((streams.get(sender) ?? 0) >= limits().streamsPerCaller)
      throw exhausted("This caller's number of streams", limits(), "streamsPerCaller");
    const granted: Parameters<Caller["may"]>[] = [];
    let opening = true;
    const may: Caller["may"] = (...access) => {
      const allowed = request.caller.may(...access);
      if (allowed && opening) granted.push(access);
      return allowed;
    };
    const checkToken = (): void => {
      if (!authenticator.admits(request.client.identity)) ending.abort(sessionEnded());
    };
    const stopListening = authenticator.directory.onChange(() => {
      checkToken();
      if (!granted.every((access) => request.caller.may(...access)))
        ending.abort(new RequestRefused("denied", "permission denied"));
    });
    const timer = setInterval(checkToken, EXPIRY_CHECK_MS);
    count(1);
    const release = (): void => {
      count(-1);
      clearInterval(timer);
      stopListening();
    };
    if (ending.signal.aborted) release();
    else ending.signal.addEventListener("abort", release);
    const items = await route.stream({ ...request, caller: { name: request.caller.name, may } });
    opening = false;
    const events = context.req.header("accept")?.includes("text/event-stream") ?? false;
    return streamReply(items, { events, filter: fieldFilter(request.query.get("fields")), ending, log });
  }

  async function handle(context: Context, route: Route, ending: AbortController): Promise<Response> {
    const writes = route.method !== "GET";
    if (writes && !/^application\/json\s*(?:;|$)/i.test(context.req.header("content-type") ?? "")) {
      return context.text("Invalid content type: every request but GET needs Content-Type: application/json\n", 415);
    }
    const address = addressOf(context);
    const admit = (sender: string): void => {
      if (!rates.admits(sender, limits().apiCallsPerSecond, Date.now()))
        throw exhausted("This caller's number of requests a second", limits(), "apiCallsPerSecond");
    };
    const identity = await identify(context, route).catch((error: unknown) => {
      admit(address);
      throw error;
    });
    const sender = identity ? `${identity.kind} ${identity.subject}` : address;
    admit(sender);
    if (readOnly && writes && !route.safe) throw new RequestRefused("denied", READ_ONLY);
    const body = writes ? await bodyOf(context, limits(), route.public ? "loginBodyBytes" : "apiBodyBytes") : undefined;
    // A body may take minutes to arrive.
    if (writes && !route.public && !authenticator.admits(identity)) throw sessionEnded();
    const request: RouteRequest = {
      caller: authenticator.callerFor(identity),
      params: context.req.param(),
      query: new URL(context.req.url).searchParams,
      body,
      signal: ending.signal,
      client: { address, identity, setSession: (token) => setSession(context, token) },
    };
    if ("stream" in route) return openStream(context, route, request, sender, ending);
    const reply: unknown = await route.reply(request);
    if (writes && !route.public) log.info({ user: request.caller.name }, `${route.method} ${context.req.path}`);
    return context.body(stringifyJson(fieldFilter(request.query.get("fields"))(reply ?? {})), 200, JSON_TYPE);
  }

  const app = new Hono();
  const refuse = (context: Context, error: unknown): Response => {
    const { status, body } = errorReply(error, log);
    return context.body(stringifyJson(body), status as ContentfulStatusCode, JSON_TYPE);
  };
  for (const route of routes) {
    app.on(route.method, route.path, async (context) => {
      const ending = new AbortController();
      (context.env as Partial<HttpBindings> | undefined)?.outgoing?.once("close", () => ending.abort());
      try {
        return await handle(context, route, ending);
      } catch (error) {
        const gone = ending.signal.aborted;
        ending.abort();
        return refuse(context, gone ? new RequestRefused("unavailable", "The request was broken off.") : error);
      }
    });
  }
  return app.all("/api/*", (context) => refuse(context, new RequestRefused("missing", "Not Found")));
}
