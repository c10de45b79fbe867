import { checkNesting } from "../budget.ts";
import { placed, suggestion, TemplateError } from "../errors.ts";
import { FUNCTIONS, NOT_BUILT } from "./functions.ts";
import { type Token, tokenize } from "./lexer.ts";
import { PREDICATES } from "./predicates.ts";
import type { Expression, Node, Step } from "./tree.ts";

const levels = (table: Record<string, number>): Map<string, number> =>
  new Map(
    Object.entries(table).flatMap(([operators, level]) => operators.split(" ").map((name) => [name, level] as const)),
  );

const UNARY = levels({ "not !": 50, "- +": 90 });
const BINARY = levels({
  "|": 0,
  "or ||": 10,
  "and &&": 15,
  "== != < > <= >= in matches contains startsWith endsWith": 20,
  "..": 25,
  "+ -": 30,
  "* / %": 60,
  "** ^": 100,
  "??": 500,
});
const ORDERING = /^[<>]=?$/;
const NEGATABLE = /^(in|matches|contains|startsWith|endsWith)$/;
const CONSTANTS = new Map([
  ["true", true],
  ["false", false],
  ["nil", null],
]);

class Parser {
  private readonly tokens: Token[];
  private position = 0;
  private depth = 0;
  private predicates = 0;

  constructor(private readonly source: string) {
    this.tokens = tokenize(source);
  }

  parse(): Expression {
    try {
      const root = this.expression();
      if (this.peek().kind !== "end") this.unexpected("an operator");
      return { source: this.source, root };
    } catch (error) {
      throw placed(error, this.source, this.peek().at);
    }
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? { kind: "end", text: "", at: this.source.length };
  }

  private accept(text: string): boolean {
    return this.peek().text === text && ++this.position > 0;
  }

  private expect(text: string): void {
    if (!this.accept(text)) this.unexpected(`"${text}"`);
  }

  private fail(at: number, reason: string): never {
    throw new TemplateError(this.source, at, reason);
  }

  private unexpected(wanted: string): never {
    const { at, text } = this.peek();
    const fix = text === "=" ? ' To compare, write "==".' : "";
    this.fail(at, `expected ${wanted}, and found ${text ? `"${text}"` : "the end"}.${fix}`);
  }

  private word(): Token {
    const token = this.peek();
    if (token.kind !== "word") this.unexpected("a name");
    this.position++;
    return token;
  }

  private expression(least = 0): Node {
    const outer = this.depth;
    checkNesting(++this.depth);
    const { at } = this.peek();
    let node: Node;
    if (least === 0 && this.accept("let")) {
      const name = this.word().text;
      this.expect("=");
      const value = this.expression();
      this.expect(";");
      node = { kind: "let", at, name, value, body: this.expression() };
    } else if (least === 0 && this.accept("if")) {
      const [condition, yes] = [this.expression(), this.braced()];
      this.expect("else");
      node = { kind: "choice", at, condition, yes, no: this.peek().text === "if" ? this.expression() : this.braced() };
    } else node = this.operators(least);
    this.depth = outer;
    return node;
  }

  private braced(): Node {
    this.expect("{");
    const node = this.expression();
    this.expect("}");
    return node;
  }

  private operators(least: number): Node {
    let left = this.primary();
    let previous = "";
    /** The right side of the last `<`: `a < b < c` compares b twice. */
    let compared = left;
    for (;;) {
      const negated = this.peek().text === "not" && NEGATABLE.test(this.peek(1).text);
      const { text: operator, at } = this.peek(Number(negated));
      const level = BINARY.get(operator);
      if (level === undefined || level < least) break;
      this.position += negated ? 2 : 1;
      checkNesting(++this.depth);
      if (operator === "|") left = this.function(this.word(), [left]);
      else {
        if (previous === "??" && operator !== "??")
          this.fail(at, `put parentheses around "??" to use it beside "${operator}".`);
        const right = this.expression(operator === "**" || operator === "^" ? level : level + 1);
        const chained = ORDERING.test(previous) && ORDERING.test(operator);
        const node: Node = { kind: "binary", at, operator, left: chained ? compared : left, right };
        left = chained ? { kind: "binary", at, operator: "and", left, right: node } : node;
        if (negated) left = { kind: "unary", at, operator: "not", operand: left };
        compared = right;
      }
      previous = operator;
    }
    const { at } = this.peek();
    if (least > 0 || !this.accept("?")) return left;
    const yes = this.peek().text === ":" ? left : this.expression();
    this.expect(":");
    return { kind: "choice", at, condition: left, yes, no: this.expression() };
  }

