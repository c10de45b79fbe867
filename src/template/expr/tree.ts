// A parsed expression. `at` is an offset in its text.
import type { Value } from "../values/values.ts";

/** One step of `a?.b[0].c(1)`. */
export type Step = { readonly at: number; readonly optional?: boolean } & (
  | { readonly kind: "member"; readonly key: Node }
  | { readonly kind: "slice"; readonly from?: Node; readonly to?: Node }
  | { readonly kind: "call"; readonly args: readonly Node[] }
);

export type Node = { readonly at: number } & (
  | { readonly kind: "constant"; readonly value: Value }
  /** Also `#`, `#index` and `#acc`. */
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "list"; readonly items: readonly Node[] }
  | { readonly kind: "map"; readonly entries: readonly (readonly [Node, Node])[] }
  | { readonly kind: "unary"; readonly operator: string; readonly operand: Node }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Node; readonly right: Node }
  | { readonly kind: "choice"; readonly condition: Node; readonly yes: Node; readonly no: Node }
  | { readonly kind: "let"; readonly name: string; readonly value: Node; readonly body: Node }
  | { readonly kind: "function"; readonly name: string; readonly args: readonly Node[] }
  | { readonly kind: "chain"; readonly start: Node; readonly steps: readonly Step[] }
);

export interface Expression {
  readonly source: string;
  readonly root: Node;
}
