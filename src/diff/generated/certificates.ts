import { createPublicKey, type KeyObject, X509Certificate } from "node:crypto";
import { hashJson } from "../../model/index.ts";

const PEM = /-----BEGIN ([A-Z ]+)-----[\s\w+/=]+-----END \1-----/g;

export const pemBlocksIn = (text = ""): string[] => text.match(PEM) ?? [];

interface Parsed {
  readonly key: KeyObject;
  readonly certificate?: X509Certificate;
}

function parse(block: string): Parsed | undefined {
  const pem = block.replace(/^\s+/gm, "");
  try {
    if (!pem.includes("CERTIFICATE")) return { key: createPublicKey(pem) };
    const certificate = new X509Certificate(pem);
    return { key: certificate.publicKey, certificate };
  } catch {
    // A key of a type that cannot be read belongs to nothing else.
    return undefined;
  }
}

const belongTogether = (a: Parsed, b: Parsed): boolean =>
  Boolean(a.key.equals(b.key) || a.certificate?.verify(b.key) || b.certificate?.verify(a.key));

/** Holders of keys and certificates that work only together: a key and its certificate, an authority and what it signed. */
export interface Family<T> {
  readonly members: readonly T[];
  /** Differs from render to render. */
  readonly batch: string;
}

export function familiesOf<T extends { readonly blocks: readonly string[] }>(holders: readonly T[]): Family<T>[] {
  let groups: { members: T[]; parsed: Parsed[] }[] = [];
  for (const holder of holders.filter(({ blocks }) => blocks.length > 0)) {
    const parsed = holder.blocks.flatMap((block) => parse(block) ?? []);
    const related = groups.filter((group) => group.parsed.some((a) => parsed.some((b) => belongTogether(a, b))));
    groups = [
      ...groups.filter((group) => !related.includes(group)),
      {
        members: [...related.flatMap(({ members }) => members), holder],
        parsed: [...related.flatMap((group) => group.parsed), ...parsed],
      },
    ];
  }
  return groups.map(({ members }) => ({ members, batch: hashJson(members.map(({ blocks }) => blocks)).slice(0, 10) }));
}
