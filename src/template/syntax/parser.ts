import { checkNesting, spend, withBudget } from "../budget.ts";
import { placed, suggestion, TemplateError } from "../errors.ts";
import { parseFloat64, parseInt64 } from "../values/floats.ts";
import type { Functions } from "../values/functions.ts";
import { strayByte, trimSpace, unquote } from "../values/text.ts";
import type { Value } from "../values/values.ts";
import { type Token, tokenize } from "./lexer.ts";
import type { Block, Command, Node, Operand, Pipeline, Template, Term } from "./tree.ts";

const CONSTANTS = new Map<string, Value>([
  ["true", true],
  ["false", false],
  ["nil", null],
]);
const CHANGES_DATA = /^(set|unset|(merge|mustMerge)(Overwrite)?)$/;
const KEYWORD = /^(if|else|end|range|with|define|template|block|break|continue)$/;

const isBlank = (nodes: readonly Node[]): boolean =>
  nodes.every((node) => node.kind === "text" && !trimSpace(node.text));

class Parser {
  private readonly tokens: Token[];
  private readonly named = new Map<string, readonly Node[]>();
  private position = 0;
  private depth = 0;
  private loops = 0;
  private variables = ["$"];
  private changesData = false;

  constructor(
    private readonly source: string,
    private readonly functions: Functions,
    private readonly whyNot: (name: string) => string | undefined,
  ) {
    this.tokens = tokenize(source);
  }

