import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";

export interface Exchange {
  readonly method: string;
  readonly path: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer | undefined;
  /** Ends the exchange, also after its reply has begun. */
  readonly signal: AbortSignal;
  /** Called at the last moment before anything is sent. It may throw. */
  readonly beforeSend: (() => void) | undefined;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
  /** After the body's end: whether it was cut short, which Node does not always report as an error. */
  cut(): boolean;
}
