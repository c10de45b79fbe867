import type { ResourceType } from "../cluster/index.ts";
import { isObject, type KubeObject } from "../model/index.ts";

const served = (group: string, version: string, kind: string, plural: string): ResourceType => ({
  group,
  version,
  kind,
  plural,
  namespaced: true,
  verbs: [],
  subresources: [],
});

export const CONFIG_MAPS = served("", "v1", "ConfigMap", "configmaps");
export const SECRETS = served("", "v1", "Secret", "secrets");
export const EVENTS = served("", "v1", "Event", "events");
export const NAMESPACES = { ...served("", "v1", "Namespace", "namespaces"), namespaced: false };
export const APPLICATIONS = served("argoproj.io", "v1alpha1", "Application", "applications");
export const APPLICATION_SETS = served("argoproj.io", "v1alpha1", "ApplicationSet", "applicationsets");
export const PROJECTS = served("argoproj.io", "v1alpha1", "AppProject", "appprojects");

/** A ConfigMap's data, or a Secret's, decoded. */
export function dataOf(object: KubeObject | undefined): Record<string, string> {
  const entries = Object.entries(isObject(object?.data) ? object.data : {});
  const decode = (text: string): string => (object?.kind === "Secret" ? Buffer.from(text, "base64").toString() : text);
  return Object.fromEntries(entries.map(([key, value]) => [key, decode(typeof value === "string" ? value : "")]));
}
