import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensurePrograms, findProgram } from "../index.ts";

/** A machine without conda, and a mirror that holds Kustomize. Returns the cache's store. */
async function mirror(publishedSum?: string) {
  const dir = mkdtempSync(join(tmpdir(), "tercet-programs-"));
  for (const name of ["tar", "gzip"]) symlinkSync(findProgram(name), join(dir, name));
  writeFileSync(join(dir, "kustomize"), "the program");
  const archive = execFileSync("tar", ["-czf", "-", "-C", dir, "kustomize"]);
  const sum = publishedSum ?? createHash("sha256").update(archive).digest("hex");
  const sums = `${sum}  kustomize_v5.8.1_${process.platform}_${process.arch.replace("x64", "amd64")}.tar.gz\n`;
  const server = createServer((request, response) => response.end(request.url.endsWith(".txt") ? sums : archive));
  await once(server.listen(0, "127.0.0.1"), "listening");
  vi.stubEnv("PATH", dir).stubEnv("XDG_CACHE_HOME", dir).stubEnv("KUBEBUILDER_ASSETS", "");
  vi.stubEnv("TERCET_DOWNLOAD_MIRROR", `http://127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    server.close();
    rmSync(dir, { recursive: true });
  });
  return join(dir, "tercet/programs/store");
}

test("installs a verified release, also twice at once", async () => {
  await mirror();
  const [first, second] = await Promise.all([ensurePrograms(["kustomize"]), ensurePrograms(["kustomize"])]);
  expect([first.kustomize, second.kustomize]).toEqual([findProgram("kustomize"), findProgram("kustomize")]);
  expect(readFileSync(first.kustomize, "utf8")).toBe("the program");
});

test("keeps nothing of a download whose sum is wrong", async () => {
  const store = await mirror("0".repeat(64));
  await expect(ensurePrograms(["kustomize"])).rejects.toThrow(/has the SHA-256 sum \w+, but 0+ is published/);
  expect(readdirSync(store)).toEqual([]);
});
