import { type Json, parseGoDuration, stringifyJson, TercetError } from "../../../model/index.ts";
import { asksUserInfo, fieldOf, isOn, type Resolve, textsIn } from "./config.ts";

const DEFAULT_SCOPES = ["openid", "profile", "email", "groups"];
const GRAPH = "https://graph.microsoft.com/v1.0";
const GRAPH_HOSTS = [
  "graph.microsoft.com",
  "graph.microsoft.us",
  "graph.microsoft.de",
  "microsoftgraph.chinacloudapi.cn",
];

/** Where a user's groups are asked for, with their access token. */
export interface GroupSource {
  readonly kind: "userinfo" | "graph";
  readonly url: string;
  /** How long an answer counts. It never outlasts the ID token. */
  readonly keptSeconds: number;
}

/** How this server is a client of the provider. */
export interface Client {
  readonly issuer: string;
  readonly id: string;
  readonly secret?: string;
  /** Azure's token of the pod takes the place of a secret. */
  readonly workloadIdentity?: boolean;
  readonly rootCa?: string;
  readonly audiences: readonly string[];
  readonly admitsNoAudience?: boolean;
  /** What a sign-in asks of the provider. */
  readonly parameters: Readonly<Record<string, string>>;
  readonly groups?: GroupSource;
  /** How long before its end a session is renewed. */
  readonly refreshSeconds?: number;
  readonly logoutUrl?: string;
}

/** The static clients that Argo CD's Dex pod registers. */
export const dexClient = (issuer: string, secret: string): Client => ({
  issuer,
  id: "argo-cd",
  secret,
  audiences: ["argo-cd", "argo-cd-cli"],
  parameters: { scope: [...DEFAULT_SCOPES, "federated:id"].join(" ") },
});

const fault = (what: string): TercetError => new TercetError(`argocd-cm: oidc.config ${what}`);

const isWebUrl = (url: string): boolean => /^https?:\/\//.test(url) && URL.canParse(url);

/** Zero where it is not given or is no duration, as in Argo CD. */
const secondsIn = (text = ""): number => Math.max(0, parseGoDuration(text) ?? 0) / 1000;

function graphSource(azure: Json | undefined): GroupSource | undefined {
  if (!isOn(azure, "enableUserGroupOverageClaim")) return undefined;
  const base = textsIn(fieldOf(azure, "graphApiEndpoint"))[0] || GRAPH;
  // Users' access tokens are sent there.
  if (!base.startsWith("https://") || !URL.canParse(base) || !GRAPH_HOSTS.includes(new URL(base).hostname))
    throw fault(`needs an https address at one of ${GRAPH_HOSTS.join(", ")} in azure.graphApiEndpoint.`);
  const keptSeconds = secondsIn(textsIn(fieldOf(azure, "userGroupOverageClaimCacheExpiration"))[0]) || Infinity;
  return { kind: "graph", url: `${base.replace(/\/$/, "")}/me/getMemberGroups`, keptSeconds };
}

export function oidcClient(config: Json, resolve: Resolve): Client {
  const resolved = (value: string): string => {
    const found = resolve(value);
    if (found !== undefined) return found;
    throw fault(`refers to ${value}, which is in no Secret labelled app.kubernetes.io/part-of: argocd.`);
  };
  const texts = (name: string): string[] => textsIn(fieldOf(config, name)).map(resolved);
  const text = (name: string): string | undefined => texts(name)[0];
  const [issuer, id, domainHint] = [text("issuer"), text("clientID"), text("domainHint")];
  if (!issuer || !id || !URL.canParse(issuer)) throw fault("needs an issuer URL and a clientID.");
  const [allowed, scopes] = [texts("allowedAudiences"), texts("requestedScopes")];
  const [claims, azure] = [fieldOf(config, "requestedIDTokenClaims"), fieldOf(config, "azure")];

  function userInfoSource(base: string): GroupSource {
    const url = `${base}${text("userInfoPath")}`;
    if (!isWebUrl(url)) throw fault("needs a userInfoBaseURL and a userInfoPath that together make a URL.");
    return { kind: "userinfo", url, keptSeconds: secondsIn(text("userInfoCacheExpiration")) || Infinity };
  }

  return {
    issuer,
    id,
    secret: text("clientSecret"),
    workloadIdentity: isOn(azure, "useWorkloadIdentity"),
    rootCa: text("rootCA"),
    audiences: allowed.length > 0 ? allowed : [id, ...texts("cliClientID")],
    admitsNoAudience: isOn(config, "skipAudienceCheckWhenTokenHasNoAudience"),
    parameters: {
      scope: [...new Set(["openid", ...(scopes.length > 0 ? scopes : DEFAULT_SCOPES)])].join(" "),
      ...(claims ? { claims: stringifyJson({ id_token: claims }) } : {}),
      ...(domainHint?.trim() && { domain_hint: domainHint.trim() }),
    },
    groups: asksUserInfo(config) ? userInfoSource(text("userInfoBaseURL") || issuer) : graphSource(azure),
    refreshSeconds: secondsIn(text("refreshTokenThreshold")),
    logoutUrl: text("logoutURL"),
  };
}
