import { isApplicationKind } from "../../health/index.ts";
import { isObject, type Json, type KubeObject, keyOf, kindId, objectsAt, stringAt } from "../../model/index.ts";
import type { ComparisonSummary } from "../../policy/index.ts";

const LINK_PREFIX = "link.argocd.argoproj.io/";

function imagesIn(value: Json | undefined, depth = 0): string[] {
  if (!isObject(value) || depth > 4) return [];
  const containers = [...objectsAt(value, "initContainers"), ...objectsAt(value, "containers")];
  const nested = ["spec", "template", "jobTemplate"].flatMap((field) => imagesIn(value[field], depth + 1));
  return [...containers.flatMap((container) => stringAt(container, "image") ?? []), ...nested];
}

function ingressUrls(ingress: KubeObject): string[] {
  const secured = objectsAt(ingress, "spec", "tls").flatMap(({ hosts }) => hosts ?? []);
  return objectsAt(ingress, "spec", "rules").flatMap((rule) => {
    const host = stringAt(rule, "host");
    if (!host || host.startsWith("*")) return [];
    const scheme = secured.includes(host) || secured.includes(host.replace(/^[^.]+/, "*")) ? "https" : "http";
    return objectsAt(rule, "http", "paths").map((path) => `${scheme}://${host}${stringAt(path, "path") ?? ""}`);
  });
}

/** Clients show these as links, so only web addresses count. */
function urlsOf(object: KubeObject): string[] {
  const links = Object.entries(object.metadata.annotations ?? {})
    .filter(([name, url]) => name.startsWith(LINK_PREFIX) && /^https?:\/\//.test(url))
    .map(([, url]) => url);
  return kindId(keyOf(object)) === "networking.k8s.io/Ingress" ? [...links, ...ingressUrls(object)] : links;
}

const distinct = (items: readonly string[]): string[] | undefined =>
  items.length > 0 ? [...new Set(items)].sort() : undefined;

/** `status.summary`, from an application's live objects. */
export const overviewOf = (objects: readonly KubeObject[]): ComparisonSummary["overview"] => ({
  images: distinct(objects.flatMap((object) => imagesIn(object))),
  externalURLs: distinct(objects.flatMap(urlsOf)),
  isAppOfApps: objects.some((object) => isApplicationKind(keyOf(object))) || undefined,
});
