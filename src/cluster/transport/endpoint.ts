import { setMaxListeners } from "node:events";
import { TercetError, withoutFinalSlashes } from "../../model/index.ts";
import { isLoopback, proxyFor } from "../../platform/index.ts";
import type { Connection } from "../connection.ts";
import { Credentials, type Login } from "../credentials/credentials.ts";
import { UnreachableError } from "../errors.ts";
import type { Route } from "./dial.ts";
import { Transport } from "./transport.ts";

const DIAL_MS = 20_000;

/** Watches and logs have connections of their own, so that requests never wait behind them. */
export type Lane = "requests" | "streams";

export interface CallLimits {
  /** The deadline of a call, with its retries. A watch or a log must open within it. */
  readonly requestMs: number;
  /** One answer, or one line of a watch or a log. */
  readonly responseBytes: number;
}

/** One API server with its credentials and connections, shared by every identity that is impersonated on it. */
export class Endpoint {
  /** The server's URL without credentials or a final slash. */
  readonly server: string;
  readonly pathPrefix: string;
  /** Compression costs both ends more than it saves on loopback. */
  readonly compress: boolean;
  readonly credentials: Credentials;
  limits: CallLimits;
  readonly #route: Route;
  readonly #closing = new AbortController();
  readonly closed = this.#closing.signal;
  #pools: { cert?: string; key?: string; lanes: Record<Lane, Transport> } | undefined;

  constructor(connection: Connection, limits: CallLimits) {
    if (!/^https?:\/\//i.test(connection.server) || !URL.canParse(connection.server)) {
      throw new TercetError("The cluster's server is not a URL. It should look like https://host:6443.");
    }
    this.limits = limits;
    const { ca, insecure, tlsServerName, proxyUrl } = connection;
    const url = new URL(connection.server);
    this.#route = {
      server: url,
      proxy: proxyFor(url, { proxy: proxyUrl, rules: "go" }),
      tlsServerName,
      tls: { ca, rejectUnauthorized: !insecure },
      timeoutMs: Math.min(limits.requestMs, DIAL_MS),
      closed: this.closed,
    };
    this.pathPrefix = withoutFinalSlashes(url.pathname);
    this.server = url.origin + this.pathPrefix;
    this.compress = !connection.disableCompression && !isLoopback(url);
    this.credentials = new Credentials(connection, { timeoutMs: limits.requestMs, signal: this.closed });
    setMaxListeners(0, this.closed);
  }

  /** A client certificate is bound to its connection, so a new certificate gets new connections. */
  transport(lane: Lane, { cert, key }: Login): Transport {
    if (!this.#pools || this.#pools.cert !== cert || this.#pools.key !== key) {
      for (const transport of Object.values(this.#pools?.lanes ?? {})) transport.retire();
      const route = { ...this.#route, tls: { ...this.#route.tls, cert, key } };
      this.#pools = { cert, key, lanes: { requests: new Transport(route), streams: new Transport(route) } };
    }
    return this.#pools.lanes[lane];
  }

  close(): void {
    this.#closing.abort(new UnreachableError(`The client of the cluster at ${this.server} was closed.`));
    for (const transport of Object.values(this.#pools?.lanes ?? {})) transport.close();
  }
}
