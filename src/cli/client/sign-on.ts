import { decodeJwt } from "jose";
import type * as Oidc from "openid-client";
import { RequestRefused } from "../../api/index.ts";
import { attempt, messageOf, printable } from "../../model/index.ts";
import { fetchWith, isLoopback, trusting } from "../../platform/index.ts";
import { savedLogin, saveLogin, type Server, type SignOn } from "./login.ts";

/** The server's clock may be a little ahead. */
const EARLY_SECONDS = 10;

/** A provider's refusal has its cause in fields, and a failed request in the error before it. */
export function causeOf(error: unknown): string {
  const { error: code, error_description: more, cause } = error as Partial<Oidc.ResponseBodyError>;
  return printable([code, more].filter(Boolean).join(": ") || messageOf(cause instanceof Error ? cause : error));
}

export async function providerOf(server: Server, signOn: SignOn): Promise<Oidc.Configuration> {
  const oidc = await import("openid-client");
  const { issuer, clientId, behindServer } = signOn;
  const send = behindServer ? await fetchWith({ ...trusting(server.ca), rejectUnauthorized: !server.insecure }) : fetch;
  const mayBePlain = isLoopback(new URL(issuer)) || (behindServer && server.url.startsWith("http:"));
  return oidc.discovery(new URL(issuer), clientId, undefined, oidc.None(), {
    [oidc.customFetch]: send as Oidc.CustomFetch,
    execute: mayBePlain ? [oidc.allowInsecureRequests] : [],
  });
}

const isFresh = ({ token = "" }: Server): boolean =>
  (attempt(() => decodeJwt(token).exp) ?? 0) > Date.now() / 1000 + EARLY_SECONDS;

/** The server with an ID token that has not expired. A new one is saved. */
export async function renewed(server: Server): Promise<Server> {
  if (!server.renewal || isFresh(server)) return server;
  // Another command may have used the refresh token up, and saved the next.
  const saved = (): Server | undefined => [savedLogin()].find((each) => each?.url === server.url && each.renewal);
  const { token, renewal = server.renewal } = saved() ?? server;
  if (isFresh({ ...server, token })) return { ...server, token, renewal };
  try {
    const oidc = await import("openid-client");
    const reply = await oidc.refreshTokenGrant(await providerOf(server, renewal), renewal.refreshToken);
    if (!reply.id_token) throw new Error("the provider gave no ID token");
    const next = {
      token: reply.id_token,
      renewal: { ...renewal, refreshToken: reply.refresh_token ?? renewal.refreshToken },
    };
    // This command's own flags are not saved, and a login that has ended meanwhile stays so.
    const current = saved();
    if (current) saveLogin({ ...current, ...next });
    return { ...server, ...next };
  } catch (error) {
    const current = saved();
    if (current && isFresh(current)) return { ...server, token: current.token, renewal: current.renewal };
    throw new RequestRefused("unauthenticated", `The login could not be renewed (${causeOf(error)}).`, {
      fix: `Run "tercet login ${server.url} --sso".`,
    });
  }
}
