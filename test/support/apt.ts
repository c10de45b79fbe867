import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cachePath, findProgram } from "../../src/platform/index.ts";

/** Unpacks the first of these packages that the distribution has, with its own lists of packages, which needs no root. */
function unpack(program: string, packages: string[], target: string) {
  mkdirSync(cachePath(), { recursive: true });
  const work = mkdtempSync(cachePath(`${program}-`));
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { cwd: work, stdio: "pipe" });
  const own = ["-qq", "-o", `Dir::State::Lists=${work}/lists`, "-o", `Dir::Cache=${work}`];
  try {
    mkdirSync(join(work, "lists/partial"), { recursive: true });
    run("apt-get", ...own, "update");
    const exists = (name: string) =>
      run("apt-cache", ...own, "pkgnames", name)
        .toString()
        .split("\n")
        .includes(name);
    run("apt-get", ...own, "download", packages.find(exists) ?? program);
    run("dpkg-deb", "--extract", readdirSync(work).find((name) => name.endsWith(".deb")) ?? "", "files");
    renameSync(join(work, "files"), target);
  } catch (cause) {
    throw new Error(`The tests need ${program}, and could not get it with apt-get. Put it on PATH.`, { cause });
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

/** Puts a program that conda-forge lacks on this process's PATH. */
export function ensureFromApt(program: string, packages = [program]) {
  if (findProgram(program)) return;
  const target = cachePath(program);
  if (!existsSync(target)) unpack(program, packages, target);
  process.env.PATH += delimiter + join(target, "usr/bin");
}