  private primary(): Node {
    const { text: operator, at } = this.peek();
    const level = UNARY.get(operator);
    if (level !== undefined && this.accept(operator))
      return { kind: "unary", at, operator, operand: this.expression(level) };
    const start = this.atom();
    const steps: Step[] = [];
    for (let step = this.step(); step; step = this.step()) steps.push(step);
    return steps.length > 0 ? { kind: "chain", at, start, steps } : start;
  }

  private atom(): Node {
    const token = this.peek();
    const { kind, text, at } = token;
    if (text === "." || text.startsWith("#")) {
      if (this.predicates === 0)
        this.fail(at, `"${text}" can stand only in a predicate, such as that of any or filter.`);
      if (!["#", ".", "#index", "#acc"].includes(text)) this.fail(at, `"${text}" is not defined.`);
      this.position += Number(text !== ".");
      return { kind: "name", at, name: text === "." ? "#" : text };
    }
    if (this.accept("[")) return { kind: "list", at, items: this.separated("]", () => this.expression()) };
    if (this.accept("{")) return { kind: "map", at, entries: this.separated("}", () => this.entry()) };
    if (this.accept("(")) {
      const inner = this.expression();
      this.expect(")");
      return inner;
    }
    if (kind !== "literal" && (kind !== "word" || BINARY.has(text))) this.unexpected("a value");
    this.position++;
    if (kind === "literal" || CONSTANTS.has(text))
      return { kind: "constant", at, value: token.value ?? CONSTANTS.get(text) };
    return this.peek().text === "(" ? this.function(token, []) : { kind: "name", at, name: text };
  }

  private separated<T>(closing: string, item: (index: number) => T): T[] {
    const items: T[] = [];
    while (!this.accept(closing)) {
      items.push(item(items.length));
      if (!this.accept(",") && this.peek().text !== closing) this.unexpected(`"," or "${closing}"`);
    }
    return items;
  }

  private entry(): [Node, Node] {
    const { kind, text, value, at } = this.peek();
    const bare = kind === "word" || kind === "literal";
    this.position += Number(bare);
    const key: Node = bare ? { kind: "constant", at, value: typeof value === "string" ? value : text } : this.atom();
    this.expect(":");
    return [key, this.expression()];
  }

  private function({ text: name, at }: Token, piped: Node[]): Node {
    const hasPredicate = Object.hasOwn(PREDICATES, name);
    if (NOT_BUILT.includes(name)) this.fail(at, `the function "${name}" is not built in Tercet.`);
    if (!hasPredicate && !Object.hasOwn(FUNCTIONS, name))
      this.fail(
        at,
        `the function "${name}" is not defined.${suggestion(name, Object.keys({ ...FUNCTIONS, ...PREDICATES }))}`,
      );
    this.expect("(");
    const args = this.separated(")", (index) => {
      if (!hasPredicate || index + piped.length !== 1) return this.expression();
      this.predicates++;
      const body = this.peek().text === "{" ? this.braced() : this.expression();
      this.predicates--;
      return body;
    });
    const count = piped.length + args.length;
    const [least, most] = [["count", "sum"].includes(name) ? 1 : 2, ["sortBy", "reduce"].includes(name) ? 3 : 2];
    if (hasPredicate && (count < least || count > most)) this.fail(at, `${name} takes a list and a predicate.`);
    return { kind: "function", at, name, args: [...piped, ...args] };
  }

  private step(): Step | undefined {
    const { at } = this.peek();
    if (this.accept("(")) return { kind: "call", at, args: this.separated(")", () => this.expression()) };
    const optional = this.accept("?.");
    if (this.accept("[")) {
      const from = this.peek().text === ":" ? undefined : this.expression();
      if (from && this.accept("]")) return { kind: "member", at, optional, key: from };
      if (!this.accept(":")) this.unexpected('"]"');
      const to = this.peek().text === "]" ? undefined : this.expression();
      this.expect("]");
      return { kind: "slice", at, optional, from, to };
    }
    if (!optional && !this.accept(".")) return undefined;
    const name = this.word();
    return { kind: "member", at: name.at, optional, key: { kind: "constant", at: name.at, value: name.text } };
  }
}

/** Throws a TemplateError. */
export const parseExpression = (source: string): Expression => new Parser(source).parse();
