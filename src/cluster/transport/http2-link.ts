import { once } from "node:events";
import { type ClientHttp2Session, connect, constants } from "node:http2";
import type { Socket } from "node:net";
import { BrokenError, DeadlineError } from "../errors.ts";
import type { Exchange, Reply } from "./exchange.ts";

const MiB = 1024 * 1024;
const MOST_STREAMS = 100;
const PING_MS = 15_000;
const IDLE_MS = 60_000;

/** One HTTP/2 connection. It counts its streams, because Node queues those over the server's limit in silence. */
export class Http2Link {
  readonly #server: string;
  readonly #socket: Socket;
  readonly #session: ClientHttp2Session;
  readonly #onGone: () => void;
  readonly #pinger = setInterval(() => this.#checkAlive(), PING_MS).unref();
  #streams = 0;
  #limit = MOST_STREAMS;
  #retired = false;
  #awaitingPong = false;
  #lastUsed = Date.now();

  constructor(server: string, socket: Socket, onGone: () => void) {
    this.#server = server;
    this.#socket = socket;
    this.#onGone = onGone;
    this.#session = connect(server, {
      createConnection: () => socket,
      settings: { enablePush: false, initialWindowSize: 4 * MiB },
      // In MiB. The default of 10 refuses streams while a few large objects are on their way.
      maxSessionMemory: 1024,
    })
      // A window this large keeps one slow reader from stalling the other streams.
      .on("connect", () => !this.#session.destroyed && this.#session.setLocalWindowSize(1024 * MiB))
      .on("remoteSettings", ({ maxConcurrentStreams = MOST_STREAMS }) => {
        this.#limit = Math.max(1, Math.min(MOST_STREAMS, maxConcurrentStreams));
      })
      .on("goaway", () => this.retire())
      .on("error", () => this.destroy())
      .on("close", () => this.destroy());
    this.#session.unref();
  }

  /** Resolves once the server has said how many streams it takes. */
  async greeted(timeoutMs: number): Promise<void> {
    const timer = setTimeout(() => this.destroy(), timeoutMs).unref();
    try {
      await Promise.race([once(this.#session, "remoteSettings"), once(this.#session, "close")]);
      if (this.#session.destroyed) throw new Error("the server did not start HTTP/2");
    } catch (error) {
      throw new BrokenError(this.#server, error, true);
    } finally {
      clearTimeout(timer);
    }
  }

  get hasRoom(): boolean {
    return !this.#retired && !this.#session.closed && !this.#session.destroyed && this.#streams < this.#limit;
  }

  send({ method, path, headers, body, signal }: Exchange): Promise<Reply> {
    const stream = this.#session.request({ ":method": method, ":path": path, ...headers }, { endStream: !body });
    if (this.#streams++ === 0) this.#session.ref();
    return new Promise((resolve, reject) => {
      let answered = false;
      const abort = (): void => {
        if (signal.reason instanceof DeadlineError) this.retire();
        stream.close(constants.NGHTTP2_CANCEL);
        stream.destroy();
      };
      const fail = (cause: unknown): void =>
        reject(new BrokenError(this.#server, cause, stream.rstCode === constants.NGHTTP2_REFUSED_STREAM));
      signal.addEventListener("abort", abort);
      stream.on("error", fail);
      stream.on("response", (replyHeaders) => {
        answered = true;
        resolve({
          status: replyHeaders[":status"] ?? 0,
          headers: replyHeaders,
          body: stream,
          cut: () => !!stream.rstCode,
        });
      });
      stream.on("close", () => {
        signal.removeEventListener("abort", abort);
        if (!answered) fail("it closed before the answer");
        this.#release();
      });
      if (body) stream.end(body);
    });
  }

  /** Takes no new stream, and closes after the last one. */
  retire(): void {
    this.#retired = true;
    if (this.#streams === 0) this.destroy();
  }

  destroy(): void {
    clearInterval(this.#pinger);
    this.#onGone();
    this.#retired = true;
    // Deferred, as this may run inside one of the session's own callbacks.
    setImmediate(() => {
      this.#session.destroy(new Error("it was closed"));
      this.#socket.destroy();
    });
  }

  #release(): void {
    this.#lastUsed = Date.now();
    if (--this.#streams > 0) return;
    if (this.#retired) this.destroy();
    else this.#session.unref();
  }

  /** A peer that vanished sends nothing, not even a reset. Only an unanswered ping shows it. */
  #checkAlive(): void {
    if (this.#awaitingPong || (this.#streams === 0 && Date.now() - this.#lastUsed > IDLE_MS)) return this.destroy();
    if (this.#session.closed || this.#session.destroyed) return;
    this.#awaitingPong = true;
    this.#session.ping(() => {
      this.#awaitingPong = false;
    });
  }
}
