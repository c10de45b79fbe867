import { didYouMean, TercetError } from "../../../model/index.ts";
import { highestMatch, isRange, withTagPrefix } from "../version-range.ts";

const [HEADS, TAGS] = ["refs/heads/", "refs/tags/"];

export interface AnnotatedTag {
  readonly name: string;
  /** Of the tag object. */
  readonly id: string;
}

/** The references that a remote advertised at one moment. */
export class Refs {
  /** Commits by full name. Annotated tags are peeled. */
  readonly #commits = new Map<string, string>();
  /** The objects of annotated tags, by full name. */
  readonly #tagObjects = new Map<string, string>();
  readonly #ranges = new Map<string, string | undefined>();
  /** What HEAD points at, where the server says. */
  readonly #defaultBranch: string | undefined;

  /** Reads the output of `git ls-remote --symref`. */
  constructor(listing: string, shown: string) {
    this.#defaultBranch = /^ref: (\S+)\tHEAD$/m.exec(listing)?.[1];
    for (const [, sha = "", name = ""] of listing.matchAll(/^([\da-f]+)\t(.+)$/gm)) {
      if (sha.length !== 40)
        throw new TercetError(`${shown} uses SHA-256 object names. Tercet supports only SHA-1 repositories.`);
      const unpeeled = name.replace(/\^\{\}$/, "");
      const tagObject = unpeeled !== name && this.#commits.get(unpeeled);
      if (tagObject) this.#tagObjects.set(unpeeled, tagObject);
      this.#commits.set(unpeeled, sha);
    }
  }

  /** A range goes before a name, and a branch before a tag. */
  commitOf(revision: string, tagPrefix = ""): string | undefined {
    return this.#commits.get(this.#fullName(revision, tagPrefix) ?? "");
  }

  /** The branch that a revision follows. Nothing for a tag, a range or a commit, even one at a branch's tip. */
  branchOf(revision: string, tagPrefix = ""): string | undefined {
    const name = this.#fullName(revision, tagPrefix);
    if (name === "HEAD") return this.#defaultBranch?.slice(HEADS.length) ?? name;
    return name?.startsWith(HEADS) ? name.slice(HEADS.length) : undefined;
  }

  /** The annotated tag by which a revision leads to a commit. For a range, that may be a lower tag than the highest. */
  annotatedTagOf(revision: string, sha: string, tagPrefix = ""): AnnotatedTag | undefined {
    const prefix = TAGS + tagPrefix;
    const versions = isRange(revision)
      ? this.#under(prefix).filter((tag) => this.#commits.get(prefix + tag) === sha)
      : [];
    const version = versions.length > 0 && highestMatch(revision, versions);
    const name = version ? prefix + version : (this.#fullName(revision, tagPrefix) ?? "");
    const id = this.#commits.get(name) === sha && this.#tagObjects.get(name);
    return id ? { name: name.replace(TAGS, ""), id } : undefined;
  }

  #fullName(revision: string, tagPrefix: string): string | undefined {
    if (revision === "" || revision === "HEAD") return "HEAD";
    const name = withTagPrefix(revision, tagPrefix);
    const names = [this.#highestTag(revision, tagPrefix), name, HEADS + name, TAGS + name, `refs/${name}`];
    return names.find((each) => each && this.#commits.has(each));
  }

  get names(): { branches: string[]; tags: string[] } {
    return { branches: this.#under(HEADS).sort(), tags: this.#under(TAGS).sort() };
  }

  tagsOf(sha: string): string[] {
    return this.#under(TAGS).filter((tag) => this.#commits.get(TAGS + tag) === sha);
  }

  /** Why a revision gives no commit, and what would. */
  whyNot(revision: string, tagPrefix = ""): string {
    const [branches, tags] = [this.#under(HEADS), this.#under(TAGS + tagPrefix)];
    const some = (names: string[]): string => names.slice(0, 8).join(", ") + (names.length > 8 ? ", …" : "");
    if (this.#commits.size === 0) return "the repository is empty. Push a commit to it.";
    if (revision === "" || revision === "HEAD") {
      return `the repository has no default branch. Set targetRevision to one of: ${some([...branches, ...tags])}.`;
    }
    if (isRange(revision)) {
      const highest = highestMatch(">=0.0.0-0", tags);
      const hint = highest ? `The highest is ${tagPrefix}${highest}.` : "None is a version.";
      return `no tag${tagPrefix && ` with the prefix ${tagPrefix}`} is in the range "${revision}". ${hint}`;
    }
    const name = withTagPrefix(revision, tagPrefix);
    const hint =
      didYouMean(name, [...branches, ...this.#under(TAGS), "HEAD"]) ||
      ` Its branches are: ${some(branches) || "none"}.`;
    return `there is no branch, tag or commit ${JSON.stringify(name)}.${hint}`;
  }

  #highestTag(range: string, tagPrefix: string): string | undefined {
    if (!isRange(range)) return undefined;
    const key = `${tagPrefix} ${range}`;
    if (!this.#ranges.has(key)) this.#ranges.set(key, highestMatch(range, this.#under(TAGS + tagPrefix)));
    const version = this.#ranges.get(key);
    return version && TAGS + tagPrefix + version;
  }

  #under(prefix: string): string[] {
    return [...this.#commits.keys()].filter((name) => name.startsWith(prefix)).map((name) => name.slice(prefix.length));
  }
}
