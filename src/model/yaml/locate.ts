import { type EventType, loadAll, type State } from "js-yaml";
import { attempt } from "../attempt.ts";
import type { Path } from "../json/json.ts";
import { countLines } from "./fault.ts";
import { isMergeMark, KUBECTL_SCHEMA } from "./scalars.ts";
import { contentStart, type Section } from "./split.ts";

interface Node {
  line: number;
  value?: unknown;
  isKey?: boolean;
  children: Node[];
  /** Where each key stands among the children, once one has been asked for. */
  keys?: Map<string, number>;
}

const COLON = /[ \t]*:/y;

/** Parses the text again, noting where each node starts. Only messages and lists pay for that. */
function outline(text: string): Node | undefined {
  const stack: Node[] = [{ line: 0, children: [] }];
  const listener = (event: EventType, state: State): void => {
    if (event === "open") return void stack.push({ line: state.line, children: [] });
    const node = stack.pop();
    if (!node) return;
    COLON.lastIndex = state.position;
    node.value = state.result;
    node.isKey = COLON.test(state.input);
    // The parser first tries a flow collection as the key of a block map, and so reports it twice.
    const [first] = node.children;
    if (first && first.value === node.value) node.children = first.children;
    stack.at(-1)?.children.push(node);
  };
  return attempt(() => loadAll(text, null, { schema: KUBECTL_SCHEMA, json: true, listener })) && stack[0]?.children[0];
}

const keyName = (key: unknown): string => (isMergeMark(String(key)) ? "<<" : String(key));

/** The node that names a step (a key, or the list item itself), and the node of its value. */
function follow(node: Node, step: string | number): (Node | undefined)[] {
  const { value, children } = node;
  if (Array.isArray(value)) return [children[Number(step)], children[Number(step)]];
  node.keys ??= new Map(children.flatMap((child, at) => (child.isKey ? [[keyName(child.value), at] as const] : [])));
  const index = node.keys.get(keyName(step));
  return index === undefined ? [] : [children[index], children[index + 1]];
}

/** The line of a section's first content. */
export const startLine = ({ text, firstLine }: Section): number =>
  firstLine + countLines(text, contentStart(text) ?? 0);

export type LineOf = (path: Path) => number;

/** Finds the line of a field in a document, or else of the nearest field around it. */
export function lineFinder(section: Section): LineOf {
  let root: Node | undefined;
  let first: number | undefined;
  const start = (): number => (first ??= startLine(section));
  return (path) => {
    if (path.length === 0) return start();
    root ??= outline(section.text) ?? { line: 0, children: [] };
    let node: Node | undefined = root;
    let line: number | undefined;
    for (const step of path) {
      const [label, value]: (Node | undefined)[] = node ? follow(node, step) : [];
      line = label?.line ?? line;
      node = value;
    }
    return line === undefined ? start() : section.firstLine + line;
  };
}
