import { isApplicationKind } from "../../health/index.ts";
import { type KubeObject, keyOf, kindId, objectsAt, stringAt } from "../../model/index.ts";
import type { ComparisonSummary } from "../../policy/index.ts";
import { imagesIn } from "../../sync/index.ts";

const LINK_PREFIX = "link.argocd.argoproj.io/";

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
export function externalUrlsOf(object: KubeObject): string[] {
  const links = Object.entries(object.metadata.annotations ?? {})
    .filter(([name, url]) => name.startsWith(LINK_PREFIX) && /^https?:\/\//.test(url))
    .map(([, url]) => url);
  return kindId(keyOf(object)) === "networking.k8s.io/Ingress" ? [...links, ...ingressUrls(object)] : links;
}

const distinct = (items: readonly string[]): string[] | undefined =>
  items.length > 0 ? [...new Set(items)].sort() : undefined;

type Overview = ComparisonSummary["overview"];

/** One live object's part of `status.summary`. */
export const overviewOf = (object: KubeObject): Overview => ({
  images: distinct(imagesIn(object)),
  externalURLs: distinct(externalUrlsOf(object)),
  isAppOfApps: isApplicationKind(keyOf(object)) || undefined,
});

export function joinOverviews(parts: readonly (Overview | undefined)[]): Overview {
  const [images, urls] = [new Set<string>(), new Set<string>()];
  for (const part of parts) {
    for (const image of part?.images ?? []) images.add(image);
    for (const url of part?.externalURLs ?? []) urls.add(url);
  }
  return {
    images: distinct([...images]),
    externalURLs: distinct([...urls]),
    isAppOfApps: parts.some((part) => part?.isAppOfApps) || undefined,
  };
}
