import { isObject, type Json, type JsonObject, stringifyJson, TercetError, tryParseJson } from "../model/index.ts";

/** A map of settings, read as Go reads it: a name in any case, and a number or a boolean where text is meant. */
export class Fields {
  readonly values: JsonObject;

  constructor(values: Json | undefined) {
    this.values = isObject(values) ? values : {};
  }

  get isEmpty(): boolean {
    return Object.keys(this.values).length === 0;
  }

  value(name: string): Json | undefined {
    const keys = Object.keys(this.values);
    const key = keys.includes(name) ? name : keys.find((each) => each.toLowerCase() === name.toLowerCase());
    return key === undefined ? undefined : (this.values[key] ?? undefined);
  }

  text(name: string): string {
    return textOf(this.value(name));
  }

  /** Nothing in the place of empty text, so that JSON leaves the field out. */
  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  flag(name: string): boolean {
    return this.text(name) === "true";
  }

  at(name: string): Fields {
    return new Fields(this.value(name));
  }

  /** One value counts as a list of one. */
  list(name: string): Json[] {
    return [this.value(name) ?? []].flat();
  }

  texts(name: string): string[] {
    return this.list(name).map(textOf);
  }

  /** A field whose text holds JSON. */
  json(name: string): Json | undefined {
    const text = this.text(name).trim();
    const value = tryParseJson(text);
    if (!text || value !== undefined) return value;
    throw new TercetError(`The template's ${name} is not JSON.`, { fix: '"tercet notify test" shows what it gives.' });
  }
}

export const textOf = (value: Json | undefined): string =>
  typeof value === "object" ? (value === null ? "" : stringifyJson(value)) : String(value ?? "");
