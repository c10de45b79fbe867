import { Readable } from "node:stream";
import { promisify } from "node:util";
import { createGunzip, gzip } from "node:zlib";
import type { ReadEntry } from "tar";
import { type Limits, messageOf, overLimit, TercetError } from "../model/index.ts";
import { joinWithin } from "./paths.ts";

export interface ArchiveEntry {
  readonly path: string;
  readonly type: "file" | "directory" | "symlink";
  /** A symlink's content is its target. */
  readonly content: Buffer;
  readonly executable?: boolean;
}

/** What has been unpacked so far. Archives within archives share one. */
export interface Unpacked {
  bytes: number;
  entries: number;
}

const TYPES: Readonly<Record<string, ArchiveEntry["type"]>> = {
  File: "file",
  OldFile: "file",
  ContiguousFile: "file",
  Directory: "directory",
  SymbolicLink: "symlink",
};

const TAR_TYPES = { file: "File", directory: "Directory", symlink: "SymbolicLink" } as const;

const BLOCK = 512;

const isGzip = (bytes: Buffer): boolean => bytes[0] === 0x1f && bytes[1] === 0x8b;

function admit(entry: ReadEntry, name: string, limits: Limits, total: Unpacked): Omit<ArchiveEntry, "content"> {
  const what = `${name}: the entry ${entry.path}`;
  const type = TYPES[entry.type];
  if (!type) throw new TercetError(`${what} is a ${entry.type}. An archive may hold files, directories and symlinks.`);
  if (++total.entries > limits.archiveEntries)
    throw overLimit(`${name}: the number of entries`, limits, "archiveEntries");
  if (entry.size > limits.fileBytes) throw overLimit(`${what}: its size`, limits, "fileBytes", entry.size);
  return { type, path: joinWithin("", entry.path, what) };
}

/** The entries of a tar archive, gzipped or not, one at a time and within the limits. */
export async function* readArchive(
  archive: Buffer,
  name: string,
  limits: Limits,
  total: Unpacked = { bytes: 0, entries: 0 },
): AsyncGenerator<ArchiveEntry> {
  const { Parser } = await import("tar");
  const ready: ArchiveEntry[] = [];
  let failure: unknown;
  const parser = new Parser({ strict: true, brotli: false, zstd: false });
  parser.on("error", (error: unknown) => (failure ??= error));
  // Helm would read as a file what this parser passes over.
  parser.on(
    "ignoredEntry",
    (entry: ReadEntry) => (failure ??= new Error(`the entry ${entry.path} is of an unknown type`)),
  );
  parser.on("entry", (entry: ReadEntry) => {
    try {
      const head = admit(entry, name, limits, total);
      const chunks: Buffer[] = head.type === "symlink" ? [Buffer.from(entry.linkpath ?? "")] : [];
      entry.on("end", () => ready.push({ ...head, content: Buffer.concat(chunks) }));
      entry.on("data", (chunk: Buffer) => chunks.push(chunk));
    } catch (error) {
      failure ??= error;
    }
  });
  try {
    const chunks: AsyncIterable<Buffer> = isGzip(archive) ? createGunzip().end(archive) : Readable.from([archive]);
    let isFirst = true;
    for await (const chunk of chunks) {
      if (isFirst && isGzip(chunk)) throw new Error("it is compressed twice");
      isFirst = false;
      total.bytes += chunk.length;
      if (total.bytes > limits.extractedBytes) throw overLimit(`${name}: the extracted size`, limits, "extractedBytes");
      parser.write(chunk);
      if (failure) throw failure;
      yield* ready.splice(0);
    }
    parser.end();
    if (failure) throw failure;
    yield* ready;
  } catch (error) {
    throw error instanceof TercetError
      ? error
      : new TercetError(`${name} is not a sound tar archive: ${messageOf(error)}.`);
  }
}

/** A gzipped tar archive of these files. */
export async function writeArchive(
  files: readonly (Omit<ArchiveEntry, "type"> & Partial<ArchiveEntry>)[],
): Promise<Buffer> {
  const { Header, Pax } = await import("tar");
  const blocks = files.flatMap(({ path, type = "file", content, executable }) => {
    const head = Buffer.alloc(BLOCK);
    const [body, linkpath] = type === "symlink" ? [Buffer.alloc(0), content.toString()] : [content];
    const mode = executable || type !== "file" ? 0o755 : 0o644;
    const isLong = new Header({ path, linkpath, type: TAR_TYPES[type], mode, size: body.length }).encode(head);
    const longName = isLong ? [new Pax({ path, linkpath }).encode()] : [];
    const padding = Buffer.alloc(-body.length & (BLOCK - 1));
    return [...longName, head, body, padding];
  });
  return promisify(gzip)(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), { level: 1 });
}
