// Runs a parsed template as Go's text/template does.
import { type Limits, TercetError } from "../model/index.ts";
import { allocate, checkNesting, spend, withBudget } from "./budget.ts";
import { fail, placed, suggestion, TemplateError } from "./errors.ts";
import type { Block, Node, Operand, Pipeline, Template } from "./syntax/tree.ts";
import { formatValue } from "./values/format.ts";
import { GoFunction, type Inputs } from "./values/functions.ts";
import { wellFormed } from "./values/text.ts";
import {
  copyValue,
  type Dict,
  describe,
  entry,
  GoValue,
  integerOf,
  isDict,
  isTrue,
  itemsOf,
  sortedKeys,
  TypedInt,
  type Value,
  zeroOf,
} from "./values/values.ts";

export interface RenderOptions extends Inputs {
  /** Go's `missingkey`. By default an absent key prints as `<no value>`. */
  readonly missingKey?: "default" | "zero" | "error";
  readonly limits?: Limits;
  /** Lets `set` and `merge` change the caller's data, so that later templates see it. */
  readonly keepChanges?: boolean;
  /** Gives what an action writes, from its text and the output so far. */
  readonly print?: (text: string, action: Pipeline, written: string) => string;
}

/** The `missingKey` that a set's `goTemplateOptions` ask for. */
export function missingKeyOf(options: readonly string[] = []): RenderOptions["missingKey"] {
  const known = ["default", "invalid", "zero", "error"].map((value) => `missingkey=${value}`);
  const unknown = options.find((option) => !known.includes(option));
  if (unknown !== undefined)
    throw new TercetError(`"${unknown}" is not a template option. There are: ${known.join(", ")}.`);
  return (["zero", "error"] as const).find((value) => options.at(-1) === `missingkey=${value}`) ?? "default";
}

type Exit = "break" | "continue" | undefined;

/** The arguments of a command, and the value that the pipeline hands to it, if any. */
interface Given {
  readonly args: readonly Operand[];
  readonly piped: readonly Value[];
}

const NOTHING: Given = { args: [], piped: [] };
const KEYS_SHOWN = 40;

class Execution {
  output = "";
  private variables: { readonly name: string; value: Value }[] = [];
  private depth = 0;

  constructor(
    private readonly template: Template,
    private readonly options: RenderOptions,
  ) {}

  run(nodes: readonly Node[], data: Value): void {
    const outer = this.variables;
    this.variables = [{ name: "$", value: data }];
    this.list(nodes, data);
    this.variables = outer;
  }

  private list(nodes: readonly Node[], dot: Value): Exit {
    let exit: Exit;
    checkNesting(this.depth++);
    for (const node of nodes) {
      try {
        spend();
        exit = this.node(node, dot);
      } catch (error) {
        throw placed(error, this.template.source, node.at);
      }
      if (exit) break;
    }
    this.depth--;
    return exit;
  }

  private write(text: string): undefined {
    allocate(text.length);
    this.output += text;
  }

  private node(node: Node, dot: Value): Exit {
    switch (node.kind) {
      case "text":
        return this.write(node.text);
      case "action": {
        const value = this.pipeline(node.pipeline, dot);
        if (node.pipeline.variables.length > 0) return undefined;
        if (value === undefined) return this.write("<no value>");
        const text = formatValue(value);
        return this.write(this.options.print?.(text, node.pipeline, this.output) ?? text);
      }
      case "template": {
        const { named } = this.template;
        const nodes = named.get(node.name);
        if (!nodes) fail(`the template "${node.name}" is not defined.${suggestion(node.name, [...named.keys()])}`);
        this.run(nodes, node.pipeline && this.pipeline(node.pipeline, dot));
        return undefined;
      }
      case "break":
      case "continue":
        return node.kind;
      default:
        return this.block(node, dot);
    }
  }

  private block(block: Block, dot: Value): Exit {
    const known = this.variables.length;
    const value = this.pipeline(block.pipeline, dot);
    const entered = block.kind === "range" ? this.range(block, value) : isTrue(value);
    let exit: Exit;
    if (!entered) exit = this.list(block.otherwise, dot);
    else if (block.kind !== "range") exit = this.list(block.body, block.kind === "with" ? value : dot);
    this.variables.length = known;
    // In Go a range also takes the `break` of its own `else`.
    return block.kind === "range" && exit === "break" ? undefined : exit;
  }

  /** Whether there was an item. */
  private range({ pipeline: { variables }, body }: Block, value: Value): boolean {
    const known = this.variables.length;
    const targets = variables.map((name) => this.variable(name));
    let entered = false;
    for (const [key, item] of pairsOf(value, variables.length)) {
      spend();
      entered = true;
      for (const [index, target] of targets.entries()) target.value = index === targets.length - 1 ? item : key;
      const exit = this.list(body, item);
      this.variables.length = known;
      if (exit === "break") break;
    }
    return entered;
  }

  private variable(name: string): { value: Value } {
    spend(this.variables.length / 16);
    return (
      this.variables.findLast((variable) => variable.name === name) ?? fail(`the variable ${name} is not defined.`)
    );
  }

