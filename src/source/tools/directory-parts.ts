// Reads and parses the files of a directory source, except those that have been parsed before.
import { hashJson } from "../../model/index.ts";
import { ownTurn } from "../../platform/index.ts";
import type { Parsed } from "../parse/manifests.ts";
import { LARGE_BYTES } from "../parse/parser.ts";
import type { Part } from "../parse/part.ts";
import { childOf } from "../paths.ts";
import type { WalkedFile } from "../render/files.ts";
import type { Job, LocatedSource } from "../render/job.ts";
import { Dropped } from "../render/progress.ts";
import { SKIP_MARKER } from "../render/slips/directory-files.ts";
import { evaluateJsonnet } from "./jsonnet.ts";

/** To parse a smaller directory anew costs too little to be worth the memory. */
const KEPT_FROM_FILES = 50;
const READ_AT_ONCE_BYTES = 4 * 1024 * 1024;

const isJsonnet = ({ name }: WalkedFile): boolean => name.endsWith(".jsonnet");

/** Gives the key under which a file's parse is kept, if it is. An id in Git names the content, and only one who can read that has it. */
function keysFor(job: Job, directory: string, files: readonly WalkedFile[]): (file: WalkedFile) => string | undefined {
  const bytes = files.reduce((sum, { entry }) => sum + entry.size, 0);
  if (files.length < KEPT_FROM_FILES && bytes < LARGE_BYTES) return () => undefined;
  const { source, snapshots } = job.input;
  // With LFS, the id is only that of a pointer.
  const context = hashJson([source.repoURL, snapshots.get("")?.accessKey, job.limits]);
  return (file) =>
    file.entry.id && !isJsonnet(file) ? `${context} ${file.entry.id} ${childOf(directory, file.name)}` : undefined;
}

/** Gives the content of files that are asked for in order. Small ones are read together, and none is kept. */
function readerOf({ files }: LocatedSource, wanted: readonly WalkedFile[]): (file: WalkedFile) => Promise<Buffer> {
  const small = wanted.filter(({ entry }) => entry.size < LARGE_BYTES);
  const ahead = new Map<WalkedFile, Buffer>();
  return async (file) => {
    const start = ahead.has(file) ? undefined : small.indexOf(file);
    if (start === -1) return files.readOne(file);
    if (start !== undefined) {
      let bytes = 0;
      const group = small.slice(start).filter(({ entry }) => (bytes += entry.size) <= READ_AT_ONCE_BYTES);
      ahead.clear();
      for (const [index, content] of (await files.read(group)).entries())
        ahead.set(group[index] as WalkedFile, content);
    }
    return ahead.get(file) as Buffer;
  };
}

async function parseFile(job: Job, content: Buffer, origin: string): Promise<Parsed> {
  // Parsing a large directory in one turn would hold up every other application.
  await ownTurn();
  job.input.signal.throwIfAborted();
  return job.parse(content.includes(SKIP_MARKER) ? Buffer.alloc(0) : content, { type: "file", origin });
}

/** Whoever has begun the parse may give it up, and then another does it. */
async function shared(job: Job, key: string, origin: string, parse: () => Promise<Parsed>): Promise<Parsed> {
  const { parsedFiles, request, signal } = job.input;
  for (;;) {
    signal.throwIfAborted();
    try {
      return await job.during(
        { kind: "program", program: `parsing ${origin}` },
        parsedFiles.add(key, parse, request.hard),
      );
    } catch (error) {
      if (!(error instanceof Dropped)) throw error;
    }
  }
}

export async function readParts(job: Job, located: LocatedSource, files: readonly WalkedFile[]): Promise<Part[]> {
  const { parsedFiles, request } = job.input;
  const keys = files.map(keysFor(job, located.directory, files));
  const known = keys.map((key) => (key === undefined || request.hard ? undefined : parsedFiles.get(key)));
  const read = readerOf(
    located,
    files.filter((_, index) => !known[index] || "encrypted" in known[index]),
  );
  const parts: Part[] = [];
  for (const [index, file] of files.entries()) {
    const [origin, key] = [childOf(located.directory, file.name), keys[index]];
    if (isJsonnet(file)) {
      if (!(await read(file)).includes(SKIP_MARKER)) parts.push(await evaluateJsonnet(job, located, origin));
      continue;
    }
    const parse = (): Promise<Parsed> =>
      job.holding(file.entry.size, async () => parseFile(job, await read(file), origin));
    let parsed = known[index] ?? (await (key === undefined ? parse() : shared(job, key, origin, parse)));
    // What is decrypted is for this render alone.
    if ("encrypted" in parsed)
      parsed = await parseFile(job, await job.decrypted.openManifests(await read(file), origin), origin);
    parts.push(job.count(parsed, origin));
  }
  return parts;
}
