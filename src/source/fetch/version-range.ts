// Which tag or chart version a revision asks for.
import { compareVersions, parseRange, parseVersion, satisfies, type Version } from "../../model/index.ts";

/** The name that a Git revision stands for. An exact version takes the prefix, as a range does; a branch's name does not. */
export const withTagPrefix = (revision: string, tagPrefix: string): string =>
  parseVersion(revision) ? tagPrefix + revision : revision;

/** Whether a revision asks for the highest of several versions. A bare `1.2` names one version, so it does not. */
export const isRange = (text: string): boolean => !parseVersion(text) && parseRange(text) !== undefined;

/** The highest of the versions that the range allows, as it is written in the list. Other text in the list is skipped. */
export function highestMatch(range: string, versions: Iterable<string>): string | undefined {
  const alternatives = parseRange(range) ?? [];
  let best: { text: string; version: Version } | undefined;
  for (const text of versions) {
    const version = parseVersion(text);
    if (!version || (best && compareVersions(version, best.version) <= 0)) continue;
    if (alternatives.some((comparisons) => satisfies(comparisons, version))) best = { text, version };
  }
  return best?.text;
}
