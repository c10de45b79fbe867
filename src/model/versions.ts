// Version ranges as Helm reads them (Masterminds semver 3). npm's ranges differ on commas, `!=` and pre-releases.
import compareSemver from "semver/functions/compare.js";

export interface Version {
  readonly major: number;
  readonly minor: number;
  readonly patch: number;
  /** With its leading `-`, or empty. */
  readonly prerelease: string;
}

/** A version in a range. Parts that are left out or wildcards count as 0. */
interface Bound extends Version {
  /** How many leading parts are numbers: 2 for `1.2` and `1.2.x`, 0 for `*`. */
  readonly given: number;
}

interface Comparison {
  readonly operator: string;
  readonly bound: Bound;
}

const IDENTIFIER = String.raw`(?:0|[1-9]\d*|\d*[A-Za-z-][\w-]*)`;
const SUFFIX = String.raw`(-${IDENTIFIER}(?:\.${IDENTIFIER})*)?(?:\+[\w.-]+)?`;
const VERSION = new RegExp(String.raw`^v?(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?${SUFFIX}$`);
const PART = String.raw`(\d{1,15}|[xX*])`;
const COMPARISON = new RegExp(String.raw`^(!=|[<>]=?|=[<>]?|~>?|\^)?v?${PART}(?:\.${PART})?(?:\.${PART})?${SUFFIX}$`);
const SPELLINGS: Readonly<Record<string, string>> = { "=>": ">=", "=<": "<=", "~>": "~" };
const LONGEST = 200;

export function parseVersion(text: string): Version | undefined {
  const match = text.length > LONGEST || text.includes("_") ? null : VERSION.exec(text);
  if (!match) return undefined;
  const [, major, minor = 0, patch = 0, prerelease = ""] = match;
  return { major: Number(major), minor: Number(minor), patch: Number(patch), prerelease };
}

function parseComparison(text: string): Comparison | undefined {
  const match = text.includes("_") ? null : COMPARISON.exec(text);
  if (!match) return undefined;
  const [, operator = "=", first, second, third, prerelease = ""] = match;
  const parts = [first, second, third, undefined].map(Number);
  const given = parts.findIndex(Number.isNaN);
  const [major = 0, minor = 0, patch = 0] = parts.slice(0, given);
  return { operator: SPELLINGS[operator] ?? operator, bound: { major, minor, patch, prerelease, given } };
}

/** Alternatives, each a list of comparisons that must all hold. */
export function parseRange(text: string): Comparison[][] | undefined {
  if (text.length > LONGEST) return undefined;
  const alternatives = text.split("||").map((alternative) =>
    alternative
      .trim()
      .replace(/([^\s,]+)\s+-\s+([^\s,]+)/g, ">=$1 <=$2")
      .replace(/([=<>~^])\s+/g, "$1")
      .split(/\s*,\s*|\s+/)
      .map(parseComparison),
  );
  return alternatives.flat().includes(undefined) ? undefined : (alternatives as Comparison[][]);
}

export const compareVersions = (a: Version, b: Version): number =>
  a.major - b.major ||
  a.minor - b.minor ||
  a.patch - b.patch ||
  compareSemver(`0.0.0${a.prerelease}`, `0.0.0${b.prerelease}`);

const sharesParts = (a: Version, b: Version, count: number): boolean =>
  (["major", "minor", "patch"] as const).slice(0, count).every((part) => a[part] === b[part]);

function holds({ operator, bound }: Comparison, version: Version): boolean {
  const order = compareVersions(version, bound);
  const { given, major, minor, patch } = bound;
  const within = sharesParts(version, bound, given);
  const partial = given === 1 || given === 2;
  switch (operator) {
    case "<":
      return order < 0;
    case ">=":
      return order >= 0;
    case ">":
      return order > 0 && !(partial && within);
    case "<=":
      return order <= 0 || (given < 3 && sharesParts(version, bound, given || 2));
    case "!=":
      return partial ? !within || (given === 2 && version.prerelease !== bound.prerelease) : order !== 0;
    case "~":
      return (
        order >= 0 && ((!partial && major + minor + patch === 0) || sharesParts(version, bound, Math.min(given, 2)))
      );
    case "^":
      return order >= 0 && sharesParts(version, bound, major > 0 || given === 1 ? 1 : minor > 0 || given === 2 ? 2 : 3);
    default:
      return given === 3 ? order === 0 : order >= 0 && within;
  }
}

export const satisfies = (comparisons: readonly Comparison[], version: Version): boolean =>
  (!version.prerelease || comparisons.some(({ bound }) => bound.prerelease)) &&
  comparisons.every((comparison) => holds(comparison, version));
