import type { SignaturePolicy } from "../../access/index.ts";
import { type Problem, TercetError } from "../../model/index.ts";
import type { GitObject } from "./git-object.ts";
import type { Signature } from "./signature.ts";

/** What a project's policy makes of a revision. */
export interface Verdict {
  readonly mode: SignaturePolicy["mode"];
  /** The signature of the commit, or of its annotated tag, in words. */
  readonly summary: string;
  readonly format: "gpg" | "ssh";
  /** Newest first. With none, the revision may be deployed. */
  readonly problems: readonly Problem[];
}

const GPG_ID = /^(?:0x)?([\da-f]{16}|[\da-f]{40})$/i;

/** A GPG key is listed by its id or fingerprint, or its primary key's. An SSH key by its fingerprint or a principal. */
function isListed({ format, names = [] }: Signature, keys: readonly string[]): boolean {
  return keys.some((key) => {
    const id = GPG_ID.exec(key.replace(/\s/g, ""))?.[1]?.toUpperCase();
    if (format === "ssh") return !id && names.includes(key.trim());
    return id !== undefined && names.some((name) => name.endsWith(id));
  });
}

const printable = (text: string): string => text.replace(/\p{C}/gu, " ").slice(0, 200);

/** Nothing for a signature that the policy accepts. */
export function problemWith(
  { type, id, author }: Pick<GitObject, "type" | "id" | "author">,
  signature: Signature,
  policy: SignaturePolicy,
  tagName = "",
): Problem | undefined {
  const { state, format, key, signer } = signature;
  if (state === "good" && isListed(signature, policy.keys)) return undefined;
  const subject = `${type === "tag" ? `The tag ${tagName}` : `The commit ${id}`} by ${printable(author)}`;
  const signed = `is signed${signer ? ` by ${printable(signer)}` : ""} with the key ${key}`;
  const project = `the project "${policy.project}"`;
  const anew = `Push a ${type} that is signed with a key of ${project}.`;
  const store = format === "ssh" ? "tercet.ssh.allowedSigners in argocd-cm" : "the ConfigMap argocd-gpg-keys-cm";
  const words: Record<Signature["state"], [what: string, fix: string]> = {
    unsigned: ["is not signed", anew],
    bad: [`has a signature that does not verify${key ? ` (key ${key})` : ""}`, anew],
    "unknown-key": [`${signed}, which is not trusted by ${store}`, `${anew} Or add this key there and to the project.`],
    expired: [`${signed}, and the signature has expired`, anew],
    "expired-key": [`${signed}, which has expired`, `${anew} Or put the renewed key into ${store}.`],
    "revoked-key": [`${signed}, which is revoked`, anew],
    good: [`${signed}, which ${project} does not list`, `${anew} Or add this key to the project.`],
  };
  return { cause: `${subject} ${words[state][0]}.`, fix: words[state][1] };
}

/** In the form that the clients of Argo CD's API show. */
export function summaryOf({ author }: GitObject, { state, key, signer }: Signature): string {
  if (state === "unsigned") return "Revision is not signed.";
  const quality = state === "good" ? "Good" : state === "bad" ? "Bad" : "Invalid";
  return `${quality} signature from ${printable(signer || author)}${key ? ` key ${key}` : ""}`;
}

/** Throws unless the revision may be deployed. */
export function requireAccepted({ mode, problems: [first, another] }: Verdict): void {
  if (!first) return;
  const others = another ? " Other commits of its history fail too." : "";
  const seal = mode === "strict" ? " To vouch for the history, give a signed commit the trailer Argocd-gpg-seal." : "";
  throw new TercetError(first.cause + others, { fix: first.fix + seal, code: "not-permitted" });
}
