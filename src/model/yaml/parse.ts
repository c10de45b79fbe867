import { Buffer } from "node:buffer";
import { type EventType, loadAll, type Schema, type State } from "js-yaml";
import { type Json, tryParseJson } from "../json/json.ts";
import { jsonExcess } from "../json/size.ts";
import { DEFAULT_LIMITS, type Limits, overLimit } from "../limits.ts";
import { decodeText } from "./decode.ts";
import { type AliasBudget, aliasBudgetFor, Expansion, excess, type FileContext } from "./expand.ts";
import { FileError } from "./fault.ts";
import { startLine } from "./locate.ts";
import { isMergeMark, KUBECTL_SCHEMA, KUSTOMIZE_SCHEMA } from "./scalars.ts";
import { type Section, splitAtSeparators, splitJsonStream } from "./split.ts";
import { refuseConflictMarkers, syntaxError } from "../classify/yaml.ts";

export interface Document {
  readonly value: Json;
  /** The text that it was read from. */
  readonly section: Section;
}

/** Stops the parser before it has built what the limits would refuse. It reports a node up to twice. */
function meter(section: Section, context: FileContext): (event: EventType, state: State) => void {
  const { documentNodes, documentBytes } = context.limits;
  let [collections, characters, last]: [number, number, unknown] = [0, 0, undefined];
  return (event, { result }) => {
    if (event === "open") return;
    if (typeof result === "string" && !isMergeMark(result)) characters += result.length;
    else if (typeof result === "object" && result && result !== last) collections++;
    last = result;
    if (collections > documentNodes) throw excess(context, section, "documentNodes");
    if (characters > 2 * documentBytes) throw excess(context, section, "documentBytes");
  };
}

function loadYaml(section: Section, context: FileContext): unknown[] {
  // The parser counts scalars, and flow collections twice. The exact limit is applied afterwards.
  const maxDepth = context.limits.nesting + 2;
  try {
    const options = { schema: context.schema, json: true, maxDepth, listener: meter(section, context) };
    return loadAll(section.text, null, options);
  } catch (error) {
    throw error instanceof FileError ? error : syntaxError(error, section, context);
  }
}

const STARTS_AS_JSON = /^\s*[{[]/;

/** The JSON values that follow each other in a section, if it holds several and nothing else. */
function streamIn(section: Section, context: FileContext): Section[] | undefined {
  const pieces: Section[] = [];
  for (const piece of splitJsonStream(section)) {
    if (!STARTS_AS_JSON.test(piece.text)) return undefined;
    if (pieces.push(piece) > context.limits.renderObjects) throw excess(context, piece, "renderObjects");
  }
  return pieces.length > 1 ? pieces : undefined;
}

function* readSection(section: Section, context: FileContext, mayBeStream = true): Generator<Document> {
  const { name, limits } = context;
  const size = Buffer.byteLength(section.text);
  const looksLikeJson = STARTS_AS_JSON.test(section.text);
  // Text with fewer bytes than the limit on values cannot break that.
  const fits = (): boolean => size <= limits.documentNodes || !jsonExcess(section.text, limits);
  const json = looksLikeJson && size <= limits.documentBytes && fits() ? tryParseJson(section.text) : undefined;
  const pieces = looksLikeJson && json === undefined && mayBeStream && streamIn(section, context);
  if (pieces) {
    for (const piece of pieces) yield* readSection(piece, context, false);
    return;
  }
  if (size > limits.documentBytes) {
    const { message } = overLimit("the document's size", limits, "documentBytes", size);
    throw new FileError(name, startLine(section), message);
  }
  const values = json === undefined ? loadYaml(section, context) : [json];
  context.documents += Math.max(1, values.length);
  // One more, for a comment at either end of the file.
  if (context.documents > limits.renderObjects + 1) throw excess(context, section, "renderObjects");
  yield* values
    .map((parsed) => ({ value: new Expansion(context, section).copy(parsed), section }))
    .filter(({ value }) => value !== null);
}

/** The documents of a YAML or JSON file, without the empty ones. Each is parsed when it is asked for. */
export function* eachDocument(
  content: Uint8Array | string,
  name: string,
  limits: Limits,
  aliasBudget: AliasBudget = aliasBudgetFor(limits),
  schema: Schema = KUBECTL_SCHEMA,
): Generator<Document> {
  const size = Buffer.byteLength(content);
  if (size > limits.fileBytes) throw overLimit(`${name}: the file's size`, limits, "fileBytes", size);
  const text = (typeof content === "string" ? content : decodeText(content, name))
    .replace(/\r\n?/g, "\n")
    // Files that were joined keep their byte-order marks.
    .replace(/(^|\n)\uFEFF/g, "$1");
  refuseConflictMarkers(text, name);
  aliasBudget.nodes += size;
  const context = { name, limits, schema, aliasBudget, charactersLeft: limits.fileBytes, documents: 0 };
  for (const section of splitAtSeparators(text, name)) yield* readSection(section, context);
}

export const readDocuments = (...input: Parameters<typeof eachDocument>): Document[] => [...eachDocument(...input)];

/** Reads YAML or JSON as kubectl does, skipping empty documents. `name` is the file's name in errors. */
export const parseYamlDocuments = (
  text: string,
  name: string,
  limits: Limits = DEFAULT_LIMITS,
): { value: Json; line: number }[] =>
  readDocuments(text, name, limits).map(({ value, section }) => ({ value, line: startLine(section) }));

/** Reads the configuration of Kustomize's generators and transformers as Kustomize does. */
export const parseKustomizePlugins = (text: string, name: string, limits: Limits): Json[] =>
  readDocuments(text, name, limits, aliasBudgetFor(limits), KUSTOMIZE_SCHEMA).map(({ value }) => value);

/** Reads a text that holds one document. An empty one gives `null`. */
export function parseYaml(text: string, name: string, limits: Limits = DEFAULT_LIMITS): Json {
  const [first, second] = parseYamlDocuments(text, name, limits);
  if (second) throw new FileError(name, second.line, "a second document starts here. Keep only one.");
  return first?.value ?? null;
}
