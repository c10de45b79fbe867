// What argocd-cm says about single sign-on. It is read for every server, so it imports no library.
import {
  attempt,
  hashJson,
  isObject,
  type Json,
  objectsAt,
  parseYaml,
  setting,
  stringAt,
  withoutFinalSlashes,
} from "../../../model/index.ts";

/** The keys of a ConfigMap, or of a Secret once decoded. */
export type Data = Readonly<Record<string, string | undefined>>;

/** A text, or what it refers to in a Secret. Nothing where that is missing. */
export type Resolve = (value: string) => string | undefined;

export const oidcConfig = (settings: Data): Json =>
  parseYaml(setting(settings, "oidc.config"), "argocd-cm: oidc.config");

/** Nothing where it cannot be read. Whoever then tries to sign on has the cause logged. */
const readable = (settings: Data, key: "oidc.config" | "dex.config" | "additionalUrls"): Json | undefined =>
  attempt(() => parseYaml(setting(settings, key), key));

/** Argo CD takes a field's name in any case, so `clientId` is `clientID`. */
export function fieldOf(config: Json | undefined, name: string): Json | undefined {
  if (!isObject(config)) return undefined;
  return config[name] ?? Object.entries(config).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

export const textsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === "string");

const textOf = (config: Json | undefined, name: string): string | undefined => textsIn(fieldOf(config, name))[0];

export const isOn = (config: Json | undefined, name: string): boolean =>
  fieldOf(config, name) === true || fieldOf(config, name) === "true";

/** As in Argo CD, the switch does nothing without a path. */
export const asksUserInfo = (config: Json | undefined): boolean =>
  isOn(config, "enableUserInfoGroups") && Boolean(textOf(config, "userInfoPath"));

/** The issuer that Argo CD's Dex pod gives itself. Nothing where that pod starts no Dex. */
export function dexIssuer(settings: Data): string | undefined {
  const config = readable(settings, "dex.config");
  return settings.url && isObject(config) && Object.keys(config).length > 0 ? `${settings.url}/api/dex` : undefined;
}

export const usesOidc = (settings: Data): boolean => Boolean(settings["oidc.config"]?.trim());

const dexConnectors = (settings: Data): { name?: string; type?: string }[] =>
  objectsAt(readable(settings, "dex.config"), "connectors").map((connector) => ({
    name: stringAt(connector, "name"),
    type: stringAt(connector, "type"),
  }));

/** What the sign-in page calls the provider. Nothing where there is none. */
export function signOnName(settings: Data): string | undefined {
  if (usesOidc(settings)) return textOf(readable(settings, "oidc.config"), "name") || "single sign-on";
  const [first, ...others] = dexConnectors(settings);
  return dexIssuer(settings) && ((others.length === 0 && first?.name) || "single sign-on");
}

/** The texts that may refer to a Secret. */
export function signOnTexts(settings: Data): string[] {
  const config = readable(settings, "oidc.config");
  return isObject(config) ? Object.values(config).flatMap(textsIn) : [];
}

/** Stands for the provider, the client and the source of groups. It is empty where there is none, or it cannot be read. */
export function signOnId(settings: Data, resolved: Resolve): string {
  const dex = usesOidc(settings) ? undefined : dexIssuer(settings);
  if (dex) return hashJson([dex]);
  const config = readable(settings, "oidc.config");
  const named = ["issuer", "clientID"].map((key) => resolved(textOf(config, key) ?? ""));
  if (!config || !named.every((value) => value !== undefined)) return "";
  return hashJson(asksUserInfo(config) ? [...named, "userinfo"] : named);
}

const additionalUrls = (settings: Data): string[] =>
  textsIn(readable(settings, "additionalUrls")).filter((url) => URL.canParse(url));

/** The one of `url` and `additionalUrls` that has this host, else `url`. It is empty where there is neither. */
export function outsideUrl(settings: Data, host: string): string {
  const main = settings.url?.trim() ?? "";
  const hasHost = (url: string): boolean => URL.canParse(url) && new URL(url).host === host;
  return withoutFinalSlashes([main, ...additionalUrls(settings)].find(hasHost) ?? main);
}

/** The part of `GET /api/v1/settings` that a CLI signs on with. Anyone may read it, so it has named fields only. */
export function publicSignOn(settings: Data, resolved: Resolve): object {
  const config = readable(settings, "oidc.config");
  const texts = (name: string): string[] => textsIn(fieldOf(config, name)).map((value) => resolved(value) ?? value);
  const named = ["name", "issuer", "clientID", "cliClientID"].map((name) => [name, texts(name)[0]] as const);
  const claims = fieldOf(config, "requestedIDTokenClaims");
  const some = <T>(items: T[]): T[] | undefined => (items.length > 0 ? items : undefined);
  return {
    additionalUrls: some(additionalUrls(settings)),
    dexConfig: settings["dex.config"] ? { connectors: some(dexConnectors(settings)) } : undefined,
    oidcConfig: config
      ? {
          ...Object.fromEntries(named),
          scopes: some(texts("requestedScopes")),
          idTokenClaims: isObject(claims)
            ? Object.fromEntries(Object.entries(claims).map(([name, wish]) => [name, wish ?? {}]))
            : undefined,
          enablePKCEAuthentication: isOn(config, "enablePKCEAuthentication") || undefined,
        }
      : undefined,
  };
}
