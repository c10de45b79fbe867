import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { GitObject } from "./git-object.ts";
import { runVerifier, type Signature, tidiedKeys } from "./signature.ts";

/** Checks an SSH signature against an allowed-signers list. As for git, a key must have been valid at the object's time. */
export async function verifySsh(object: GitObject, allowedSigners: string, signal: AbortSignal): Promise<Signature> {
  const cwd = await mkdtemp(join(tmpdir(), "tercet-ssh-"));
  const time = `-Overify-time=${new Date(object.time).toISOString().replace(/\D/g, "").slice(0, 14)}`;
  const run = (...args: string[]): ReturnType<typeof runVerifier> =>
    runVerifier("ssh-keygen", ["-Y", ...args, "-s", "signature"], { cwd, input: object.payload, signal });
  try {
    await writeFile(join(cwd, "signature"), object.signature ?? "");
    await writeFile(join(cwd, "signers"), tidiedKeys(allowedSigners));
    const checked = await run("check-novalidate", "-n", "git");
    const key = /SHA256:\S+(?=\s*$)/.exec(checked.output)?.[0];
    if (checked.code !== 0 || !key) return { format: "ssh", state: "bad" };
    const listed = await run("find-principals", "-f", "signers", time);
    const principals = [];
    // Only this asks whether the list lets the key sign for Git.
    for (const principal of listed.output.split("\n").filter(Boolean))
      if ((await run("verify", "-n", "git", "-f", "signers", "-I", principal, time)).code === 0)
        principals.push(principal);
    if (principals.length === 0) return { format: "ssh", state: "unknown-key", key };
    return { format: "ssh", state: "good", key, signer: principals.join(", "), names: [key, ...principals] };
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
