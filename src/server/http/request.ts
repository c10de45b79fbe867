import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { RequestRefused } from "../../api/index.ts";
import type { Limits } from "../../model/index.ts";
import { type Call, exhausted } from "../gate.ts";

export type BodyLimit = "apiBodyBytes" | "loginBodyBytes";

export const bodyLimitOf = (call: Pick<Call, "public">): BodyLimit => (call.public ? "loginBodyBytes" : "apiBodyBytes");

export async function receive(context: Context, limits: Limits, limit: BodyLimit): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of context.req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > limits[limit]) throw exhausted("The body's size", limits, limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** Aborts when the client has gone. */
export function endingOf(context: Context): AbortController {
  const ending = new AbortController();
  (context.env as Partial<HttpBindings> | undefined)?.outgoing?.once("close", () => ending.abort());
  return ending;
}

/** What a call fails with after its client has gone is no fault of the server. */
export const brokenOff = (): RequestRefused => new RequestRefused("unavailable", "The request was broken off.");
