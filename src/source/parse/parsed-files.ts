import { LRUCache } from "lru-cache";
import type { Parsed } from "./manifests.ts";
import { compressed } from "./part.ts";

function sizeOf(parsed: Parsed, key: string): number {
  const batches = "part" in parsed ? [...parsed.part.batches, ...parsed.part.canonical] : [];
  return batches.reduce((sum, { data }) => sum + data.length, 600 + key.length);
}

function kept(parsed: Parsed): Parsed {
  if (!("part" in parsed)) return parsed;
  const { part } = parsed;
  const batches = { batches: part.batches.map(compressed), canonical: part.canonical.map(compressed) };
  return { ...parsed, part: { ...part, ...batches } };
}

/** The files of large directories as they lie in Git, each parsed once for all commits and applications. */
export class ParsedFiles {
  readonly #known: LRUCache<string, Parsed>;
  readonly #parsing = new Map<string, Promise<Parsed>>();

  constructor(memoryBytes: number) {
    this.#known = new LRUCache({ maxSize: memoryBytes, sizeCalculation: sizeOf });
  }

  get(key: string): Parsed | undefined {
    return this.#known.get(key);
  }

  /** Parses a file, or joins whoever is at it. */
  async add(key: string, parse: () => Promise<Parsed>, anew = false): Promise<Parsed> {
    const running = this.#parsing.get(key) ?? (anew ? undefined : this.#known.get(key));
    if (running) return running;
    const parsing = parse()
      .then(kept)
      .then((parsed) => {
        this.#known.set(key, parsed);
        return parsed;
      })
      .finally(() => this.#parsing.delete(key));
    this.#parsing.set(key, parsing);
    return parsing;
  }
}
