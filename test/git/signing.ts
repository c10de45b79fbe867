import { execFileSync } from "node:child_process";
import { afterAll } from "vitest";
import { gpgHome } from "../support/gpg.ts";
import type { repository } from "../support/repository.ts";
import { type Files, writeFiles } from "../support/scratch.ts";

type Repository = Pick<ReturnType<typeof repository>, "dir" | "git" | "head">;
/** A GPG key, or an SSH key's file. */
type Key = { id: string } | { path: string };

/** Makes keys, and signs commits and tags with them as a user would. */
export async function signing() {
  const home = await gpgHome();
  afterAll(home.stop);

  function signedGit({ dir }: Repository, key: Key, ...args: string[]) {
    const settings = [
      "user.name=Test",
      "user.email=test@example.invalid",
      "maintenance.auto=false",
      ...("path" in key ? ["gpg.format=ssh", `user.signingKey=${key.path}`] : [`user.signingKey=${key.id}`]),
    ];
    const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GNUPGHOME: home.dir };
    execFileSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd: dir, env, stdio: "pipe" });
  }

  function commit(repo: Repository, key: Key, files: Files = {}, message = "Change the manifests") {
    writeFiles(repo.dir, files);
    repo.git("add", "--all");
    signedGit(repo, key, "commit", "--quiet", "--allow-empty", "--gpg-sign", "--message", message);
    return repo.head();
  }

  const tag = (repo: Repository, key: Key, name: string) => signedGit(repo, key, "tag", "--sign", "-m", name, name);
  return { ...home, signedGit, commit, tag };
}