  parse(): Template {
    try {
      const nodes = this.list();
      if (this.peek().kind !== "end") this.fail(this.peek(1), `this {{${this.peek(1).text}}} belongs to no block.`);
      return { source: this.source, nodes, named: this.named, changesData: this.changesData };
    } catch (error) {
      throw placed(error, this.source, this.peek().at);
    }
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.position + ahead] ?? { kind: "end", text: "", at: this.source.length, spaced: false };
  }

  private next(): Token {
    const token = this.peek();
    this.position++;
    return token;
  }

  private accept(text: string): boolean {
    if (this.peek().text !== text) return false;
    this.position++;
    return true;
  }

  private expect(text: string): void {
    if (!this.accept(text)) this.fail(this.peek(), `expected "${text}", and found "${this.peek().text}".`);
  }

  private fail({ at }: { at: number }, reason: string): never {
    throw new TemplateError(this.source, at, reason);
  }

  /** The nodes before the next `{{else}}` or `{{end}}`. */
  private list(): Node[] {
    const nodes: Node[] = [];
    for (let token = this.peek(); token.kind !== "end"; token = this.peek()) {
      if (token.kind === "open" && ["else", "end"].includes(this.peek(1).text)) break;
      this.position++;
      const node: Node | undefined =
        token.kind === "text" ? { kind: "text", at: token.at, text: token.text } : this.action();
      if (node) nodes.push(node);
    }
    return nodes;
  }

  private action(): Node | undefined {
    const token = this.peek();
    const { text: kind, at } = token;
    if (!KEYWORD.test(kind)) return { kind: "action", at, pipeline: this.pipeline("}}") };
    this.position++;
    if (kind === "if" || kind === "with" || kind === "range") return this.block(kind, token);
    if (kind === "break" || kind === "continue") {
      if (this.loops === 0) this.fail(token, `{{${kind}}} is outside a {{range}}.`);
      this.expect("}}");
      return { kind, at };
    }
    if (this.peek().kind !== "string") this.fail(this.peek(), `{{${kind}}} needs a name in quotes.`);
    const name = this.string(this.next());
    if (kind === "define") {
      if (this.depth > 0) this.fail(token, "{{define}} cannot stand inside a block.");
      this.expect("}}");
      this.define(name, token);
      return undefined;
    }
    const pipeline = kind === "template" && this.accept("}}") ? undefined : this.pipeline("}}");
    if (kind === "block") this.define(name, token);
    return { kind: "template", at, name, pipeline };
  }

  private end(opening: Token): void {
    if (!this.accept("{{")) this.fail(opening, `this {{${opening.text}}} has no {{end}}.`);
    this.expect("end");
    this.expect("}}");
  }

  private define(name: string, opening: Token): void {
    const { variables, loops } = this;
    checkNesting(++this.depth);
    [this.variables, this.loops] = [["$"], 0];
    const nodes = this.list();
    this.end(opening);
    [this.variables, this.loops] = [variables, loops];
    this.depth--;
    if (isBlank(this.named.get(name) ?? [])) this.named.set(name, nodes);
    else if (!isBlank(nodes)) this.fail(opening, `the template "${name}" is defined twice.`);
  }

  private block(kind: Block["kind"], opening: Token): Block {
    const known = this.variables.length;
    checkNesting(++this.depth);
    const pipeline = this.pipeline("}}", kind === "range");
    const loop = Number(kind === "range");
    this.loops += loop;
    const body = this.list();
    this.loops -= loop;
    let otherwise: Node[] = [];
    const hasElse = this.peek(1).text === "else";
    if (hasElse) this.position += 2;
    if (hasElse && !loop && this.peek().text === kind) otherwise = [this.block(kind, this.next())];
    else {
      if (hasElse) {
        this.expect("}}");
        otherwise = this.list();
      }
      this.end(opening);
    }
    this.variables.length = known;
    this.depth--;
    return { kind, at: opening.at, pipeline, body, otherwise };
  }

  private pipeline(closing: string, inRange = false): Pipeline {
    const { at } = this.peek();
    const variables: string[] = [];
    let assigns = false;
    if (this.peek().kind === "variable" && [":=", "=", ","].includes(this.peek(1).text)) {
      variables.push(this.next().text);
      if (inRange && this.peek(1).kind === "variable" && this.accept(",")) variables.push(this.next().text);
      assigns = this.accept("=");
      if (!assigns) this.expect(":=");
      this.variables.push(...variables);
    }
    const commands: Command[] = [];
    do {
      if (commands.length > 0 && this.peek().text === closing) break;
      const command = this.command();
      const { term, fields } = command.head;
      if (commands.length > 0 && fields.length === 0 && (term.kind === "constant" || term.kind === "dot"))
        this.fail(command.head, 'a function must follow "|".');
      commands.push(command);
    } while (this.accept("|"));
    this.expect(closing);
    return { at, variables, assigns, commands };
  }

  private command(): Command {
    const head = this.operand();
    const args: Operand[] = [];
    while (!["|", ")", "}}"].includes(this.peek().text)) {
      if (!this.peek().spaced) this.fail(this.peek(), `unexpected "${this.peek().text}".`);
      args.push(this.operand());
    }
    return { head, args };
  }

  private operand(): Operand {
    const token = this.next();
    const term = this.term(token);
    const fields = token.kind === "field" && token.text !== "." ? [token.text.slice(1)] : [];
    const takesFields = term.kind !== "constant" && token.text !== ".";
    while (takesFields && this.peek().kind === "field" && this.peek().text !== "." && !this.peek().spaced)
      fields.push(this.next().text.slice(1));
    return { at: token.at, term, fields };
  }

  private term(token: Token): Term {
    const { kind, text } = token;
    if (kind === "field") return { kind: "dot" };
    if (kind === "string") return { kind: "constant", value: this.string(token) };
    if (kind === "number") return { kind: "constant", value: this.number(token) };
    if (kind === "character") {
      const [only, more] = this.string(token);
      if (!only || more) this.fail(token, "single quotes hold one character. Write a string in double quotes.");
      return { kind: "constant", value: BigInt(strayByte(only) ?? only.codePointAt(0) ?? 0) };
    }
    if (kind === "variable") {
      spend(this.variables.length / 16);
      if (this.variables.includes(text)) return { kind: "variable", name: text };
      this.fail(token, `the variable ${text} is not defined.${suggestion(text, this.variables.slice(1))}`);
    }
    if (text === "(") {
      checkNesting(++this.depth);
      const pipeline = this.pipeline(")");
      this.depth--;
      return { kind: "group", pipeline };
    }
    if (kind !== "word" || KEYWORD.test(text)) this.fail(token, `expected a value, and found "${text}".`);
    return CONSTANTS.has(text) ? { kind: "constant", value: CONSTANTS.get(text) } : this.function(token);
  }

  private function(token: Token): Term {
    const name = token.text;
    const definition = Object.hasOwn(this.functions, name) ? this.functions[name] : undefined;
    if (!definition) {
      const guess = suggestion(name, Object.keys(this.functions));
      const unknown = `the function "${name}" is not defined.${guess} A parameter starts with a dot: .${name}`;
      this.fail(token, this.whyNot(name) ?? unknown);
    }
    this.changesData ||= CHANGES_DATA.test(name);
    return { kind: "function", name, definition };
  }

  private string(token: Token): string {
    const [mark, body] = [token.text.charAt(0), token.text.slice(1, -1)];
    if (mark === "`") return body.replaceAll("\r", "");
    return unquote(body, mark) ?? this.fail(token, "this string has an unknown escape. Write a backslash as \\\\.");
  }

  private number(token: Token): Value {
    const isFloat = /^[-+]?0x/i.test(token.text)
      ? /p/i.test(token.text)
      : /^[-+]?[\d.]/.test(token.text) && /[.e]/i.test(token.text);
    const value = isFloat ? parseFloat64(token.text) : parseInt64(token.text);
    return value ?? this.fail(token, `"${token.text}" is not a number of 64 bits.`);
  }
}

/** `whyNot` may know why a function is missing. */
export const parse = (source: string, functions: Functions, whyNot: (name: string) => string | undefined): Template =>
  withBudget(undefined, () => new Parser(source, functions, whyNot).parse());
