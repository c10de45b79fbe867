import {
  attempt,
  DEFAULT_LIMITS,
  JSON_MEASURES,
  jsonExcess,
  type Limits,
  overLimit,
  stringAt,
} from "../../model/index.ts";
import { PROVIDERS, type Provider, type Push, type WebhookRequest } from "./providers.ts";
import type { PullRequestEvent } from "./pull-requests.ts";

export type Delivery =
  | { readonly outcome: "push"; readonly push: Push }
  | { readonly outcome: "pull-request"; readonly event: PullRequestEvent }
  | { readonly outcome: "ignored" | "refused"; readonly reason: string };

type Secrets = Readonly<Record<string, string | undefined>>;

/** Each URL and reference is compared with every application. */
const MOST = { urls: 10, refs: 1000 };

function whyUntrusted(provider: Provider, request: WebhookRequest, secrets: Secrets): string | undefined {
  const keys = provider.keys.join(" and ");
  const own = provider.keys.map((key) => secrets[key] ?? "");
  if (own.some(Boolean)) {
    if (own.some((secret) => /^\$[\w.:-]+$/.test(secret)))
      return `${keys} in argocd-secret refers to a value that was not found.`;
    return provider.verify(request, ...own)
      ? undefined
      : `The ${provider.name} webhook is not signed with ${keys} of argocd-secret.`;
  }
  // Otherwise a sender could get round the secret by posing as another provider.
  const anySet = PROVIDERS.some((other) => other.keys.some((key) => secrets[key]));
  return anySet
    ? `Another provider has a webhook secret, so ${provider.name} needs one too. Set ${keys} in argocd-secret.`
    : undefined;
}

function jsonTextOf({ header, body }: WebhookRequest): string {
  const text = body.toString();
  const isForm = header("content-type")?.startsWith("application/x-www-form-urlencoded") && text.startsWith("payload=");
  return isForm ? (new URLSearchParams(text.split("&", 1)[0]).get("payload") ?? "") : text;
}

/** Verifies a webhook, and only then parses it. `secrets` is the decoded argocd-secret. */
export function readWebhook(request: WebhookRequest, secrets: Secrets, limits: Limits = DEFAULT_LIMITS): Delivery {
  const provider = PROVIDERS.find(({ mark }) => request.header(mark) !== undefined);
  if (!provider) {
    return { outcome: "refused", reason: `This is no webhook of ${PROVIDERS.map(({ name }) => name).join(", ")}.` };
  }
  const untrusted = whyUntrusted(provider, request, secrets);
  if (untrusted) return { outcome: "refused", reason: untrusted };

  const ignored = {
    outcome: "ignored",
    reason: "Ignored: this event is not a push, or a change of a pull request.",
  } as const;
  const event = request.header(provider.eventHeader ?? provider.mark) ?? "";
  const { pushEvents, pullRequests, eventKey } = provider;
  if (pushEvents && ![...pushEvents, ...pullRequests.events].includes(event)) return ignored;
  const text = jsonTextOf(request);
  const excess = jsonExcess(text, limits);
  if (excess)
    return { outcome: "refused", reason: overLimit(`The body's ${JSON_MEASURES[excess]}`, limits, excess).message };
  const body: unknown = attempt(() => JSON.parse(text));
  if (pullRequests.events.includes(eventKey ? (stringAt(body, eventKey) ?? "") : event)) {
    const { success, data } = pullRequests.payload.safeParse(body);
    if (!success)
      return { outcome: "refused", reason: `The body is not a ${provider.name} pull request event in JSON.` };
    return data ? { outcome: "pull-request", event: data } : ignored;
  }
  const { success, data: push } = provider.payload.safeParse(body);
  if (!success) return { outcome: "refused", reason: `The body is not a ${provider.name} push event in JSON.` };
  if (!push) return ignored;
  if (push.urls.length <= MOST.urls && push.refs.length <= MOST.refs) return { outcome: "push", push };
  return { outcome: "refused", reason: `A push may name at most ${MOST.urls} URLs and ${MOST.refs} references.` };
}
