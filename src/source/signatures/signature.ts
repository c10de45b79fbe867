import { TercetError } from "../../model/index.ts";
import { findProgram, type RunOptions, runProgram } from "../../platform/index.ts";

/** What is known of the signature of a commit or a tag, whichever project asks. */
export interface Signature {
  readonly state: "good" | "unsigned" | "bad" | "unknown-key" | "expired" | "expired-key" | "revoked-key";
  readonly format?: "gpg" | "ssh";
  /** GPG's key id, or SSH's fingerprint. */
  readonly key?: string;
  /** The key's owner, where the key is a known one. */
  readonly signer?: string;
  /** For a good one: the fingerprints of the key and of its primary key, or SSH's fingerprint and principals. */
  readonly names?: readonly string[];
  /** When a good one may stop being so. */
  readonly until?: number;
}

const TIMEOUT_MS = 60_000;
const PACKAGES = { gpg: "gnupg", "ssh-keygen": "openssh-client" };

/** Runs gpg or ssh-keygen to its end, with none of the user's settings. */
export async function runVerifier(
  name: keyof typeof PACKAGES,
  args: readonly string[],
  options: Pick<RunOptions, "cwd" | "input" | "signal">,
): Promise<{ code: number; output: string }> {
  const path = findProgram(name);
  if (!path) {
    throw new TercetError(`Signatures cannot be verified, because the ${name} program is not on PATH.`, {
      fix: `Install it, for example with \`apt install ${PACKAGES[name]}\`.`,
      code: "no-access",
    });
  }
  const result = await runProgram(path, args, { ...options, env: { LC_ALL: "C", TZ: "UTC" }, timeoutMs: TIMEOUT_MS });
  if (result.ended !== "exit") throw new TercetError(`${name} did not finish (${result.ended}). Try again.`);
  return { code: result.code, output: result.stdout.toString() };
}

/** Keys are often pasted with a BOM, CRLF or an indentation. */
export const tidiedKeys = (text: string): string =>
  `${text
    .split("\n")
    .map((line) => line.trim())
    .join("\n")}\n`;
