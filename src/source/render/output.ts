import { createHash } from "node:crypto";
import { type Limits, overLimit, parseJson } from "../../model/index.ts";
import { timeSlices } from "../../platform/index.ts";
import { type Batch, Batcher, compressed, contentOf, type Part, PartWriter } from "../parse/part.ts";
import type { RenderedObject } from "../types.ts";

/** The objects of one source, compressed: a controller keeps those of every application. */
export interface PackedObjects {
  readonly digest: string;
  readonly count: number;
  readonly nodes: number;
  /** Before compression. */
  readonly bytes: number;
  readonly batches: readonly Batch[];
}

export async function packParts(parts: readonly Part[]): Promise<PackedObjects> {
  const [hash, batcher, slice] = [createHash("sha256"), new Batcher(","), timeSlices()];
  for (const part of parts) {
    for (const batch of part.canonical) {
      await slice();
      hash.update(contentOf(batch));
    }
    for (const batch of part.batches) {
      if (batch.isPlain) batcher.add(batch.data);
      else batcher.keep(batch);
    }
  }
  const batches = batcher.finish().map(compressed);
  const count = parts.reduce((sum, part) => sum + part.count, 0);
  const nodes = parts.reduce((sum, part) => sum + part.nodes, 0);
  const bytes = batches.reduce((sum, batch) => sum + batch.bytes, 0);
  return { digest: hash.digest("base64url"), count, nodes, bytes, batches };
}

export const unpack = (batch: Batch): RenderedObject[] =>
  parseJson(`[${contentOf(batch).toString()}]`) as unknown as RenderedObject[];

const unpacked = new WeakMap<Batch, WeakRef<RenderedObject[]>>();
/** Keeps a batch's objects together for as long as anyone holds one of them. */
const siblings = new WeakMap<object, RenderedObject[]>();

/** The very objects that it gave before, if any of them is still in use. */
export function unpackShared(batch: Batch): RenderedObject[] {
  const known = unpacked.get(batch)?.deref();
  if (known) return known;
  const items = unpack(batch);
  unpacked.set(batch, new WeakRef(items));
  for (const { object } of items) siblings.set(object, items);
  return items;
}

export async function unpackInSlices(batches: readonly Batch[], read = unpack): Promise<RenderedObject[]> {
  const [lists, slice] = [[] as RenderedObject[][], timeSlices()];
  for (const batch of batches) {
    await slice();
    lists.push(read(batch));
  }
  return lists.flat();
}

/** For a step that has to see the objects themselves. */
export const objectsOf = (parts: readonly Part[]): Promise<RenderedObject[]> =>
  unpackInSlices(parts.flatMap(({ batches }) => batches));

export async function partOf(objects: readonly RenderedObject[]): Promise<Part> {
  const [writer, slice] = [new PartWriter(), timeSlices()];
  for (const item of objects) {
    await slice();
    writer.add(item);
  }
  return writer.finish();
}

/** About the most that a comparison and a sync of them take together, as measured. */
export const heapBytesOf = ({ bytes, nodes, count }: Omit<PackedObjects, "digest" | "batches">): number =>
  bytes * 5 + nodes * 150 + count * 6000;

export function checkRenderSize(parts: readonly PackedObjects[], limits: Limits): void {
  const count = parts.reduce((sum, part) => sum + part.count, 0);
  const bytes = parts.reduce((sum, part) => sum + part.bytes, 0);
  if (count > limits.renderObjects) throw overLimit("The number of rendered objects", limits, "renderObjects", count);
  if (bytes > limits.renderBytes) throw overLimit("The size of the rendered objects", limits, "renderBytes", bytes);
}
