import { createRemoteJWKSet, customFetch as jwksFetch, type JWTPayload, jwtVerify } from "jose";
import * as oidc from "openid-client";
import type { Identity } from "../../access/index.ts";
import { stringAt, stringifyJson, TercetError, valueAt } from "../../model/index.ts";
import { trusting } from "../../platform/index.ts";
import { isLoopback } from "../http/listener.ts";
import type { Directory } from "./directory.ts";
import { signOnConfig } from "./sign-on-config.ts";

const ASYMMETRIC = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"];
const DEFAULT_SCOPES = ["openid", "profile", "email", "groups"];

const textsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === "string");

function resolved(directory: Directory, value: string): string {
  const found = directory.resolved(value);
  if (found !== undefined) return found;
  throw new TercetError(
    `argocd-cm: oidc.config refers to ${value}, which is in no Secret labelled app.kubernetes.io/part-of: argocd.`,
  );
}

async function fetchTrusting(ca: string | undefined): Promise<typeof fetch> {
  if (!ca) return fetch;
  const undici = (await import("undici")).default;
  const dispatcher = new undici.Agent({ connect: trusting(ca) });
  return ((url: string, init: object) => undici.fetch(url, { ...init, dispatcher })) as unknown as typeof fetch;
}

/** The OIDC provider that `oidc.config` names. */
export interface Provider {
  readonly client: oidc.Configuration;
  /** What a sign-in asks of it. */
  readonly parameters: Readonly<Record<string, string>>;
  /** The directory's, when this provider was looked up. */
  readonly signOn: string;
  /** The claims of an ID token that a client got by itself. */
  verify(token: string): Promise<JWTPayload>;
}

export async function discoverProvider(directory: Directory): Promise<Provider> {
  await directory.ready;
  const [settings, signOn] = [signOnConfig(directory.settings), directory.signOn];
  const texts = (name: string): string[] => textsIn(valueAt(settings, name)).map((value) => resolved(directory, value));
  const text = (name: string): string | undefined => texts(name)[0];
  const [issuer, clientId, clientSecret] = [text("issuer"), text("clientID"), text("clientSecret")];
  const [cliClientId, rootCa, domainHint] = [text("cliClientID"), text("rootCA"), text("domainHint")];
  const [allowed, scopes] = [texts("allowedAudiences"), texts("requestedScopes")];
  const claims = valueAt(settings, "requestedIDTokenClaims");
  if (!issuer || !clientId || !URL.canParse(issuer))
    throw new TercetError("argocd-cm: oidc.config needs an issuer URL and a clientID.");
  for (const unsupported of ["azure", "enableUserInfoGroups"]) {
    if (valueAt(settings, unsupported))
      throw new TercetError(
        `argocd-cm: oidc.config.${unsupported} is not supported. Have the provider put the groups in the ID token.`,
      );
  }
  const send = await fetchTrusting(rootCa);
  const authentication = clientSecret ? oidc.ClientSecretBasic(clientSecret) : oidc.None();
  const client = await oidc.discovery(new URL(issuer), clientId, undefined, authentication, {
    [oidc.customFetch]: send as oidc.CustomFetch,
    timeout: 15,
    execute: isLoopback(new URL(issuer).hostname) ? [oidc.allowInsecureRequests] : [],
  });
  const metadata = client.serverMetadata();
  const keys = createRemoteJWKSet(new URL(metadata.jwks_uri ?? ""), { [jwksFetch]: send });
  const expected = {
    issuer: metadata.issuer,
    audience: allowed.length ? allowed : textsIn([clientId, cliClientId]),
    algorithms: ASYMMETRIC,
    requiredClaims: ["sub", "exp"],
  };
  return {
    client,
    signOn,
    parameters: {
      scope: [...new Set(["openid", ...(scopes.length ? scopes : DEFAULT_SCOPES)])].join(" "),
      ...(claims ? { claims: stringifyJson({ id_token: claims }) } : {}),
      ...(domainHint && { domain_hint: domainHint }),
    },
    verify: async (token) => (await jwtVerify(token, keys, expected)).payload,
  };
}

/** `groupClaims` are the claims that are read as groups. */
export function ssoIdentity(claims: JWTPayload, groupClaims: readonly string[]): Identity {
  const { sub = "", iss = "", iat = 0, exp, jti } = claims;
  // An address that the provider has not verified may be anyone's.
  const trusted = groupClaims.filter((claim) => claim !== "email" || claims.email_verified !== false);
  const [name = sub] = textsIn([claims.email, claims.preferred_username]);
  return {
    kind: "sso",
    // Dex encodes its `sub`, so a policy names the user by this.
    subject: stringAt(claims, "federated_claims", "user_id") || sub,
    name,
    issuer: iss,
    groups: trusted.flatMap((claim) => textsIn(claims[claim])),
    issuedAt: iat,
    expiresAt: exp,
    tokenId: jti,
  };
}
