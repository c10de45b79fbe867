import type * as z from "zod";
import type { ApplicationRef } from "../../api/index.ts";
import type { CallContext } from "../gate.ts";
import { applicationIn, bodyAs, queryAs } from "./parameters.ts";

export interface RouteRequest extends CallContext {
  /** Decoded. */
  readonly params: Readonly<Record<string, string>>;
  readonly search: URLSearchParams;
  /** Aborts when the client has gone, or its token has ended. */
  readonly signal: AbortSignal;
  /** Sets the session cookie, or with no token clears it. */
  readonly setSession: (token: string | undefined) => void;
}

interface Declaration<Query extends z.ZodRawShape = z.ZodRawShape, Body = unknown, Result = unknown> {
  /** These two are as in the gate's `Call`. */
  readonly public?: true;
  readonly safe?: true;
  readonly query?: Query;
  readonly body?: z.ZodType<Body>;
  /** With these two, the OpenAPI document describes the route. */
  readonly summary?: string;
  readonly result?: z.ZodType<Result>;
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export interface Route extends Declaration {
  readonly method: Method;
  /** The whole path, with `:name` for a parameter. */
  readonly path: string;
  readonly streams?: true;
  handle(request: RouteRequest): unknown;
}

/** A request whose query and body have been checked. `ref` is the application that it names, if it names one. */
type Checked<Query extends z.ZodRawShape, Body> = RouteRequest & {
  readonly query: z.infer<z.ZodObject<Query>>;
  readonly body: Body;
  readonly ref: ApplicationRef;
};

/** One entry of the table. Errors are thrown: a `RequestRefused` chooses its status, and the transport writes it. */
export function route<Query extends z.ZodRawShape, Body, Result>(
  address: `${Method} ${string}`,
  declared: Declaration<Query, Body, Result>,
  reply: (request: Checked<Query, Body>) => NoInfer<Result | Promise<Result>>,
): Route {
  const [method, path] = address.split(" ") as [Method, string];
  const handle = (request: RouteRequest): unknown =>
    reply({
      ...request,
      query: queryAs(request.search, declared.query ?? ({} as Query)),
      body: (declared.body && bodyAs(request.json, declared.body)) as Body,
      ref: applicationIn(request.params, request.search, request.json),
    });
  return { ...declared, method, path, handle };
}

/** Each item goes out as `{result}`, a line or an event. An error before the promise resolves gets its own status. */
export function streamRoute<Query extends z.ZodRawShape, Item>(
  address: `GET ${string}`,
  declared: Declaration<Query, never, Item>,
  open: (request: Checked<Query, never>) => Promise<AsyncIterable<NoInfer<Item>>>,
): Route {
  return { ...route<Query, never, unknown>(address, declared, open), streams: true };
}
