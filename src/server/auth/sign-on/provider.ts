import { readFileSync } from "node:fs";
import { createRemoteJWKSet, decodeJwt, customFetch as jwksFetch, type JWTPayload, jwtVerify } from "jose";
import * as oidc from "openid-client";
import { TercetError } from "../../../model/index.ts";
import { fetchWith, trusting } from "../../../platform/index.ts";
import { isLoopback } from "../../http/listener.ts";
import type { Directory } from "../directory.ts";
import { type Client, dexClient, oidcClient } from "./client.ts";
import { dexIssuer, oidcConfig, usesOidc } from "./config.ts";
import { dexClientSecret, dexFetch } from "./dex.ts";

const ASYMMETRIC = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"];
/** Dex makes new keys at each start, so an unknown key is soon asked for. */
const KEYS_PAUSE_MS = 1000;
const TIMEOUT_SECONDS = 15;

/** What the provider gives for a code or a refresh token. */
export interface Tokens {
  readonly claims: JWTPayload;
  readonly idToken: string;
  readonly accessToken: string;
  readonly refreshToken: string | undefined;
}

/** The OIDC provider that `oidc.config` names, or Argo CD's Dex. */
export interface Provider {
  readonly client: Client;
  /** The directory's, when this provider was looked up. */
  readonly signOn: string;
  readonly send: typeof fetch;
  authorizationUrl(parameters: Record<string, string>): URL;
  redeem(callback: URL, checks: oidc.AuthorizationCodeGrantChecks): Promise<Tokens>;
  /** Nothing where the provider no longer honours the token. */
  refresh(token: string): Promise<Tokens | undefined>;
  /** The claims of an ID token, or with `required` of something else that the provider has signed. */
  verify(token: string, required?: string[]): Promise<JWTPayload>;
}

/** The kubelet replaces the file, so it is read each time. */
const workloadIdentity: oidc.ClientAuth = (_server, client, body): void => {
  const file = process.env.AZURE_FEDERATED_TOKEN_FILE;
  if (!file)
    throw new TercetError("azure.useWorkloadIdentity needs AZURE_FEDERATED_TOKEN_FILE, which Tercet's pod lacks.");
  body.set("client_id", client.client_id);
  body.set("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer");
  body.set("client_assertion", readFileSync(file, "utf8").trim());
};

/** A provider does not say which way of sending the secret a client is registered for. */
function waysToAuthenticate({ secret, workloadIdentity: isWorkload }: Client): oidc.ClientAuth[] {
  if (isWorkload) return [workloadIdentity];
  return secret ? [oidc.ClientSecretBasic(secret), oidc.ClientSecretPost(secret)] : [oidc.None()];
}

/** The provider said no, as opposed to not answering, or answering with tokens that do not pass. */
const isRefusal = (error: unknown): boolean =>
  error instanceof oidc.ResponseBodyError ||
  error instanceof oidc.WWWAuthenticateChallengeError ||
  (error instanceof oidc.ClientError && typeof (error.cause as Partial<Response> | undefined)?.status === "number");

const isInvalidGrant = (error: unknown): boolean =>
  error instanceof oidc.ResponseBodyError && error.error === "invalid_grant";

async function reach(directory: Directory): Promise<{ client: Client; send: typeof fetch; mayBePlain: boolean }> {
  const { settings, signingKey } = directory;
  const dex = usesOidc(settings) ? undefined : dexIssuer(settings);
  if (dex && signingKey)
    return { client: dexClient(dex, dexClientSecret(signingKey)), send: await dexFetch(directory), mayBePlain: true };
  const client = oidcClient(oidcConfig(settings), (value) => directory.resolved(value));
  const send = client.rootCa ? await fetchWith(trusting(client.rootCa)) : fetch;
  return { client, send, mayBePlain: isLoopback(new URL(client.issuer).hostname) };
}

export async function discoverProvider(directory: Directory): Promise<Provider> {
  await directory.ready;
  const { signOn } = directory;
  const { client, send, mayBePlain } = await reach(directory);
  const ways = waysToAuthenticate(client);
  let way = 0;
  const permits = mayBePlain ? [oidc.allowInsecureRequests] : [];
  const options = { [oidc.customFetch]: send as oidc.CustomFetch, timeout: TIMEOUT_SECONDS, execute: permits };
  const metadata = (await oidc.discovery(new URL(client.issuer), client.id, {}, oidc.None(), options)).serverMetadata();
  const { issuer, jwks_uri: keysUrl = "" } = metadata;
  const configuration = (index: number): oidc.Configuration => {
    const made = new oidc.Configuration(metadata, client.id, {}, ways[index]);
    for (const permit of permits) permit(made);
    return Object.assign(made, { [oidc.customFetch]: send, timeout: TIMEOUT_SECONDS });
  };
  const keys = createRemoteJWKSet(new URL(keysUrl), { [jwksFetch]: send, cooldownDuration: KEYS_PAUSE_MS });

  async function verify(token: string, requiredClaims = ["sub", "exp"]): Promise<JWTPayload> {
    const audience = client.admitsNoAudience && decodeJwt(token).aud === undefined ? undefined : [...client.audiences];
    return (await jwtVerify(token, keys, { issuer, audience, algorithms: ASYMMETRIC, requiredClaims })).payload;
  }

  /** Tries the way that last worked, and then the other. */
  async function granted(ask: (by: oidc.Configuration) => Promise<oidc.TokenEndpointResponse>): Promise<Tokens> {
    const other = (way + 1) % ways.length;
    const reply = await ask(configuration(way)).catch(async (first: unknown) => {
      if (ways.length === 1 || !isRefusal(first) || isInvalidGrant(first)) throw first;
      const second = await ask(configuration(other));
      way = other;
      return second;
    });
    const { id_token: idToken, access_token: accessToken, refresh_token: refreshToken } = reply;
    if (!idToken) throw new TercetError("The provider gave no ID token.");
    return { claims: await verify(idToken), idToken, accessToken, refreshToken };
  }

  return {
    client,
    signOn,
    send,
    verify,
    authorizationUrl: (more) => oidc.buildAuthorizationUrl(configuration(0), { ...client.parameters, ...more }),
    redeem: (callback, checks) => granted((by) => oidc.authorizationCodeGrant(by, callback, checks)),
    refresh: (token) =>
      granted((by) => oidc.refreshTokenGrant(by, token)).catch((error: unknown) => {
        if (isInvalidGrant(error)) return undefined;
        throw error;
      }),
  };
}
