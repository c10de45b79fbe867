import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runVerifier, type Signature, tidiedKeys } from "./signature.ts";

interface GpgKey {
  readonly keyID: string;
  readonly fingerprint: string;
  readonly owner: string;
  /** Such as `rsa4096`. */
  readonly subType: string;
  /** When it or one of its subkeys expires, in ms. */
  readonly expiries: readonly number[];
}

export type ArmoredGpgKey = GpgKey & { readonly keyData: string };

/** No agent is started and no key server asked. Every key in the ring is there because it is trusted. */
const OFFLINE = ["--batch", "--no-options", "--no-autostart", "--no-auto-key-retrieve", "--trust-model=always"];

const STATES: Readonly<Record<string, Signature["state"]>> = {
  GOODSIG: "good",
  BADSIG: "bad",
  EXPSIG: "expired",
  EXPKEYSIG: "expired-key",
  REVKEYSIG: "revoked-key",
  ERRSIG: "bad",
};
const ALGORITHMS: Readonly<Record<string, string>> = { 1: "rsa", 17: "dsa" };

/** Reads what gpg writes to `--status-fd`. As for git, more than one signature is a bad one. */
function signatureIn(status: string, code: number): Signature {
  const lines = status.split("\n").map((line) => line.split(" ").slice(1));
  const line = (name: string): string[] | undefined => lines.find(([word]) => word === name);
  const [[word = "", id, ...owner] = [], another] = lines.filter(([name = ""]) => Object.hasOwn(STATES, name));
  const known = {
    format: "gpg",
    key: id?.slice(-16),
    signer: word === "ERRSIG" ? undefined : owner.join(" "),
  } as const;
  if (line("NO_PUBKEY")) return { ...known, state: "unknown-key" };
  const state = another ? "bad" : (STATES[word] ?? "bad");
  if (state !== "good") return { ...known, state };
  const valid = line("VALIDSIG");
  if (!valid || code !== 0) return { ...known, state: "bad" };
  const names = [valid[1], valid[10]].filter((name) => name !== undefined);
  return { ...known, state, names, until: Number(valid[4]) * 1000 || undefined };
}

/** Reads `--list-keys --with-colons`. */
function keysIn(listing: string): GpgKey[] {
  const blocks = listing.split(/^(?=pub:)/m).filter((block) => block.startsWith("pub:"));
  return blocks.map((block) => {
    const rows = block.split("\n").map((row) => row.split(":"));
    const [pub = []] = rows;
    const name = (type: string): string => rows.find(([first]) => first === type)?.[9] ?? "";
    return {
      keyID: pub[4] ?? "",
      fingerprint: name("fpr"),
      owner: name("uid").replace(/\\x(\w\w)/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16))),
      subType: pub[16] || `${ALGORITHMS[pub[3] ?? ""] ?? ""}${pub[2]}`,
      expiries: rows.flatMap((row) => (["pub", "sub"].includes(row[0] ?? "") && Number(row[6]) * 1000) || []),
    };
  });
}

/** Public keys in a GnuPG home of their own, which lasts until `remove`. */
export class Keyring {
  readonly #home: string;
  readonly #signal: AbortSignal | undefined;
  #keys: readonly GpgKey[] = [];

  private constructor(home: string, signal?: AbortSignal) {
    this.#home = home;
    this.#signal = signal;
  }

  /** A text that holds no key is passed over, so that one faulty entry does not stop the others. */
  static async of(texts: readonly string[], signal?: AbortSignal): Promise<Keyring> {
    const ring = new Keyring(await mkdtemp(join(tmpdir(), "tercet-gpg-")), signal);
    try {
      const files = texts.map((_, index) => `${index}.asc`);
      await Promise.all(texts.map((text, index) => writeFile(join(ring.#home, `${index}.asc`), tidiedKeys(text))));
      await ring.#gpg(["--import", ...files]);
      ring.#keys = keysIn((await ring.#gpg(["--with-colons", "--list-keys"])).output);
      return ring;
    } catch (error) {
      await ring.remove();
      throw error;
    }
  }

  get keys(): readonly GpgKey[] {
    return this.#keys;
  }

  async armored({ fingerprint }: GpgKey): Promise<string> {
    return (await this.#gpg(["--armor", "--export", fingerprint])).output;
  }

  /** One call at a time. */
  async verify(signature: string, payload: Buffer): Promise<Signature> {
    const now = Date.now();
    await writeFile(join(this.#home, "signature"), signature);
    const { output, code } = await this.#gpg(["--status-fd=1", "--verify", "signature", "-"], payload);
    const found = signatureIn(output, code);
    const key = this.#keys.find(({ fingerprint }) => found.names?.includes(fingerprint));
    const ends = [found.until ?? Infinity, ...(key?.expiries.filter((time) => time > now - 1000) ?? [])];
    return { ...found, until: Math.min(...ends) };
  }

  remove(): Promise<void> {
    return rm(this.#home, { recursive: true, force: true });
  }

  #gpg(args: readonly string[], input?: Buffer): ReturnType<typeof runVerifier> {
    const options = { cwd: this.#home, input, signal: this.#signal };
    return runVerifier("gpg", ["--homedir", this.#home, ...OFFLINE, ...args], options);
  }
}

/** The public keys in some texts, each with an armored copy that holds it alone. */
export async function readGpgKeys(texts: readonly string[], signal?: AbortSignal): Promise<ArmoredGpgKey[]> {
  if (texts.length === 0) return [];
  const ring = await Keyring.of(texts, signal);
  try {
    const keys = [];
    for (const key of ring.keys) keys.push({ ...key, keyData: await ring.armored(key) });
    return keys;
  } finally {
    await ring.remove();
  }
}
