import { createHash } from "node:crypto";
import { createWriteStream } from "node:fs";
import { chmod, mkdir, rename, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, TercetError, withoutFinalSlashes } from "../../model/index.ts";
import { runProgram } from "../process/run.ts";
import type { Release } from "./catalog.ts";

/** A mirror holds `https://HOST/PATH` at `MIRROR/HOST/PATH`. */
function mirrored(url: string): string {
  const mirror = process.env.TERCET_DOWNLOAD_MIRROR;
  return mirror ? `${withoutFinalSlashes(mirror)}/${url.slice("https://".length)}` : url;
}

async function get(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(mirrored(url), { signal }).catch((error: Error) => {
    throw new TercetError(`cannot fetch ${mirrored(url)}: ${messageOf(error.cause ?? error)}`);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new TercetError(`${mirrored(url)} answered ${response.status}`);
}

/** Reads `sha256sum` output, or a file that holds one bare sum. */
function publishedSum(text: string, file: string): string | undefined {
  const lines = text.trim().split("\n");
  const entries = lines.map((line) => /^([0-9a-f]{64})(?:\s+\*?(\S+))?$/i.exec(line.trim()));
  const entry = entries.find((found) => found && (found[2] ? basename(found[2]) === file : lines.length === 1));
  return entry?.[1]?.toLowerCase();
}

/** Returns the SHA-256 sum of what it saved. */
async function save(response: Response, path: string): Promise<string> {
  const hash = createHash("sha256");
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const chunk of response.body ?? []) {
      hash.update(chunk);
      yield chunk;
    }
  }
  await pipeline(hashed, createWriteStream(path));
  return hash.digest("hex");
}

async function unpack(archive: string, member: string, signal: AbortSignal): Promise<string> {
  const folder = dirname(archive);
  const result = await runProgram("tar", ["-xzof", archive, "-C", folder, member], { timeoutMs: 300_000, signal });
  if (result.ended !== "exit" || result.code !== 0) {
    throw new TercetError(`tar could not unpack ${member}: ${result.stderr.trim() || result.ended}`);
  }
  return join(folder, member);
}

/** Downloads a release to `destination`. Nothing is unpacked or made executable before its sum is verified. */
export async function downloadRelease(release: Release, destination: string, signal: AbortSignal): Promise<void> {
  const file = basename(release.url);
  const expected = publishedSum(await (await get(release.checksums, signal)).text(), file);
  if (!expected) throw new TercetError(`${mirrored(release.checksums)} has no SHA-256 sum for ${file}`);

  const scratch = `${destination}.download`;
  await mkdir(scratch, { recursive: true });
  const saved = join(scratch, file);
  const actual = await save(await get(release.url, signal), saved);
  if (actual !== expected) {
    throw new TercetError(`${mirrored(release.url)} has the SHA-256 sum ${actual}, but ${expected} is published`);
  }
  await rename(release.member ? await unpack(saved, release.member, signal) : saved, destination);
  await chmod(destination, 0o755);
  await rm(scratch, { recursive: true });
}
