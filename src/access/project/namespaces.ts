import { attempt, setting, type Settings } from "../../model/index.ts";
import { allowGlob } from "../globs.ts";

const isExpression = (pattern: string): boolean => /^\/.+\/$/.test(pattern);

/** An entry is a glob, or a regular expression between slashes. A malformed one matches nothing. */
export function matchesNamespace(patterns: readonly string[], namespace: string): boolean {
  return patterns.some((pattern) => {
    if (!isExpression(pattern)) return allowGlob(pattern)(namespace);
    return attempt(() => new RegExp(pattern.slice(1, -1)))?.test(namespace);
  });
}

/** The patterns of the namespaces that may hold Applications, besides the home namespace. */
export const applicationNamespaces = ({ data }: Settings): string[] => setting(data, "application.namespaces");
