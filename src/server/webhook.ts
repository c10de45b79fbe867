import { type Context, Hono } from "hono";
import { type Limits, overLimit } from "../model/index.ts";
import { type PullRequestEvent, type Push, readWebhook } from "../source/index.ts";
import { addressOf, SenderRates } from "./http/senders.ts";

export interface WebhookOptions {
  /** The decoded argocd-secret. */
  secrets(): Readonly<Record<string, string | undefined>>;
  limits(): Limits;
  onPush(push: Push): void;
  onPullRequest(event: PullRequestEvent): void;
}

const STATUS = { webhookBytes: 413, webhooksInFlightBytes: 503, webhooksPerSecond: 429 } as const;
const SUBJECT = {
  webhookBytes: "The body's size",
  webhooksInFlightBytes: "The size of all webhooks in flight",
  webhooksPerSecond: "This sender's number of webhooks a second",
};

/** `POST /`, to be mounted at /api/webhook. It needs no login, and can only ask for a refresh. */
export function webhookRoutes(options: WebhookOptions): Hono {
  const rates = new SenderRates();
  let inFlight = 0;

  async function receive(context: Context): Promise<Response> {
    const limits = options.limits();
    const refuse = (name: keyof typeof STATUS): Response =>
      context.text(overLimit(SUBJECT[name], limits, name).message, STATUS[name]);
    const sender = addressOf(context);
    if (!rates.admits(sender, limits.webhooksPerSecond, Date.now())) return refuse("webhooksPerSecond");
    if (Number(context.req.header("content-length")) > limits.webhookBytes) return refuse("webhookBytes");

    const chunks: Uint8Array[] = [];
    let size = 0;
    try {
      for await (const chunk of context.req.raw.body?.values({ preventCancel: true }) ?? []) {
        size += chunk.length;
        inFlight += chunk.length;
        if (size > limits.webhookBytes) return refuse("webhookBytes");
        if (inFlight > limits.webhooksInFlightBytes) return refuse("webhooksInFlightBytes");
        chunks.push(chunk);
      }
    } catch {
      return context.text("The body was cut off.", 400);
    } finally {
      inFlight -= size;
    }
    const request = { header: (name: string) => context.req.header(name), body: Buffer.concat(chunks) };
    const delivery = readWebhook(request, options.secrets(), limits);
    if (delivery.outcome === "push") options.onPush(delivery.push);
    else if (delivery.outcome === "pull-request") options.onPullRequest(delivery.event);
    else return context.text(delivery.reason, delivery.outcome === "ignored" ? 200 : 400);
    return context.text("Accepted.");
  }

  return new Hono()
    .post("/", receive)
    .all("/", (context) => context.text("Send webhooks with POST.", 405, { allow: "POST" }));
}
