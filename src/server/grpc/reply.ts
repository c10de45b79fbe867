import { encodeEnvelope } from "@connectrpc/connect/protocol";
import { trailerFlag, trailerSerialize } from "@connectrpc/connect/protocol-grpc-web";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { Log } from "../../platform/index.ts";
import { errorReply } from "../rest/errors.ts";

/** nginx takes 4 KiB of headers from a server, unless it is told otherwise. */
const MESSAGE_BYTES = 3000;

/** Only what gRPC requires is escaped, since over gRPC-web the argocd CLI prints the text as it comes. */
function headerText(message: string): string {
  let text = "";
  for (const character of Buffer.from(message).toString()) {
    if (text.length > MESSAGE_BYTES) return `${text}...`;
    text += /[ -$&-~]/.test(character) ? character : encodeURIComponent(character);
  }
  return text;
}

function failureOf(error: unknown, log: Log, web: boolean): Record<string, string> {
  const { code, message } = errorReply(error, log).body;
  return { "grpc-status": String(code), "grpc-message": headerText(web ? message.replaceAll("\n", " ") : message) };
}

/**
 * Writes messages as the client reads them, and then the status: in trailers, or for gRPC-web in a last frame.
 * The argocd CLI does not read that frame, so an error before the first message goes into the headers too.
 */
export async function reply(context: Context, messages: AsyncIterator<Uint8Array>, log: Log): Promise<Response> {
  const web = /^application\/grpc-web/i.test(context.req.header("content-type") ?? "");
  let status: Record<string, string> = { "grpc-status": "0" };
  const next = (): Promise<Uint8Array | undefined> =>
    messages.next().then(
      (result) => (result.done ? undefined : result.value),
      (error: unknown) => void (status = failureOf(error, log, web)),
    );
  const first = await next();
  async function* frames(): AsyncIterable<Uint8Array> {
    for (let message = first; message; message = await next()) yield encodeEnvelope(0, message);
    if (web) yield encodeEnvelope(trailerFlag, trailerSerialize(new Headers(status)));
    else (context.env as HttpBindings).outgoing.addTrailers(status);
  }
  return context.body(ReadableStream.from(frames()), 200, {
    "content-type": web ? "application/grpc-web+proto" : "application/grpc+proto",
    "x-accel-buffering": "no",
    ...(web && "grpc-message" in status && status),
  });
}
