// How the objects stand in a file and in each program's output.
import {
  type AliasBudget,
  eachDocument,
  eachManifest,
  isObject,
  type Limits,
  parseJson,
  stringifyJson,
  TercetError,
} from "../../model/index.ts";
import { childOf } from "../paths.ts";
import type { RenderedObject } from "../types.ts";

export type Form =
  | { readonly type: "file" | "kustomize" | "jsonnet" | "plugin"; readonly origin: string }
  /** `directory` is the chart's in its repository. A packaged chart has none. */
  | { readonly type: "helm"; readonly directory?: string };

/** A stretch of the input that is read as one file. `name` is what errors call it. */
interface Piece {
  readonly content: Buffer | string;
  readonly name: string;
  /** Absent where it is the name and the line. */
  readonly origin?: string;
}

const outputOf = (origin: string, content: Buffer | string): Piece => ({
  content,
  name: `the output of ${origin}`,
  origin,
});

/** Helm heads each document with its template. A chart's name there becomes its directory in the repository. */
function* helmPieces(output: Buffer, directory: string | undefined): Generator<Piece> {
  for (const text of output.toString().split(/^---\n(?=# Source: )/m)) {
    const template = /^# Source: (.*)/.exec(text)?.[1] ?? "the chart";
    const origin = directory === undefined ? template : childOf(directory, template.slice(template.indexOf("/") + 1));
    yield outputOf(origin, text);
  }
}

function* jsonnetPieces(output: Buffer, origin: string): Generator<Piece> {
  const value = parseJson(output.toString());
  for (const item of Array.isArray(value) ? value : [value]) {
    if (!isObject(item) || item.kind === undefined)
      throw new TercetError(`${origin} must give a Kubernetes object or an array of them. Name a library *.libsonnet.`);
    yield outputOf(origin, stringifyJson(item));
  }
}

/** In a file, a document without a kind is a stray. From a plugin it is often an error's text in place of an object. */
function* pluginPieces(content: Buffer, origin: string, limits: Limits, aliases: AliasBudget): Generator<Piece> {
  for (const { value } of eachDocument(content, origin, limits, { ...aliases })) {
    if (![value].flat().every((each) => each === null || (isObject(each) && (each.kind || each.items))))
      throw new TercetError(
        `A document in ${origin} has no kind. Have the plugin print only objects, and all else to standard error.`,
      );
  }
  yield { content, name: origin, origin };
}

export function piecesOf(content: Buffer, form: Form, limits: Limits, aliases: AliasBudget): Iterable<Piece> {
  if (form.type === "helm") return helmPieces(content, form.directory);
  if (form.type === "jsonnet") return jsonnetPieces(content, form.origin);
  if (form.type === "plugin") return pluginPieces(content, form.origin, limits, aliases);
  return [form.type === "file" ? { content, name: form.origin } : outputOf(form.origin, content)];
}

export function* objectsIn(piece: Piece, limits: Limits, aliases: AliasBudget): Generator<RenderedObject> {
  for (const { object, lineOf } of eachManifest(piece.content, piece.name, limits, aliases))
    yield { object, origin: piece.origin ?? `${piece.name}:${lineOf([])}` };
}

export const nameOf = (form: Form): string =>
  form.type === "helm"
    ? "the output of helm"
    : form.type === "file" || form.type === "plugin"
      ? form.origin
      : `the output of ${form.origin}`;
