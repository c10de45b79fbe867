import { Code, ConnectError } from "@connectrpc/connect";
import { compressionGzip } from "@connectrpc/connect-node";
import { pipe, transformDecompressEnvelope, transformSplitEnvelope } from "@connectrpc/connect/protocol";
import { RequestRefused } from "../../api/index.ts";
import { JSON_MEASURES, jsonExcess, type JsonObject, type Limits, stringAt, TercetError } from "../../model/index.ts";
import { walkValues } from "../../protobuf/index.ts";
import { exhausted } from "../gate.ts";
import type { BodyLimit } from "../http/request.ts";
import { codec, type Method, protocol } from "./protocol.ts";

const SLICE_BYTES = 64 * 1024;

/** The splitter makes all the messages of a slice at once, and an empty one takes only five bytes. */
async function* slicesOf(body: Buffer): AsyncIterable<Uint8Array> {
  for (let at = 0; at < body.length; at += SLICE_BYTES) yield body.subarray(at, at + SLICE_BYTES);
}

/** The messages of a body, held to the limits of a JSON body before any is decoded. */
async function messagesIn(body: Buffer, type: string, limits: Limits, limit: BodyLimit): Promise<Uint8Array[]> {
  const most = Math.min(limits[limit], 2 ** 32 - 1);
  const envelopes = pipe(
    slicesOf(body),
    transformSplitEnvelope(most),
    transformDecompressEnvelope(compressionGzip, most),
  );
  const tooMany = (measure: keyof typeof JSON_MEASURES): RequestRefused =>
    exhausted(`The body's ${JSON_MEASURES[measure]}`, limits, measure);
  const messages: Uint8Array[] = [];
  let [size, values] = [0, 0];
  for await (const { data } of envelopes) {
    size += data.length;
    if (size > most) throw exhausted("The body's size", limits, limit);
    walkValues(protocol.message(type), data, (message, bytes) => {
      const json = message?.name === "RawJson" && bytes ? embeddedIn(bytes) : "";
      const excess = jsonExcess(json, limits);
      if (excess) throw tooMany(excess);
      // Many texts may each be within the limit. A comma inside a string counts too, which errs on the safe side.
      for (const character of json) values += Number(",[{".includes(character));
      if (++values > limits.documentNodes) throw tooMany("documentNodes");
    });
    messages.push(data);
  }
  return messages;
}

const embeddedIn = (bytes: Uint8Array): string =>
  Buffer.from(stringAt(codec.decode("RawJson", bytes), "text") ?? "", "base64").toString();

/** An upload is a query and then the chunks of a file. Its route takes them as one chunk. */
function joined(parts: readonly JsonObject[]): JsonObject {
  const chunks = parts.map((part) => Buffer.from(stringAt(part, "chunk", "chunk") ?? "", "base64"));
  return { query: parts[0]?.query ?? {}, chunk: { chunk: Buffer.concat(chunks).toString("base64") } };
}

/** A request as JSON. A parser's own message is dropped, since it may quote a password. */
export async function readRequest(method: Method, body: Buffer, limits: Limits, limit: BodyLimit): Promise<JsonObject> {
  try {
    const messages = await messagesIn(body, method.request, limits, limit);
    if (!method.uploads && messages.length !== 1)
      throw new RequestRefused("invalid", `${method.name} takes one message, and got ${messages.length}.`);
    const parts = messages.map((message) => codec.decode(method.request, message));
    return method.uploads ? joined(parts) : (parts[0] ?? {});
  } catch (error) {
    if (error instanceof TercetError) throw error;
    if (error instanceof ConnectError && error.code === Code.ResourceExhausted)
      throw exhausted("The body's size", limits, limit);
    throw new RequestRefused("invalid", `The body is not a valid ${method.request} in protobuf, plain or with gzip.`);
  }
}
