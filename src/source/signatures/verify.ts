import { LRUCache } from "lru-cache";
import pLimit from "p-limit";
import type { SignaturePolicy } from "../../access/index.ts";
import { hashJson, type Problem, TercetError } from "../../model/index.ts";
import { remembered } from "../../platform/index.ts";
import type { AnnotatedTag, GitRepository, MirrorGit } from "../fetch/git/index.ts";
import { type GitObject, parseBatch } from "./git-object.ts";
import { Keyring } from "./gpg.ts";
import type { Signature } from "./signature.ts";
import { verifySsh } from "./ssh.ts";
import { problemWith, summaryOf, type Verdict } from "./verdict.ts";

export interface Verification {
  readonly repository: GitRepository;
  readonly commit: string;
  /** The annotated tag by which the commit was reached. */
  readonly tag?: AnnotatedTag;
  readonly policy: SignaturePolicy;
  readonly trust: { readonly gpgKeys: readonly string[]; readonly allowedSigners: string };
  readonly signal: AbortSignal;
}

type KeptVerdict = Verdict & { readonly until: number };

const MOST_PROBLEMS = 10;
const COMMITS_AT_ONCE = 500;
/** A refusal may come of a full disk or a wrong clock, so it is soon looked at again. */
const REFUSAL_KEPT_MS = 60_000;

// Both are looked up by all that they depend on, so new keys or another policy find nothing here.
const signatures = new LRUCache<string, Signature>({ max: 50_000 });
const verdicts = new LRUCache<string, Promise<KeptVerdict>>({ max: 10_000 });
const places = pLimit(4);

/** One walk over a revision's objects. */
class Walk {
  readonly #request: Verification;
  readonly #git: MirrorGit;
  readonly #trustId: string;
  readonly #problems: Problem[] = [];
  #keyring: Keyring | undefined;
  #head: Pick<Verdict, "summary" | "format"> | undefined;
  #until = Infinity;

  constructor(request: Verification, git: MirrorGit) {
    this.#request = request;
    this.#git = git;
    this.#trustId = hashJson(request.trust);
  }

  async run(): Promise<KeptVerdict> {
    const { commit, tag, policy } = this.#request;
    try {
      // The server says which commit a tag stands for, and only the tag itself proves it.
      if (tag && String(await this.#ask(["rev-parse", `${tag.id}^{commit}`])).trim() !== commit)
        throw new TercetError(`The tag ${tag.name} does not point at ${commit}, as its server says. Push it again.`);
      const first = tag?.id ?? (policy.mode === "head" ? commit : undefined);
      for (const object of first ? await this.#read([first]) : []) await this.#accepts(object);
      if (policy.mode === "strict") await this.#history();
    } finally {
      await this.#keyring?.remove();
    }
    if (!this.#head) throw new TercetError(`The commit ${commit} cannot be read, to verify its signature.`);
    const until = this.#problems.length > 0 ? Date.now() + REFUSAL_KEPT_MS : this.#until;
    return { ...this.#head, mode: policy.mode, problems: this.#problems, until };
  }

  /** Children come before their parents, so what a seal vouches for is known by the time it is reached. */
  async #history(): Promise<void> {
    const listing = String(await this.#ask(["rev-list", "--topo-order", "--parents", this.#request.commit, "--"]));
    const rows = listing.trim().split("\n");
    const sealed = new Set<string>();
    let objects = new Map<string, GitObject>();
    for (const [index, row] of rows.entries()) {
      const [id = "", ...parents] = row.split(" ");
      if (!sealed.has(id)) {
        if (this.#problems.length >= MOST_PROBLEMS) return;
        if (!objects.has(id)) {
          const next = rows.slice(index, index + COMMITS_AT_ONCE).map((each) => each.slice(0, id.length));
          objects = new Map((await this.#read(next)).map((object) => [object.id, object]));
        }
        const object = objects.get(id) as GitObject;
        if (!(await this.#accepts(object)) || !object.isSeal) continue;
      }
      for (const parent of parents) sealed.add(parent);
    }
  }

  async #accepts(object: GitObject): Promise<boolean> {
    const signature = await this.#signatureOf(object);
    const problem = problemWith(object, signature, this.#request.policy, this.#request.tag?.name);
    this.#head ??= { summary: summaryOf(object, signature), format: signature.format ?? "gpg" };
    this.#until = Math.min(this.#until, signature.until ?? Infinity);
    if (problem) this.#problems.push(problem);
    return !problem;
  }

  async #signatureOf(object: GitObject): Promise<Signature> {
    if (!object.signature) return { state: "unsigned" };
    const [{ trust, signal }, key] = [this.#request, `${this.#trustId} ${object.id}`];
    const known = signatures.get(key);
    if (known && Date.now() < (known.until ?? Infinity)) return known;
    const isSsh = object.signature.startsWith("-----BEGIN SSH ");
    const signature = isSsh
      ? await verifySsh(object, trust.allowedSigners, signal)
      : await (this.#keyring ??= await Keyring.of(trust.gpgKeys, signal)).verify(object.signature, object.payload);
    // A copy, since a slice of the program's output would keep all of it in memory.
    if (signature.state === "good") signatures.set(key, structuredClone(signature));
    return signature;
  }

  async #read(ids: readonly string[]): Promise<GitObject[]> {
    const objects = [...parseBatch(await this.#ask(["cat-file", "--batch"], `${ids.join("\n")}\n`))];
    if (objects.length === ids.length) return objects;
    throw new TercetError(`${ids[objects.length]} cannot be read, to verify its signature. Try again.`);
  }

  async #ask(args: readonly string[], input?: string): Promise<Buffer> {
    const { code, stdout, stderr } = await this.#git(args, { input });
    if (code === 0) return stdout;
    throw new TercetError(`${this.#request.commit} cannot be read, to verify its signature (git: ${stderr.trim()}).`);
  }
}

/** Judges a revision by a project's policy. Asked again, it starts no program until a key expires. */
export async function verify(request: Verification): Promise<Verdict> {
  const { repository, commit, tag, policy, trust } = request;
  const key = hashJson([repository.identity, commit, tag, policy, trust]);
  const known = await verdicts.get(key);
  if (known && Date.now() < known.until) return known;
  if (known) verdicts.delete(key);
  return remembered<KeptVerdict>(verdicts, key, async () => {
    const git = await repository.holding(tag ? [tag.id, commit] : [commit]);
    return places(() => new Walk(request, git).run());
  });
}
