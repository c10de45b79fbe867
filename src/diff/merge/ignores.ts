import type { Path } from "../../model/index.ts";

interface Tree {
  rule?: string;
  readonly children: Map<string, Tree>;
}

/** A path that a rule covers. List indexes count in Git's object, in the live one, or (`either`) in Git's first. */
export interface IgnoredPath {
  readonly path: Path;
  readonly side: "desired" | "live" | "either";
  /** The rule, as people should read it. */
  readonly rule: string;
}

/** The ignored paths at and below one place in the object. */
export type Ignores = Readonly<Partial<Record<IgnoredPath["side"], Tree>>> | undefined;

export function ignoresFrom(paths: readonly IgnoredPath[]): Ignores {
  if (paths.length === 0) return undefined;
  const trees: Partial<Record<IgnoredPath["side"], Tree>> = {};
  for (const { path, side, rule } of paths) {
    trees[side] ??= { children: new Map() };
    let tree = trees[side];
    for (const step of path.map(String)) {
      const child = tree.children.get(step) ?? { children: new Map() };
      tree.children.set(step, child);
      tree = child;
    }
    tree.rule ??= rule;
  }
  return trees;
}

/** Steps into a field, or into a list item that may have a different index on each side. */
export function ignoresBelow(ignores: Ignores, inDesired?: string | number, inLive?: string | number): Ignores {
  if (!ignores) return undefined;
  const step = (tree?: Tree, key?: string | number): Tree | undefined =>
    key === undefined ? undefined : tree?.children.get(String(key));
  const desired = step(ignores.desired, inDesired);
  const live = step(ignores.live, inLive);
  const either = step(ignores.either, inDesired ?? inLive);
  return desired || live || either ? { desired, live, either } : undefined;
}

export const ruleAt = (ignores: Ignores): string | undefined =>
  ignores?.either?.rule ?? ignores?.live?.rule ?? ignores?.desired?.rule;
