import { Agent, request } from "node:http";
import type { Readable } from "node:stream";
import type { TLSSocket } from "node:tls";
import { dial, type Route, unlessAborted } from "./dial.ts";
import { BrokenError, UnreachableError } from "../errors.ts";
import type { Exchange, Reply } from "./exchange.ts";
import { Http2Link } from "./http2-link.ts";

/** A pool of connections to one server: HTTP/2 where the server offers it, else HTTP/1.1. */
export class Transport {
  readonly #route: Route;
  readonly #links = new Set<Http2Link>();
  readonly #agent = new Agent({ keepAlive: true, timeout: 30_000 });
  #http1: boolean;
  #dialing: Promise<void> | undefined;

  constructor(route: Route) {
    this.#route = route;
    this.#http1 = route.server.protocol === "http:";
    this.#agent.createConnection = (_options, callback) => {
      const done = callback as (error: Error | null, socket?: Readable) => void;
      dial(route, ["http/1.1"]).then((socket) => done(null, socket), done);
      return undefined;
    };
  }

  async send(exchange: Exchange): Promise<Reply> {
    for (;;) {
      exchange.signal.throwIfAborted();
      if (this.#http1) return this.#sendHttp1(exchange);
      for (const link of this.#links) {
        if (!link.hasRoom) continue;
        exchange.beforeSend?.();
        return link.send(exchange);
      }
      this.#dialing ??= this.#addLink().finally(() => {
        this.#dialing = undefined;
      });
      await unlessAborted(this.#dialing, exchange.signal);
    }
  }

  /** Lets what is under way finish. Idle connections time out by themselves. */
  retire(): void {
    for (const link of this.#links) link.retire();
  }

  close(): void {
    for (const link of this.#links) link.destroy();
    this.#agent.destroy();
  }

  async #addLink(): Promise<void> {
    const socket = await dial(this.#route, ["h2", "http/1.1"]);
    if ((socket as TLSSocket).alpnProtocol !== "h2") {
      this.#http1 = true;
      socket.destroy();
      return;
    }
    const link: Http2Link = new Http2Link(this.#route.server.origin, socket, () => this.#links.delete(link));
    await link.greeted(this.#route.timeoutMs);
    if (this.#route.closed.aborted) link.destroy();
    else this.#links.add(link);
  }

  #sendHttp1({ method, path, headers, body, signal, beforeSend }: Exchange): Promise<Reply> {
    const { host, origin } = this.#route.server;
    return new Promise((resolve, reject) => {
      const outgoing = request({ agent: this.#agent, method, path, headers: { ...headers, host }, signal });
      signal.addEventListener("abort", () => reject(signal.reason));
      outgoing.on("error", (error) =>
        reject(error instanceof UnreachableError ? error : new BrokenError(origin, error)),
      );
      outgoing.on("response", (reply) => {
        resolve({ status: reply.statusCode ?? 0, headers: reply.headers, body: reply, cut: () => !reply.complete });
      });
      outgoing.on("socket", () => {
        try {
          beforeSend?.();
          outgoing.end(body);
        } catch (error) {
          reject(error);
          outgoing.destroy();
        }
      });
    });
  }
}
