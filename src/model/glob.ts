import { attempt } from "./attempt.ts";
import { TercetError } from "./errors.ts";

/** From the places in a text where a part of a pattern may start, those where it may end. Nothing backtracks. */
type Step = (text: string, starts: readonly number[]) => number[];

export interface GlobOptions {
  /** Whether `*` and `?` stop at a slash, which only `**` crosses. */
  readonly segments?: boolean;
  /**
   * `strict` reads no more than Argo CD's own library: brackets hold one range or a list of characters, and `**` and
   * a slash never stand for no directory. `shell` is Go's, with `[^a]` in place of `[!a]`, and no braces.
   */
  readonly dialect?: "strict" | "shell";
}

const TOKEN = /\\[\s\S]|\[[^\]]*\]?|\*+|[\s\S]/g;
const DEEPEST_BRACES = 20;

const anyText: Step = (text, [first]) =>
  first === undefined ? [] : Array.from({ length: text.length - first + 1 }, (_, offset) => first + offset);

const oneCharacter =
  (fits: (character: string) => boolean): Step =>
  (text, starts) =>
    starts.filter((at) => at < text.length && fits(text.charAt(at))).map((at) => at + 1);

const inTurn =
  (steps: readonly Step[]): Step =>
  (text, starts) =>
    steps.reduce((places, step) => step(text, places), [...starts]);

const either =
  (choices: readonly Step[]): Step =>
  (text, starts) =>
    [...new Set(choices.flatMap((choice) => choice(text, starts)))].sort((a, b) => a - b);

const withinSegment: Step = (text, starts) => {
  const ends: number[] = [];
  for (const start of starts) {
    if (start <= (ends.at(-1) ?? -1)) continue;
    ends.push(start);
    for (let at = start; at < text.length && text[at] !== "/"; at++) ends.push(at + 1);
  }
  return ends;
};

/** At the start of a segment, a double star and its slash also stand for no directory at all. */
const anyDirectories: Step = either([inTurn([anyText, oneCharacter((it) => it === "/")]), inTurn([])]);

function rangesIn(members: string, { dialect }: GlobOptions): RegExpMatchArray[] {
  const isRange = members[1] === "-";
  if (members === "" || (dialect === "strict" && isRange && members.length !== 3))
    throw new SyntaxError("Malformed glob");
  return [...members.matchAll(dialect === "strict" && !isRange ? /\\?([\s\S])/g : /\\?([\s\S])(?:-([\s\S]))?/g)];
}

function characterClass(token: string, options: GlobOptions): Step {
  if (token.length < 3 || !token.endsWith("]")) throw new SyntaxError("Malformed glob");
  const { segments, dialect } = options;
  const negations = dialect === "shell" ? "^" : segments && !dialect ? "!^" : "!";
  const isNegated = negations.includes(token.charAt(1));
  const ranges = rangesIn(token.slice(isNegated ? 2 : 1, -1), options);
  return oneCharacter(
    (it) =>
      !(segments && !dialect && it === "/") &&
      ranges.some(([, low = "", high = low]) => low <= it && it <= high) !== isNegated,
  );
}

/** Takes tokens from the end of the list, up to the end of the pattern or of one choice in braces. */
function readSteps(tokens: string[], depth: number, options: GlobOptions): Step {
  const { segments, dialect } = options;
  const steps: Step[] = [];
  let previous = "/";
  while (tokens.length > 0 && !(depth > 0 && /^[,}]$/.test(tokens.at(-1) ?? ""))) {
    let token = tokens.pop() ?? "";
    if (depth > DEEPEST_BRACES) throw new SyntaxError("Malformed glob");
    if (token === "{" && dialect !== "shell") steps.push(readChoices(tokens, depth + 1, options));
    else if (segments && !dialect && token === "**" && previous === "/" && tokens.at(-1) === "/") {
      steps.push(anyDirectories);
      token = tokens.pop() ?? "";
    } else if (token.startsWith("*")) steps.push(segments && token === "*" ? withinSegment : anyText);
    else if (token.startsWith("[")) steps.push(characterClass(token, options));
    else if (token === "?") steps.push(oneCharacter((it) => !segments || it !== "/"));
    else steps.push(oneCharacter((it) => it === token.at(-1)));
    previous = token;
  }
  return inTurn(steps);
}

function readChoices(tokens: string[], depth: number, options: GlobOptions): Step {
  const choices: Step[] = [];
  for (;;) {
    choices.push(readSteps(tokens, depth, options));
    const end = tokens.pop();
    if (end === undefined) throw new SyntaxError("Malformed glob");
    if (end === "}") return either(choices);
  }
}

function compiled(pattern: string, options: GlobOptions): (text: string) => boolean {
  if (!/[*?[{\\]/.test(pattern)) return (text) => text === pattern;
  if (!options.segments && /^\*+$/.test(pattern)) return () => true;
  // The built-in roles have this form, and are asked several times for each application of a list.
  const names = options.dialect === "shell" ? undefined : /^\{([\w,-]*)\}$/.exec(pattern)?.[1]?.split(",");
  if (names) return (text) => names.includes(text);
  // Libraries for paths backtrack, and give `./`, quotes, round brackets and a lone `{a}` meanings that they lack here.
  const whole = readSteps([...(pattern.match(TOKEN) ?? [])].reverse(), 0, options);
  return (text) => whole(text, [0]).includes(text.length);
}

/**
 * Compiles a glob in Argo CD's dialect: whole-string and case-sensitive, with `*`, `?`, `[a-z]`, `[!a]` and `{a,b}`.
 * A malformed pattern matches nothing.
 */
export const compileGlob = (pattern: string, options: GlobOptions = {}): ((text: string) => boolean) =>
  attempt(() => compiled(pattern, options)) ?? (() => false);

/** The same where matching nothing would delete something: a malformed pattern is an error. */
export function requireGlob(pattern: string, options: GlobOptions): (text: string) => boolean {
  const tokens: string[] = pattern.match(TOKEN) ?? [];
  const isCut = tokens.at(-1) === "\\" || tokens.some((token) => /^\[\^?-|^\[.*[^\\]-\]$/.test(token));
  const matches = isCut ? undefined : attempt(() => compiled(pattern, options));
  if (matches) return matches;
  throw new TercetError(`The pattern "${pattern}" cannot be read. Close each bracket, range and brace, or escape it.`);
}

export const matchesGlob = (pattern: string, text: string): boolean => compileGlob(pattern)(text);
