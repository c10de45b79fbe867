// Functions with Go's typed parameters, and structs that have them as methods.
import { allocate, allocateItems, scan, spend } from "../budget.ts";
import { fail } from "../errors.ts";
import { type Dict, describe, dictOf, entry, GoValue, integerOf, isDict, itemsOf, type Value } from "./values.ts";

/** What a pure evaluator cannot know. A function that needs one that is not given is an error. */
export interface Inputs {
  /** Milliseconds since 1970. */
  readonly now?: () => number;
  readonly random?: (size: number) => Uint8Array;
}

interface ParameterTypes {
  string: string;
  int: number;
  int64: bigint;
  float: number;
  bool: boolean;
  map: Dict;
  list: Value[];
  any: Value;
}

type ParameterType = keyof ParameterTypes;
type Argument<Word> = Word extends `...${infer Type extends ParameterType}`
  ? ParameterTypes[Type][]
  : ParameterTypes[Word & ParameterType];
type Arguments<Signature> = Signature extends ""
  ? []
  : Signature extends `${infer Word} ${infer Rest}`
    ? [Argument<Word>, ...Arguments<Rest>]
    : [Argument<Signature>];

const CONVERT: Record<ParameterType, (value: Value) => Value> = {
  string: (value) => (typeof value === "string" ? value : undefined),
  int: (value) => (typeof value === "bigint" ? Number(value) : undefined),
  int64: integerOf,
  float: (value) => (typeof value === "number" ? value : undefined),
  bool: (value) => (typeof value === "boolean" ? value : undefined),
  // An absent key passes as Go's nil map.
  map: (value) => (value === undefined ? {} : isDict(value) ? value : undefined),
  list: itemsOf,
  any: (value) => value ?? null,
};

const HINTS: Partial<Record<ParameterType, string>> = {
  string: " Convert it with toString.",
  int: " Convert it with int.",
  float: " Convert it with float64.",
};

export class GoFunction extends GoValue {
  readonly type = "func";
  readonly kind = "func";
  private readonly types: readonly ParameterType[];
  private readonly fixed: number;

  constructor(
    signature: string,
    private readonly body: (...args: never[]) => Value,
  ) {
    super();
    this.types = signature ? (signature.replace("...", "").split(" ") as ParameterType[]) : [];
    this.fixed = this.types.length - Number(signature.includes("..."));
  }

  /** A number that is written in the template takes the type of its parameter. */
  constant(value: Value, index: number): Value {
    const type = this.types[Math.min(index, this.fixed)];
    if (type === "float" && typeof value === "bigint") return Number(value);
    return type?.startsWith("int") && typeof value === "number" && Number.isInteger(value) ? BigInt(value) : value;
  }

  call(args: readonly Value[], inputs: Inputs): Value {
    const { fixed, types } = this;
    const variadic = fixed < types.length;
    if (variadic ? args.length < fixed : args.length !== fixed)
      fail(
        `it takes ${variadic ? "at least " : ""}${fixed} argument${fixed === 1 ? "" : "s"}, and got ${args.length}.`,
      );
    spend(1 + args.length);
    const converted = args.map((value, index) => {
      const type = types[Math.min(index, fixed)] ?? "any";
      const result = CONVERT[type](value);
      if (typeof result === "string" || result instanceof Uint8Array) scan(result.length);
      if (result !== undefined) return result;
      const hint = value === null || value === undefined || typeof value === "boolean" ? "" : (HINTS[type] ?? "");
      return fail(`argument ${index + 1} must be of type ${type}, and is ${describe(value)}.${hint}`);
    });
    if (variadic) converted.push(converted.splice(fixed));
    const result = this.body(...([...converted, inputs] as never[]));
    if (typeof result === "string" && !args.includes(result)) allocate(result.length);
    if (Array.isArray(result) && !args.includes(result)) allocateItems(result.length + 4);
    return result;
  }

  plain(): Value {
    return fail("a function is no data. Use it with call.");
  }
}

export type Functions = Readonly<Record<string, GoFunction>>;

/** A function for templates and expressions. A signature reads like "string int ...any". It refuses with a TercetError. */
export const defineFunction = <Signature extends string>(
  signature: Signature,
  body: (...args: [...Arguments<Signature>, Inputs]) => Value,
): GoFunction => new GoFunction(signature, body as unknown as (...args: never[]) => Value);

/** Fields and methods. Unlike a map's, an unknown name is an error, and a function is run without `call`. */
export class Struct extends GoValue {
  readonly kind: string;

  constructor(
    readonly type: string,
    private readonly members: Dict,
  ) {
    super();
    this.kind = type.startsWith("*") ? "ptr" : "struct";
  }

  override member(name: string): Value {
    return entry(this.members, name);
  }

  plain(): Value {
    return dictOf(Object.entries(this.members).filter(([, value]) => !(value instanceof GoFunction)));
  }
}

/** The same functions under Sprig's other names: `mustFirst` beside `first`. Both fail alike. */
export const withMust = (functions: Functions): Functions =>
  Object.fromEntries(
    Object.entries(functions).flatMap(([name, definition]) => [
      [name, definition],
      [`must${name.charAt(0).toUpperCase()}${name.slice(1)}`, definition],
    ]),
  );
