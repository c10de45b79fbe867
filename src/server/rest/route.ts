import type { Caller, Identity } from "../../access/index.ts";
import type { Json } from "../../model/index.ts";

/** The connection, for the routes that deal with logins. */
interface Client {
  readonly address: string;
  readonly identity: Identity | undefined;
  /** Sets the session cookie, or with no token clears it. */
  setSession(token: string | undefined): void;
}

export interface RouteRequest {
  readonly caller: Caller;
  /** Decoded. */
  readonly params: Readonly<Record<string, string>>;
  readonly query: URLSearchParams;
  /** Nothing for an empty body. */
  readonly body: Json | undefined;
  /** Aborts when the client has gone, or its token has ended. */
  readonly signal: AbortSignal;
  readonly client: Client;
}

interface Addressed {
  readonly method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  /** The whole path, with `:name` for a parameter. */
  readonly path: string;
  /** Without this, a caller must have logged in, or anonymous access must be on. The handler checks the rest. */
  readonly public?: true;
  /** It changes nothing in any cluster, whatever its method, so a read-only server answers it too. */
  readonly safe?: true;
}

/** A route of the API. Errors are thrown: a `RequestRefused` chooses its status, and the transport writes it. */
export type Route = Addressed &
  (
    | { reply(request: RouteRequest): Promise<unknown> | object }
    /** Each item goes out as `{result}`, a line or an event. An error before the promise resolves gets its own status. */
    | { stream(request: RouteRequest): Promise<AsyncIterable<unknown>> }
  );