  private pipeline({ commands, variables, assigns }: Pipeline, dot: Value): Value {
    let piped: Value[] = [];
    checkNesting(this.depth++);
    for (const { head, args } of commands) {
      if (head.term.kind === "constant" && head.term.value === null) fail("nil cannot stand alone.");
      piped = [this.operand(head, dot, { args, piped }) ?? undefined];
    }
    this.depth--;
    const [value] = piped;
    for (const name of variables) {
      if (assigns) this.variable(name).value = value;
      else this.variables.push({ name, value });
    }
    return value;
  }

  private operand(operand: Operand, dot: Value, given = NOTHING): Value {
    const { term, fields } = operand;
    spend(1 + fields.length);
    let value: Value;
    if (term.kind === "function")
      value = this.call(term.name, term.definition, operand, dot, fields[0] ? NOTHING : given);
    else {
      if (fields.length === 0) this.refuseArguments(operand, "this value", given);
      if (term.kind === "constant") value = term.value;
      else if (term.kind === "dot") value = dot;
      else value = term.kind === "variable" ? this.variable(term.name).value : this.pipeline(term.pipeline, dot);
    }
    for (let index = 0; index < fields.length; index++)
      value = this.field(value, operand, index, dot, index === fields.length - 1 ? given : NOTHING);
    return value;
  }

  private error({ at }: Operand, reason: string): TemplateError {
    return new TemplateError(this.template.source, at, reason);
  }

  private refuseArguments(operand: Operand, what: string, { args, piped }: Given, fix = ""): void {
    if (args.length + piped.length > 0) throw this.error(operand, `${what} takes no arguments.${fix}`);
  }

  private field(receiver: Value, operand: Operand, index: number, dot: Value, given: Given): Value {
    const name = operand.fields[index] ?? "";
    const { missingKey } = this.options;
    if (receiver === undefined && missingKey !== "error") return undefined;
    const inDict = isDict(receiver);
    const value = inDict ? entry(receiver, name) : receiver instanceof GoValue ? receiver.member(name) : undefined;
    if (!inDict && value === undefined) throw this.error(operand, `cannot read .${name} of ${describe(receiver)}.`);
    if (!inDict && value instanceof GoFunction) return this.call(name, value, operand, dot, given);
    if (given !== NOTHING)
      this.refuseArguments(operand, `.${name}`, given, value instanceof GoFunction ? ' Put "call" before it.' : "");
    if (value !== undefined || !inDict) return value;
    if (missingKey === "error") throw this.missing(receiver, operand, index);
    return missingKey === "zero" ? zeroOf(receiver) : undefined;
  }

  private missing(dict: Dict, { at, fields }: Operand, index: number): TemplateError {
    const key = fields[index] ?? "";
    const available = sortedKeys(dict);
    const where = index > 0 ? ` in .${fields.slice(0, index).join(".")}` : "";
    const more = available.length > KEYS_SHOWN ? ` and ${available.length - KEYS_SHOWN} more` : "";
    const listed =
      available.length > 0 ? `There are: ${available.slice(0, KEYS_SHOWN).join(", ")}${more}.` : "It is empty.";
    const reason = `there is no key "${key}"${where}. ${listed}${suggestion(key, available)}`;
    return new TemplateError(this.template.source, at, reason, { missing: { key, available } });
  }

  private call(name: string, definition: GoFunction, operand: Operand, dot: Value, { args, piped }: Given): Value {
    const values: Value[] = [];
    try {
      for (const arg of args) {
        const value = this.operand(arg, dot);
        if ((name === "and" || name === "or") && isTrue(value) === (name === "or")) return value;
        values.push(arg.term.kind === "constant" ? definition.constant(value, values.length) : value);
      }
      values.push(...piped);
      return definition.call(values, this.options);
    } catch (error) {
      throw placed(error, this.template.source, operand.at, `${name}: `);
    }
  }
}

function* pairsOf(value: Value, variables: number): Generator<readonly [Value, Value]> {
  const count = integerOf(value);
  if (count !== undefined) {
    if (variables > 1) fail("a range over a number has one variable.");
    for (let at = 0n; at < count; at++) yield [at, value instanceof TypedInt ? new TypedInt(at, value.type) : at];
  } else if (isDict(value)) yield* sortedKeys(value).map((key) => [key, value[key]] as const);
  else if (value !== undefined) {
    const items = itemsOf(value) ?? fail(`cannot range over ${describe(value)}.`);
    for (const [at, item] of items.entries()) yield [BigInt(at), item];
  }
}

/** Throws a TemplateError. */
export function renderTemplate(template: Template, data: Value, options: RenderOptions = {}): string {
  const dot = template.changesData && !options.keepChanges ? copyValue(data) : data;
  return withBudget(options.limits, () => {
    const execution = new Execution(template, options);
    execution.run(template.nodes, dot ?? undefined);
    return wellFormed(execution.output);
  });
}
