import { hash } from "node:crypto";

/** Replicas of different versions must agree on this number and on the hash, so neither can ever change. */
export const SHARD_COUNT = 64;

/** The leader of each shard, by the name of its Lease. A free shard has "". */
export type Leaders = readonly string[];

export const NO_LEADERS: Leaders = Array.from({ length: SHARD_COUNT }, () => "");

/** By `namespace/name`, and not by cluster, so that one large cluster is split too. */
export const shardOf = (key: string): number => hash("sha256", key, "buffer").readUInt16BE() % SHARD_COUNT;

export const shardsOf = (leaders: Leaders, replica: string): number[] =>
  leaders.flatMap((leader, shard) => (leader === replica ? [shard] : []));

export const without = (leaders: Leaders, gone: ReadonlySet<string>): Leaders =>
  leaders.map((leader) => (gone.has(leader) ? "" : leader));

/** One replica's step towards an even spread: it frees what it has above its share, or takes free shards up to it. */
export function balanced(leaders: Leaders, replicas: readonly string[], self: string): Leaders {
  const rank = replicas.filter((replica) => replica < self).length;
  const share = Math.floor(SHARD_COUNT / replicas.length) + (rank < SHARD_COUNT % replicas.length ? 1 : 0);
  const wanted = new Set([...shardsOf(leaders, self), ...shardsOf(leaders, "")].slice(0, share));
  return leaders.map((leader, shard) => (wanted.has(shard) ? self : leader === self ? "" : leader));
}
