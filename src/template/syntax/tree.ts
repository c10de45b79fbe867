// A parsed template. `at` is an offset in its text.
import type { GoFunction } from "../values/functions.ts";
import type { Value } from "../values/values.ts";

export type Term =
  | { readonly kind: "constant"; readonly value: Value }
  | { readonly kind: "dot" }
  | { readonly kind: "variable"; readonly name: string }
  | { readonly kind: "function"; readonly name: string; readonly definition: GoFunction }
  | { readonly kind: "group"; readonly pipeline: Pipeline };

/** A term and the fields that are read from it: `$cluster.metadata.labels`. */
export interface Operand {
  readonly at: number;
  readonly term: Term;
  readonly fields: readonly string[];
}

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export interface Pipeline {
  readonly at: number;
  readonly variables: readonly string[];
  /** `=`, and not `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
}

export interface Block {
  readonly kind: "if" | "with" | "range";
  readonly at: number;
  readonly pipeline: Pipeline;
  readonly body: readonly Node[];
  readonly otherwise: readonly Node[];
}

export type Node =
  | Block
  | { readonly kind: "text"; readonly at: number; readonly text: string }
  | { readonly kind: "action"; readonly at: number; readonly pipeline: Pipeline }
  | { readonly kind: "template"; readonly at: number; readonly name: string; readonly pipeline?: Pipeline }
  | { readonly kind: "break" | "continue"; readonly at: number };

export interface Template {
  readonly source: string;
  readonly nodes: readonly Node[];
  /** What `define` and `block` name. */
  readonly named: ReadonlyMap<string, readonly Node[]>;
  /** Whether it calls a function that changes a map in place, such as `set`. */
  readonly changesData: boolean;
}
