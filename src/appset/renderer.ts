import {
  type ApplicationSet,
  fieldName,
  isObject,
  type Json,
  type JsonObject,
  messageOf,
  type Path,
  setOwn,
  TercetError,
} from "../model/index.ts";
import {
  missingKeyOf,
  parseTemplate,
  type RenderOptions,
  renderPlain,
  renderTemplate,
  type Template,
} from "../template/index.ts";
import type { GeneratorInputs } from "./types.ts";

/** Renders the strings of one set, in its syntax. Each is parsed once. */
export class Renderer {
  readonly isGo: boolean;
  readonly #options: RenderOptions;
  readonly #parsed = new Map<string, Template>();
  /** What `set` and `merge` have made of a set of parameters. The fields that are rendered later see it. */
  readonly #changed = new WeakMap<JsonObject, JsonObject>();

  constructor({ spec }: ApplicationSet, { settings, world }: GeneratorInputs) {
    this.isGo = Boolean(spec.goTemplate);
    const missingKey = missingKeyOf(this.isGo ? (spec.goTemplateOptions ?? []) : []);
    this.#options = { ...world, missingKey, limits: settings.limits, keepChanges: true };
  }

  /** `at` is the field, for errors. */
  text(text: string, parameters: JsonObject, at: Path, missingKey = this.#options.missingKey): string {
    if (!text.includes("{{")) return text;
    try {
      if (!this.isGo) return renderPlain(text, parameters, this.#options.limits);
      const template = this.#parsed.get(text) ?? parseTemplate(text);
      this.#parsed.set(text, template);
      if (template.changesData && !this.#changed.has(parameters))
        this.#changed.set(parameters, structuredClone(parameters));
      return renderTemplate(template, this.#changed.get(parameters) ?? parameters, { ...this.#options, missingKey });
    } catch (error) {
      throw new TercetError(`${fieldName(at)}: ${messageOf(error)}`, { cause: error });
    }
  }

  /** Every string on its own, keys too. As in Argo CD, a key without a value is dropped. */
  value(value: Json, parameters: JsonObject, at: Path): Json {
    if (typeof value === "string") return this.text(value, parameters, at);
    if (Array.isArray(value)) return value.map((item, index) => this.value(item, parameters, [...at, index]));
    if (!isObject(value)) return value;
    const rendered: JsonObject = {};
    for (const [key, item] of Object.entries(value)) {
      if (item != null) setOwn(rendered, this.text(key, parameters, at), this.value(item, parameters, [...at, key]));
    }
    return rendered;
  }
}
