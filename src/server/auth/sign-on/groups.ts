import type { JWTPayload } from "jose";
import { isObject, type Json, stringAt, TercetError, tryParseJson, valueAt } from "../../../model/index.ts";
import type { Client, GroupSource } from "./client.ts";
import { textsIn } from "./config.ts";
import type { Provider } from "./provider.ts";

const TIMEOUT_MS = 15_000;

/** Whether the groups of this ID token are to be asked for. Entra ID leaves them out only where there are too many. */
export const needsGroups = ({ groups }: Client, claims: JWTPayload): boolean =>
  groups?.kind === "userinfo" ||
  (groups?.kind === "graph" &&
    isObject(claims["_claim_sources"]) &&
    Boolean(valueAt(claims, "_claim_names", "groups")));

/** It throws unless the answer is a success, and about this user. */
export async function fetchGroups(
  provider: Pick<Provider, "send" | "verify">,
  { kind, url }: GroupSource,
  user: string,
  accessToken: string,
): Promise<string[]> {
  const isGraph = kind === "graph";
  const reply = await provider.send(url, {
    headers: { authorization: `Bearer ${accessToken}`, ...(isGraph && { "content-type": "application/json" }) },
    ...(isGraph && { method: "POST", body: JSON.stringify({ securityEnabledOnly: true }) }),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const text = await reply.text();
  if (!reply.ok) throw new TercetError(`${url} answered ${reply.status}.`);
  const isSigned = reply.headers.get("content-type")?.startsWith("application/jwt");
  const answer = isSigned ? ((await provider.verify(text, ["sub"])) as Json) : tryParseJson(text);
  if (!isObject(answer)) throw new TercetError(`${url} did not answer with a JSON object.`);
  if (isGraph) return textsIn(answer.value);
  if (stringAt(answer, "sub") !== user) throw new TercetError(`${url} answered about another user.`);
  return textsIn(answer.groups);
}
