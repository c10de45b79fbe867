/** A commit or an annotated tag, apart from its signature. */
export interface GitObject {
  readonly type: "commit" | "tag";
  readonly id: string;
  /** `Name <address>` of the author or the tagger. Anyone can write anything there. */
  readonly author: string;
  /** Of the commit or the tag, in ms. */
  readonly time: number;
  /** It vouches for all of its ancestors, if its own signature is accepted. */
  readonly isSeal: boolean;
  /** The bytes that were signed. */
  readonly payload: Buffer;
  readonly signature?: string;
}

const SEAL = /^[ \t]*argocd-gpg-seal:/im;
const SIGNATURE_HEADER = /\n(gpgsig|gpgsig-sha256) ([^\n]*(?:\n [^\n]*)*)/g;

function splitCommit(head: string, rest: string): [payload: string, signature?: string] {
  // An earlier signature would hide the parents from git, and leave the signed bytes as they were.
  const start = Math.max(0, head.indexOf("\ncommitter "));
  let signature = "";
  const headers = head.slice(start).replace(SIGNATURE_HEADER, (_, name: string, value: string) => {
    if (name === "gpgsig") signature += `${value.replaceAll("\n ", "\n")}\n`;
    return "";
  });
  return [head.slice(0, start) + headers + rest, signature || undefined];
}

function splitTag(head: string, rest: string): [payload: string, signature?: string] {
  const start = rest.lastIndexOf("\n-----BEGIN ") + 1;
  return start > 0 ? [head + rest.slice(0, start), rest.slice(start)] : [head + rest];
}

/** Latin-1 keeps every byte, whatever the message's encoding. */
function parseGitObject(type: GitObject["type"], id: string, content: Buffer): GitObject {
  const text = content.toString("latin1");
  const end = text.includes("\n\n") ? text.indexOf("\n\n") : text.length;
  const [head, rest] = [text.slice(0, end), text.slice(end)];
  const [payload, signature] = (type === "tag" ? splitTag : splitCommit)(head, rest);
  const author = /^(?:author|tagger) ([^>\n]{0,200}>)/m.exec(head)?.[1] ?? "";
  return {
    type,
    id,
    author: Buffer.from(author, "latin1").toString(),
    time: Number(/^(?:committer|tagger) [^>\n]*> (\d{1,11}) /m.exec(head)?.[1] ?? 0) * 1000,
    isSeal: type === "commit" && SEAL.test(rest),
    payload: Buffer.from(payload, "latin1"),
    signature,
  };
}

/** Reads the output of `git cat-file --batch`, up to the first object that is missing. */
export function* parseBatch(output: Buffer): Generator<GitObject> {
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [id = "", type, size] = output.toString("latin1", at, start - 1).split(" ");
    if (type !== "commit" && type !== "tag") return;
    yield parseGitObject(type, id, output.subarray(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
}
