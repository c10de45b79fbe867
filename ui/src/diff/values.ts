import type { FieldReport, Json } from "../api/types.ts";
import { toYaml } from "../text/yaml.ts";

export type State = "git" | "applied" | "live";

export interface Cell {
  readonly state: State;
  /** Absent where this state has no value. */
  readonly lines?: readonly { readonly text: string; readonly differs: boolean }[];
  /** Whether this is the state that moved. */
  readonly isOdd: boolean;
}

/** A string is quoted where YAML would read it as something else, so `"8"` is not `8`. */
export function linesOf(value: Json): string[] {
  const isText = typeof value === "string" && /\n./s.test(value);
  if (typeof value === "string" && !isText && value.includes("\n")) return [JSON.stringify(value)];
  return (isText ? value : toYaml(value, { sortKeys: true })).replace(/\n$/, "").split("\n");
}

const MOVED: Readonly<Record<FieldReport["reason"], State>> = {
  added: "git",
  changed: "git",
  removed: "git",
  drifted: "live",
  foreign: "live",
  defaulted: "live",
  ignored: "live",
  generated: "live",
};

/** The three values of a field. In long ones, the lines that the other side lacks are marked. */
export function cellsOf({ desired, lastApplied, live, reason }: FieldReport): Cell[] {
  const [git, applied, cluster] = [desired, lastApplied, live].map((value) =>
    value === undefined ? undefined : linesOf(value),
  );
  function cell(state: State, lines?: string[], other?: string[]): Cell {
    const shared = new Set(other);
    const marks = other !== undefined && Math.max(lines?.length ?? 0, other.length) > 1;
    return {
      state,
      isOdd: MOVED[reason] === state,
      lines: lines?.map((text) => ({ text, differs: marks && !shared.has(text) })),
    };
  }
  return [
    cell("git", git, cluster),
    cell("applied", applied, MOVED[reason] === "git" ? git : cluster),
    cell("live", cluster, git),
  ];
}
