import { attempt, hashJson, isObject, type Json, parseYaml, setting, stringAt } from "../../model/index.ts";

/** The keys of a ConfigMap, or of a Secret once decoded. */
export type Data = Readonly<Record<string, string | undefined>>;

export const signOnConfig = (settings: Data): Json =>
  parseYaml(setting(settings, "oidc.config"), "argocd-cm: oidc.config");

/** Nothing where it cannot be read. Whoever then tries to sign on has the cause logged. */
const readable = (settings: Data): Json | undefined => attempt(() => signOnConfig(settings));

/** What the sign-in page calls the provider. */
export const signOnName = (settings: Data): string | undefined =>
  settings["oidc.config"] && (stringAt(readable(settings), "name") || "single sign-on");

/** The texts that may refer to a Secret. */
export function signOnTexts(settings: Data): string[] {
  const config = readable(settings);
  const values = isObject(config) ? Object.values(config) : [];
  return values.flat().filter((value) => typeof value === "string");
}

/** Stands for the provider and client that `oidc.config` names, and is empty where it names none or cannot be read. */
export function signOnId(settings: Data, resolved: (value: string) => string | undefined): string {
  const config = readable(settings);
  const named = ["issuer", "clientID"].map((key) => resolved(stringAt(config, key) ?? ""));
  return config && named.every((value) => value !== undefined) ? hashJson(named) : "";
}
