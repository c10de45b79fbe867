import { annotationOf, gvkOf, isObject, isSecret, type KubeObject, keyOf, secretValuesOf } from "../../model/index.ts";

const PREFIX = "avp.kubernetes.io/";
const WITH_PATH = /<\s*path:[^#<>]+#[^<>]+>|%3Cpath%3A[\w%./+-]{1,1000}%23[\w%.+-]{1,1000}%3E/;
/** Counts only in an object whose annotation gives the path. */
const BARE = /<[\w./-]+(?: *\|[^<>]+)?>/;

/** The fields that lead to the first text that matches. */
function pathTo(value: unknown, pattern: RegExp): string[] | undefined {
  if (typeof value === "string") return pattern.test(value) ? [] : undefined;
  if (!isObject(value) && !Array.isArray(value)) return undefined;
  for (const [key, item] of Object.entries(value)) {
    const path = pathTo(item, pattern);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** Says why an object cannot be deployed, if it holds a placeholder that argocd-vault-plugin would have replaced. */
export function placeholderIn(object: KubeObject): string | undefined {
  if (annotationOf(object, `${PREFIX}ignore`) === "true") return undefined;
  // A child Application's placeholders are for its own render.
  if (gvkOf(object).group === "argoproj.io" && /^Application(?:Set)?$/.test(object.kind)) return undefined;
  const encoded = isSecret(keyOf(object)) ? secretValuesOf(object) : [];
  for (const pattern of annotationOf(object, `${PREFIX}path`) ? [WITH_PATH, BARE] : [WITH_PATH]) {
    const field = pathTo(object, pattern)?.join(".") ?? (pathTo(encoded, pattern) && "data");
    if (field === undefined) continue;
    return `${object.kind} ${object.metadata.name} has a Vault placeholder (<path:...#key>) in ${field}, and no plugin renders this source to fill it in. Add argocd-vault-plugin as a sidecar or with --plugin FILE, and name it in source.plugin. If the text is meant as it is, annotate the object with ${PREFIX}ignore: "true".`;
  }
  return undefined;
}
