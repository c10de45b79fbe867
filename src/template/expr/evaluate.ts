// Evaluates the subset of expr-lang that triggers and deep links use.
import type { Limits } from "../../model/index.ts";
import { allocate, allocateItems, scan, spend, withBudget } from "../budget.ts";
import { fail, placed } from "../errors.ts";
import { sliceOf } from "../functions/builtins.ts";
import { GoFunction, type Inputs } from "../values/functions.ts";
import { asBytes, wellFormed } from "../values/text.ts";
import {
  copyValue,
  type Dict,
  describe,
  dictOf,
  elementsOf,
  entry,
  GoValue,
  integerOf,
  isDict,
  isNil,
  itemsOf,
  type Value,
  zeroOf,
} from "../values/values.ts";
import { FUNCTIONS } from "./functions.ts";
import { asBoolean, OPERATORS, unary } from "./operators.ts";
import { PREDICATES } from "./predicates.ts";
import type { Expression, Node, Step } from "./tree.ts";

export interface EvaluateOptions extends Inputs {
  readonly limits?: Limits;
}

type Scope = ReadonlyMap<string, Value>;

const indexOf = (value: Value): number =>
  typeof value === "number"
    ? Math.trunc(value)
    : Number(integerOf(value) ?? fail(`an index must be a number, and is ${describe(value)}.`));

/** `written` is the key if the expression spells it out. A computed one may be secret. */
function member(from: Value, key: Value, written: string | undefined): Value {
  if (isDict(from) && (typeof key === "string" || isNil(key))) return entry(from, key ?? "") ?? zeroOf(from);
  const found = from instanceof GoValue && typeof key === "string" ? from.member(key) : undefined;
  if (found !== undefined) return found;
  const items = typeof key === "string" ? undefined : elementsOf(from);
  const fix = isNil(from) ? ' Write "?." to allow that.' : "";
  if (!items) fail(`cannot read ${written === undefined ? "an item" : `"${written}"`} of ${describe(from)}.${fix}`);
  const index = indexOf(key);
  return index >= -items.length && index < items.length ? items.at(index) : fail("the index is out of range.");
}

function slice(value: Value, from: Value, to: Value): Value {
  if (typeof value !== "string" && !Array.isArray(value)) fail(`cannot slice ${describe(value)}.`);
  scan(value.length);
  allocateItems(typeof value === "string" ? value.length / 8 : value.length);
  const { length } = typeof value === "string" ? asBytes(value) : value;
  const bound = (index: number): number => Math.min(length, Math.max(0, index < 0 ? length + index : index));
  const end = to === undefined ? length : bound(indexOf(to));
  return sliceOf(value, Math.min(end, from === undefined ? 0 : bound(indexOf(from))), end);
}

const writtenKey = (step: Step | undefined): string | undefined =>
  step?.kind === "member" && step.key.kind === "constant" && typeof step.key.value === "string"
    ? step.key.value
    : undefined;

class Evaluation {
  constructor(
    private readonly source: string,
    private readonly variables: Dict,
    private readonly inputs: Inputs,
  ) {}

  evaluate(node: Node, scope: Scope): Value {
    try {
      spend();
      return this.node(node, scope) ?? null;
    } catch (error) {
      throw placed(error, this.source, node.at, node.kind === "function" ? `${node.name}: ` : "");
    }
  }

  private node(node: Node, scope: Scope): Value {
    const of = (child: Node): Value => this.evaluate(child, scope);
    switch (node.kind) {
      case "constant":
        return node.value;
      case "name":
        if (scope.has(node.name)) return scope.get(node.name);
        return node.name === "$env" ? this.variables : entry(this.variables, node.name);
      case "list":
        allocateItems(4 + node.items.length);
        return node.items.map(of);
      case "map":
        return dictOf(
          node.entries.map(([key, value]) => {
            const name = of(key);
            return typeof name === "string"
              ? [name, of(value)]
              : fail(`a key must be a string, and is ${describe(name)}.`);
          }),
        );
      case "unary":
        return unary(node.operator, of(node.operand));
      case "binary": {
        const { operator, left, right } = node;
        if (operator === "??") return of(left) ?? of(right);
        if (operator === "and" || operator === "&&") return asBoolean(of(left)) && of(right);
        if (operator === "or" || operator === "||") return asBoolean(of(left)) || of(right);
        return OPERATORS[operator]?.(of(left), of(right), operator);
      }
      case "choice":
        return of(asBoolean(of(node.condition)) ? node.yes : node.no);
      case "let":
        spend(scope.size);
        return this.evaluate(node.body, new Map(scope).set(node.name, of(node.value)));
      case "function":
        return (
          FUNCTIONS[node.name]?.call(node.args.map(of), this.inputs) ?? this.predicate(node.name, node.args, scope)
        );
      default:
        return this.chain(of(node.start), node.steps, scope);
    }
  }

  private predicate(name: string, [list, body, third]: readonly Node[], scope: Scope): Value {
    const predicate = PREDICATES[name];
    if (!predicate || !list) return null;
    const given = this.evaluate(list, scope);
    const items = itemsOf(given) ?? fail(`it takes a list, and got ${describe(given)}.`);
    spend(scope.size + items.length / 4);
    allocateItems(items.length);
    const inner = new Map(scope);
    const each = (item: Value, index: number, accumulated?: Value): Value => {
      inner.set("#", item).set("#index", BigInt(index));
      if (accumulated !== undefined) inner.set("#acc", accumulated);
      return body ? this.evaluate(body, inner) : item;
    };
    return predicate(items, each, third && this.evaluate(third, scope));
  }

  private chain(start: Value, steps: readonly Step[], scope: Scope): Value {
    const of = (child: Node | undefined): Value => child && this.evaluate(child, scope);
    let value = start;
    for (const [index, step] of steps.entries()) {
      if (step.optional && isNil(value)) return null;
      try {
        spend();
        if (step.kind === "member") value = member(value, of(step.key), writtenKey(step));
        else if (step.kind === "slice") value = slice(value, of(step.from), of(step.to));
        else if (value instanceof GoFunction) value = value.call(step.args.map(of), this.inputs);
        else fail(`cannot call ${describe(value)}.`);
      } catch (error) {
        const callee = step.kind === "call" ? writtenKey(steps[index - 1]) : undefined;
        throw placed(error, this.source, step.at, callee ? `${callee}: ` : "");
      }
    }
    return value;
  }
}

/** An unknown variable is nil. Throws a TemplateError. */
export const evaluateExpression = (
  { source, root }: Expression,
  variables: Dict,
  options: EvaluateOptions = {},
): Value =>
  withBudget(options.limits, () => {
    const result = new Evaluation(source, variables, options).evaluate(root, new Map());
    try {
      // The caller may print it without a budget, and a list that holds another many times over is cheap to make.
      return copyValue(result, (leaf) => {
        if (typeof leaf !== "string") return leaf;
        allocate(leaf.length);
        return wellFormed(leaf);
      });
    } catch (error) {
      throw placed(error, source, 0);
    }
  });

/** For `when` and `if`: a result that is neither true nor false is an error. */
export function evaluateCondition(expression: Expression, variables: Dict, options?: EvaluateOptions): boolean {
  try {
    return asBoolean(evaluateExpression(expression, variables, options));
  } catch (error) {
    throw placed(error, expression.source, 0);
  }
}
