import { constants } from "node:buffer";
import type { IncomingHttpHeaders } from "node:http";
import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import { DEFAULT_LIMITS, isObject, type JsonObject, overLimit, stringAt, tryParseJson } from "../../model/index.ts";
import type { Endpoint } from "./endpoint.ts";
import { ApiError, BrokenError, codeOf, UnreachableError } from "../errors.ts";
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

export async function readAnswer(reply: Reply, peer: Peer): Promise<Answer> {
  const { status, headers, body } = reply;
  const maxOutputLength = Math.min(Math.ceil(peer.limits.responseBytes), constants.MAX_STRING_LENGTH);
  let size = 0;
  try {
    const bytes = await new Promise<Buffer>((resolve, reject) => {
      const chunks: Buffer[] = [];
      if (body.destroyed) reject(CUT_SHORT);
      body.on("data", (chunk: Buffer) => {
        size += chunk.length;
        if (size > maxOutputLength) body.destroy();
        else chunks.push(chunk);
      });
      body.on("end", () =>
        reply.cut() || size > maxOutputLength ? reject(CUT_SHORT) : resolve(Buffer.concat(chunks)),
      );
      body.on("error", reject).on("close", () => reject(CUT_SHORT));
    });
    const zipped = headers["content-encoding"] === "gzip" && bytes.length > 0;
    return { status, headers, text: (zipped ? await promisify(gunzip)(bytes, { maxOutputLength }) : bytes).toString() };
  } catch (error) {
    const isLarge = size > maxOutputLength || codeOf(error) === "ERR_BUFFER_TOO_LARGE";
    throw isLarge ? tooLarge(peer) : new BrokenError(peer.server, error);
  }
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
