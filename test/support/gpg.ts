import { execFileSync } from "node:child_process";
import { delimiter } from "node:path";
import { ensurePrograms, programsFolder } from "../../src/platform/index.ts";
import { scratch } from "./scratch.ts";

/** Puts GnuPG on this process's PATH. */
export async function ensureGpg() {
  const programs = ["gpg", "gpgconf"].map((name) => ({ name, package: "gnupg", version: "2.5.18" }));
  await ensurePrograms(programs, console.error);
  process.env.PATH += delimiter + programsFolder();
}

/** A GnuPG home of the test's own. The test must `stop()` it, which ends its agent. */
export async function gpgHome() {
  await ensureGpg();
  const dir = scratch();
  const gpg = (...args: string[]) =>
    execFileSync("gpg", ["--homedir", dir, "--batch", "--passphrase", "", ...args], {
      encoding: "utf8",
      stdio: "pipe",
    });

  /** A key without a passphrase. It signs, and with the algorithm `future-default` it also encrypts. */
  function newKey(name: string, { algorithm = "ed25519", expires = "never", flags = [] as string[] } = {}) {
    const owner = `${name} <${name}@example.invalid>`;
    const made = gpg(...flags, "--status-fd=1", "--quick-gen-key", owner, algorithm, "default", expires);
    const fingerprint = /KEY_CREATED \w (\w+)/.exec(made)?.[1] ?? "";
    return { owner, fingerprint, id: fingerprint.slice(-16), publicKey: gpg("--armor", "--export", fingerprint) };
  }

  const stop = () => void execFileSync("gpgconf", ["--homedir", dir, "--kill", "all"]);
  return { dir, gpg, newKey, stop };
}
