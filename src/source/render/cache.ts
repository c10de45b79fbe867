import { createCipheriv, createDecipheriv, hash, randomBytes } from "node:crypto";
import { LRUCache } from "lru-cache";
import { type Slip, TercetError } from "../../model/index.ts";
import type { Snapshot } from "../tree.ts";
import type { Facts } from "./facts.ts";
import { type Reads, readsHold } from "./files.ts";
import type { PackedObjects } from "./output.ts";
import type { SourceType } from "../types.ts";
import type { UnstableObject } from "./unstable.ts";
import type { DiskStore } from "../../platform/index.ts";

/** Everything that a render depended on beyond the source's spec. */
export interface RenderInputs {
  readonly facts: readonly (readonly [name: string, value: string])[];
  readonly repositories: readonly RepositoryUse[];
  /** Set where something was fetched that can change by itself. */
  readonly expires?: number;
}

/** One render of one source. */
export interface CachedRender extends RenderInputs {
  readonly type: SourceType;
  /** The name of the plugin, for that type. */
  readonly plugin?: string;
  readonly objects: PackedObjects;
  /** It holds a secret value, so it is kept in memory only. */
  readonly sensitive: boolean;
  readonly hasMarks?: boolean;
  readonly byOwnKey?: readonly string[];
  readonly unstable: readonly UnstableObject[];
  readonly slips?: readonly Slip[];
}

export interface CachedFailure extends RenderInputs {
  readonly message: string;
}

interface RepositoryUse {
  /** Empty for the source itself, else the `ref` of another. */
  readonly ref: string;
  /** The latest revisions known to give this render. */
  revisions: string[];
  /** Absent where no other revision can be shown to give it. */
  readonly reads?: Reads;
}

/** What the inputs of a cached render are compared with. */
export interface CurrentInputs {
  readonly snapshots: ReadonlyMap<string, Snapshot>;
  readonly facts: Facts;
}

/** A sync may still need the render before the latest. */
const RENDERS_PER_SOURCE = 2;
const REVISIONS_PER_RENDER = 3;
const MOST_FAILURES = 1000;

async function stillHolds(render: RenderInputs, { snapshots, facts }: CurrentInputs): Promise<boolean> {
  if (render.expires !== undefined && render.expires < Date.now()) return false;
  for (const [name, value] of render.facts) if ((await facts(name)) !== value) return false;
  for (const use of render.repositories) {
    const snapshot = snapshots.get(use.ref);
    if (!snapshot) return false;
    if (use.revisions.includes(snapshot.revision)) continue;
    if (!use.reads || !(await readsHold(use.reads, await snapshot.tree()))) return false;
    use.revisions = [snapshot.revision, ...use.revisions].slice(0, REVISIONS_PER_RENDER);
  }
  return true;
}

function sizeOf(renders: readonly CachedRender[]): number {
  const reads = renders.flatMap((render) => render.repositories.map((use) => use.reads?.length ?? 0));
  const batches = renders.flatMap((render) => render.objects.batches.map(({ data }) => data.length + 64));
  return [...reads, ...batches].reduce((sum, size) => sum + size, 1 + renders.length * 1024);
}

const recoded = (renders: readonly CachedRender[], convert: (data: string) => string): CachedRender[] =>
  renders.map((render) => {
    const batches = render.objects.batches.map((batch) => ({ ...batch, data: convert(batch.data) }));
    return { ...render, objects: { ...render.objects, batches } };
  });

const encode = (renders: readonly CachedRender[]): Buffer => Buffer.from(JSON.stringify(recoded(renders, btoa)));
const decode = (stored: Buffer): CachedRender[] =>
  recoded(JSON.parse(stored.toString()) as CachedRender[], (data) => Buffer.from(data, "base64").toString("latin1"));

/**
 * Renders in memory. Those that ran a program are also on disk, for a cheap restart, unless they are sensitive.
 * Inline values may be secret wherever they land, so a file is sealed with its key, which covers them and is on no disk.
 */
export class RenderCache {
  readonly #memory: LRUCache<string, readonly CachedRender[]>;
  readonly #failures = new LRUCache<string, CachedFailure>({ max: MOST_FAILURES });
  readonly #disk: DiskStore;

  constructor(disk: DiskStore, memoryBytes: number) {
    this.#memory = new LRUCache({ maxSize: memoryBytes, sizeCalculation: sizeOf });
    this.#disk = disk;
  }

  /** Throws again what a program said of the same input. */
  async find(key: string, present: CurrentInputs): Promise<CachedRender | undefined> {
    const renders = this.#memory.get(key) ?? (await this.#load(key));
    for (const render of renders) if (await stillHolds(render, present)) return render;
    const failure = this.#failures.get(key);
    if (failure && (await stillHolds(failure, present))) throw new TercetError(failure.message);
    return undefined;
  }

  addFailure(key: string, failure: CachedFailure): void {
    this.#failures.set(key, failure);
  }

  async add(key: string, render: CachedRender, { persist }: { persist: boolean }): Promise<void> {
    const renders = [render, ...(this.#memory.get(key) ?? [])].slice(0, RENDERS_PER_SOURCE);
    this.#memory.set(key, renders);
    const storable = renders.filter(({ sensitive }) => !sensitive);
    if (persist && storable.includes(render)) await this.#disk.set(nameFor(key), seal(key, encode(storable)));
  }

  async #load(key: string): Promise<readonly CachedRender[]> {
    const sealed = await this.#disk.get(nameFor(key));
    const stored = sealed && unseal(key, sealed);
    if (stored && !this.#memory.has(key)) this.#memory.set(key, decode(stored));
    return this.#memory.get(key) ?? (stored ? decode(stored) : []);
  }
}

const [CIPHER, NONCE_BYTES, TAG_BYTES] = ["aes-256-gcm", 12, 16] as const;

const derived = (purpose: string, secret: string): Buffer => hash("sha256", `${purpose}:${secret}`, "buffer");

/** A name for what is sealed with a secret. It does not help to open it. */
const nameFor = (secret: string): string => derived("name", secret).toString("base64url");

function seal(secret: string, content: Buffer): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, derived("key", secret), nonce);
  return Buffer.concat([nonce, cipher.update(content), cipher.final(), cipher.getAuthTag()]);
}

/** Nothing if it was not sealed with this secret. */
function unseal(secret: string, sealed: Buffer): Buffer | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, derived("key", secret), sealed.subarray(0, NONCE_BYTES));
    decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
  } catch {
    return undefined;
  }
}
