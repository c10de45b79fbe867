import { isObject } from "../../model/index.ts";

type Selection = Map<string, Selection | "all">;

function selectionOf(paths: readonly string[]): Selection {
  const root: Selection = new Map();
  for (const path of paths) {
    let level: Selection | "all" = root;
    const steps = path.split(".");
    for (const [index, step] of steps.entries()) {
      if (level === "all") break;
      const below: Selection | "all" = index === steps.length - 1 ? "all" : (level.get(step) ?? new Map());
      level.set(step, below);
      level = below;
    }
  }
  return root;
}

function trim(value: unknown, selection: Selection, inverted: boolean): unknown {
  if (Array.isArray(value)) return value.map((item) => trim(item, selection, inverted));
  if (!isObject(value)) return value;
  const kept = Object.entries(value).flatMap(([key, item]) => {
    const below = selection.get(key);
    if (below instanceof Map) return [[key, trim(item, below, inverted)]];
    return (below === "all") === inverted ? [] : [[key, item]];
  });
  return Object.fromEntries(kept);
}

/** `fields=items.metadata.name,items.spec` keeps just those paths of a reply; a leading `-` keeps all the others. */
export function fieldFilter(fields: string | null): (reply: unknown) => unknown {
  if (!fields) return (reply) => reply;
  const selection = selectionOf(fields.replace(/^-/, "").split(","));
  return (reply) => trim(reply, selection, fields.startsWith("-"));
}
