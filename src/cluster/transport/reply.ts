import { constants } from "node:buffer";
import type { IncomingHttpHeaders } from "node:http";
import { createGunzip } from "node:zlib";
import { DEFAULT_LIMITS, isObject, type JsonObject, overLimit, stringAt, tryParseJson } from "../../model/index.ts";
import type { Endpoint } from "./endpoint.ts";
import { ApiError, BrokenError, UnreachableError } from "../errors.ts";
import type { Reply } from "./exchange.ts";

/** A reply that has been read to its end. */
export interface Answer {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly text: string;
}

const CUT_SHORT = "the answer was cut short";
const TEXT_SHOWN = 200;

type Peer = Pick<Endpoint, "server" | "limits">;

const tooLarge = ({ server, limits: { responseBytes } }: Peer): Error =>
  new UnreachableError(
    overLimit(`An answer of the cluster at ${server}`, { ...DEFAULT_LIMITS, responseBytes }, "responseBytes").message,
  );

/** The text is made piece by piece. Buffers of a whole list leave holes in memory that the process never gives back. */
export function readAnswer(reply: Reply, peer: Peer): Promise<Answer> {
  const { status, headers, body } = reply;
  const mostBytes = Math.min(peer.limits.responseBytes, constants.MAX_STRING_LENGTH);
  const unzipped = headers["content-encoding"] === "gzip" ? body.pipe(createGunzip()) : undefined;
  return new Promise((resolve, reject) => {
    let [text, size] = ["", 0];
    const fail = (error: Error): void => {
      reject(error);
      body.destroy();
      unzipped?.destroy();
    };
    const broken = (cause: unknown): void => fail(new BrokenError(peer.server, cause));
    const ended = (): void => (reply.cut() ? broken(CUT_SHORT) : resolve({ status, headers, text }));
    body.on("error", broken).on("close", () => body.readableEnded || broken(CUT_SHORT));
    // A proxy may call an empty body gzip.
    unzipped?.on("error", (error) => (body.readableDidRead ? broken(error) : ended()));
    (unzipped ?? body)
      .setEncoding("utf8")
      .on("data", (piece: string) => {
        size += Buffer.byteLength(piece);
        if (size > mostBytes) fail(tooLarge(peer));
        else text += piece;
      })
      .on("end", ended);
    if (body.destroyed) broken(CUT_SHORT);
  });
}

/** The lines of a reply as they arrive, without their line feeds. */
export async function* readLines(reply: Reply, peer: Peer): AsyncGenerator<string> {
  const { server, limits } = peer;
  let partial = "";
  try {
    for await (const chunk of reply.body.setEncoding("utf8")) {
      const lines = (chunk as string).split("\n");
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? "";
      yield* lines;
      if (partial.length > limits.responseBytes) break;
    }
  } catch (error) {
    throw new BrokenError(server, error);
  }
  if (partial.length > limits.responseBytes) throw tooLarge(peer);
  if (reply.cut()) throw new BrokenError(server, CUT_SHORT);
  if (partial) yield partial;
}

export function jsonOf(text: string, server: string): JsonObject {
  const value = tryParseJson(text);
  if (isObject(value)) return value;
  throw new UnreachableError(`${server} did not answer with JSON. Check that it is a Kubernetes API server.`);
}

export function errorOf({ status, headers, text }: Answer, server: string): Error {
  if (status === 401) {
    const message = `The cluster at ${server} refused the credentials (Unauthorized). Log in again, or renew them.`;
    return new ApiError(status, { message }, "no-access");
  }
  const body = tryParseJson(text);
  if (stringAt(body, "kind") === "Status") return new ApiError(status, body);
  const excerpt = text.startsWith("<") ? "" : text.replace(/\s+/g, " ").trim().slice(0, TEXT_SHOWN);
  const message = `The cluster at ${server} answered ${status}${excerpt ? `: ${excerpt}` : "."}`;
  // A gateway in between says 502 or 504 when it does not know what became of the request. Its 404, which lacks the API
  // server's Audit-Id, means that it has no route, and not that an object is gone.
  const isGateways = status === 502 || status === 504 || (status === 404 && !headers["audit-id"]);
  return isGateways ? new UnreachableError(message) : new ApiError(status, { message }, "no-access");
}

/** The wait that the server asks for, if it does. */
export function retryAfterMs(headers: IncomingHttpHeaders): number | undefined {
  const value = headers["retry-after"] ?? "";
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}
