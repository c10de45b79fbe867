import type { Schema } from "js-yaml";
import { isObject, type Json, type JsonObject, type Path, setOwn } from "../json/json.ts";
import { type Limits, overLimit } from "../limits.ts";
import { FileError } from "./fault.ts";
import { lineFinder, startLine } from "./locate.ts";
import { isMergeMark } from "./scalars.ts";
import type { Section } from "./split.ts";

/** What aliases may still add to all the files of one render, so that many small bombs fail too. */
export interface AliasBudget {
  nodes: number;
  characters: number;
}

export const aliasBudgetFor = (limits: Limits): AliasBudget => ({
  nodes: limits.documentNodes,
  characters: limits.renderBytes,
});

/** One file being read. */
export interface FileContext {
  readonly schema: Schema;
  readonly name: string;
  readonly limits: Limits;
  readonly aliasBudget: AliasBudget;
  charactersLeft: number;
  documents: number;
}

const MEASURES = {
  nesting: "the document's nesting",
  documentNodes: "the number of values, with aliases expanded,",
  documentBytes: "the document's size, with aliases expanded,",
  fileBytes: "the file's size, with aliases expanded,",
  renderBytes: "the size of the source's manifests, with aliases expanded,",
  renderObjects: "the file's number of documents",
};

export const excess = ({ name, limits }: FileContext, section: Section, limit: keyof typeof MEASURES): FileError =>
  new FileError(name, startLine(section), overLimit(MEASURES[limit], limits, limit).message);

/** kubectl holds a number as an int64, or else as a float. */
function asStored(value: number | bigint): number | bigint {
  if (typeof value === "bigint" && BigInt.asIntN(64, value) === value) return value;
  const float = Number(value);
  if (Math.abs(float) <= Number.MAX_SAFE_INTEGER || Math.abs(float) >= 1e21) return float || 0;
  return BigInt(String(float));
}

/** Turns what a parser gave into a plain tree: copies aliased nodes, applies `<<`, and enforces the limits. */
export class Expansion {
  readonly #context: FileContext;
  readonly #section: Section;
  readonly #path: (string | number)[] = [];
  #nodes = 0;
  #characters = 0;

  constructor(context: FileContext, section: Section) {
    this.#context = context;
    this.#section = section;
  }

  copy(value: unknown): Json {
    const { limits } = this.#context;
    if (++this.#nodes > limits.documentNodes || --this.#context.aliasBudget.nodes < 0) {
      throw excess(this.#context, this.#section, "documentNodes");
    }
    if (typeof value === "string") return isMergeMark(value) ? "<<" : this.#counted(value);
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw this.#fault("this number is infinite or NaN, which Kubernetes cannot store. Put it in quotes.");
    }
    if (typeof value === "number" || typeof value === "bigint") return asStored(value);
    if (typeof value !== "object" || value === null) return typeof value === "boolean" ? value : null;
    if (this.#path.length >= limits.nesting) throw excess(this.#context, this.#section, "nesting");
    return isObject(value) ? this.#map(value) : (value as unknown[]).map((item, index) => this.#child(index, item));
  }

  #child(step: string | number, value: unknown): Json {
    this.#path.push(step);
    const copy = this.copy(value);
    this.#path.pop();
    return copy;
  }

  #map(source: JsonObject): JsonObject {
    const map: JsonObject = {};
    for (const key of Object.keys(source)) {
      // The parser turns a map that is used as a key into this text.
      if (key === "[object Object]") {
        throw this.#fault('a map is used as a key. If this is a "{{ }}" template, render it first or quote it.');
      }
      const value = this.#child(key, source[key]);
      if (isMergeMark(key)) this.#merge(map, value, source);
      else setOwn(map, this.#counted(key), value);
    }
    return map;
  }

  /** `<<` overrides the keys above it, and of a list of maps the first wins. */
  #merge(map: JsonObject, merged: Json, source: JsonObject): void {
    for (const part of Array.isArray(merged) ? merged.toReversed() : [merged]) {
      if (!isObject(part)) throw this.#fault('"<<" takes a map or a list of maps. Point it at a map.', "<<");
      for (const [key, value = null] of Object.entries(part)) {
        // JavaScript lists numeric keys first, wherever they stood. Take them as written below the `<<`.
        if (!(/^\d+$/.test(key) && Object.hasOwn(source, key))) setOwn(map, key, value);
      }
    }
  }

  #counted(text: string): string {
    this.#characters += text.length;
    this.#context.charactersLeft -= text.length;
    this.#context.aliasBudget.characters -= text.length;
    if (this.#characters > this.#context.limits.documentBytes) {
      throw excess(this.#context, this.#section, "documentBytes");
    }
    if (this.#context.charactersLeft < 0) throw excess(this.#context, this.#section, "fileBytes");
    if (this.#context.aliasBudget.characters < 0) throw excess(this.#context, this.#section, "renderBytes");
    return text;
  }

  #fault(what: string, ...below: Path): FileError {
    return new FileError(this.#context.name, lineFinder(this.#section)([...this.#path, ...below]), what);
  }
}
