import { STATUS_CODES } from "node:http";
import { stringifyJson } from "../../model/index.ts";
import type { Log } from "../../platform/index.ts";
import { errorReply } from "./errors.ts";

const KEEP_ALIVE_MS = 15_000;

export interface StreamOptions {
  /** Server-sent events, in place of one JSON object a line. */
  readonly events: boolean;
  readonly filter: (reply: unknown) => unknown;
  /** Aborting it ends the stream, with the reason as its last word. The stream aborts it when it ends by itself. */
  readonly ending: AbortController;
  readonly log: Log;
}

/** Writes items as the client reads them, so a slow client makes no backlog here. */
export function streamReply(items: AsyncIterable<unknown>, { events, filter, ending, log }: StreamOptions): Response {
  const iterator = items[Symbol.asyncIterator]();
  const frame = (value: unknown): Buffer =>
    Buffer.from(events ? `data: ${stringifyJson(value)}\n\n` : `${stringifyJson(value)}\n`);
  const failure = (error: unknown): Buffer => {
    const { status, body } = errorReply(error, log);
    return frame({
      error: { grpc_code: body.code, http_code: status, message: body.message, http_status: STATUS_CODES[status] },
    });
  };
  let open = true;
  const finish = (): void => {
    open = false;
    ending.abort();
    iterator.return?.().catch(() => {});
  };
  const body = new ReadableStream<Uint8Array>({
    start(stream) {
      const comment = (): void => stream.enqueue(Buffer.from(":\n\n"));
      const keepAlive = events ? setInterval(comment, KEEP_ALIVE_MS) : undefined;
      if (events) comment();
      const end = (): void => {
        clearInterval(keepAlive);
        if (!open) return;
        const reason: unknown = ending.signal.reason;
        if (!(reason instanceof DOMException)) stream.enqueue(failure(reason));
        finish();
        stream.close();
      };
      if (ending.signal.aborted) end();
      else ending.signal.addEventListener("abort", end);
    },
    async pull(stream) {
      try {
        const { done, value } = await iterator.next();
        if (done) ending.abort();
        else if (open) stream.enqueue(frame(filter({ result: value })));
      } catch (error) {
        ending.abort(error);
      }
    },
    cancel: finish,
  });
  const type = events ? "text/event-stream" : "application/json";
  return new Response(body, {
    headers: { "content-type": type, "x-accel-buffering": "no" },
  });
}
