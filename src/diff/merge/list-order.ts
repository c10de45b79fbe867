import type { ItemStep } from "./address.ts";
import { asList, type Item } from "./list-items.ts";
import type { Site } from "./site.ts";

/** Whether the cluster has Git's items in Git's order. */
export function isInOrder(fromGit: readonly Item[]): boolean {
  const places = fromGit.flatMap(({ inLive }) => inLive ?? []);
  return places.every((place, index) => place > (places[index - 1] ?? -1));
}

/** Git's items in Git's order, in the places that they hold among the others. A new one follows its predecessor. */
export function arrange<T extends Item>(fromGit: readonly T[], others: readonly T[]): T[] {
  const runs: T[][] = [];
  let leading: T[] = [];
  for (const item of fromGit) {
    if (item.inLive !== undefined) {
      runs.push([...leading, item]);
      leading = [];
    } else (runs.at(-1) ?? leading).push(item);
  }
  const places = fromGit.flatMap(({ inLive }) => inLive ?? []).sort((a, b) => a - b);
  // Duplicates are told apart by their order, so none of Git's may be moved behind another manager's.
  const placeOf = ({ inLive = 0, repeats }: T): number =>
    repeats && !isInOrder(fromGit) ? Number.MAX_SAFE_INTEGER : inLive;
  const placed = [
    ...runs.map((items, index) => ({ items, place: places[index] ?? 0 })),
    ...others.map((item) => ({ items: [item], place: placeOf(item) })),
  ];
  return [...placed.sort((a, b) => a.place - b.place).flatMap(({ items }) => items), ...leading];
}

/** The labels of Git's items that the cluster has, in the order of each state that holds them all. */
export function orders(
  fromGit: readonly Item[],
  list: Site,
): Record<"desired" | "live", string[]> & { lastApplied?: string[] } {
  const shared = fromGit.filter(({ inLive }) => inLive !== undefined);
  const sortedBy = (position: (item: Item) => number): string[] =>
    shared.toSorted((a, b) => position(a) - position(b)).map(({ site }) => (site.address.at(-1) as ItemStep).label);
  const appliedAt = ({ site }: Item): number => asList(list.lastApplied).indexOf(site.lastApplied ?? null);
  return {
    desired: sortedBy(({ inDesired }) => inDesired ?? 0),
    live: sortedBy(({ inLive }) => inLive ?? 0),
    lastApplied: shared.every((item) => appliedAt(item) >= 0) ? sortedBy(appliedAt) : undefined,
  };
}
