import { compareVersions, parseRange, parseVersion, satisfies, type Version } from "../../model/index.ts";
import { spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { defineFunction as fn, type Functions } from "../values/functions.ts";
import { describe, entry, GoValue, TypedInt, type Value } from "../values/values.ts";

function versionOf(text: string): Version {
  spend(20);
  return parseVersion(text) ?? fail("the text is not a semantic version.");
}

/** What `semver` gives. */
class SemanticVersion extends GoValue {
  readonly type = "*semver.Version";
  readonly kind = "ptr";
  private readonly version: Version;
  private readonly metadata: string;

  constructor(private readonly original: string) {
    super();
    this.version = versionOf(original);
    this.metadata = original.split("+")[1] ?? "";
  }

  override text(): string {
    const { major, minor, patch, prerelease } = this.version;
    return `${major}.${minor}.${patch}${prerelease}${this.metadata && "+"}${this.metadata}`;
  }

  plain(): Value {
    return this.text();
  }

  override member(name: string): Value {
    spend(20);
    const { major, minor, patch, prerelease } = this.version;
    const part = (value: number): Value => fn("", () => new TypedInt(BigInt(value), "uint64"));
    const next = (text: string): Value =>
      fn("", () => new SemanticVersion((this.original.startsWith("v") ? "v" : "") + text));
    const compared = (answer: (order: number) => Value): Value =>
      fn("any", (other) =>
        other instanceof SemanticVersion
          ? answer(Math.sign(compareVersions(this.version, other.version)))
          : fail(`it takes what semver gives, and got ${describe(other)}.`),
      );
    const methods = {
      Major: part(major),
      Minor: part(minor),
      Patch: part(patch),
      Prerelease: fn("", () => prerelease.slice(1)),
      Metadata: fn("", () => this.metadata),
      Original: fn("", () => this.original),
      String: fn("", () => this.text()),
      IncMajor: next(`${major + 1}.0.0`),
      IncMinor: next(`${major}.${minor + 1}.0`),
      IncPatch: next(`${major}.${minor}.${prerelease ? patch : patch + 1}`),
      Compare: compared(BigInt),
      Equal: compared((order) => order === 0),
      LessThan: compared((order) => order < 0),
      LessThanEqual: compared((order) => order <= 0),
      GreaterThan: compared((order) => order > 0),
      GreaterThanEqual: compared((order) => order >= 0),
    };
    return entry(methods, name);
  }
}

export const VERSIONS: Functions = {
  semver: fn("string", (text) => new SemanticVersion(text)),
  semverCompare: fn("string string", (range, text) => {
    spend(4 * range.length);
    const alternatives = parseRange(range) ?? fail("the first argument is not a range of versions, such as >=1.28.");
    const version = versionOf(text);
    return alternatives.some((comparisons) => satisfies(comparisons, version));
  }),
};
