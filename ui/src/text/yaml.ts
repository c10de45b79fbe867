import { CORE_SCHEMA, DEFAULT_SCHEMA, dump, loadAll, Type } from "js-yaml";

const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;

// The server reads YAML 1.1, as kubectl does: `yes` is true and `0644` is octal.
const boolean = new Type("tag:yaml.org,2002:bool", {
  kind: "scalar",
  resolve: (text: string) => TRUE.test(text) || FALSE.test(text),
  construct: (text: string) => TRUE.test(text),
  predicate: (value) => typeof value === "boolean",
  represent: String,
});

const integer = new Type("tag:yaml.org,2002:int", {
  kind: "scalar",
  resolve: (text: string) => /^[-+]?(?:0x[\da-fA-F]+|0o?[0-7]+|0b[01]+|0|[1-9][\d_]*)$/.test(text),
  construct(text: string) {
    const size = BigInt(text.replace(/^[-+]|_/g, "").replace(/^0(?=\d)/, "0o"));
    const value = text.startsWith("-") ? -size : size;
    return Number.isSafeInteger(Number(value)) ? Number(value) : value;
  },
  predicate: (value) => typeof value === "bigint" || Number.isInteger(value),
  represent: String,
});

const merge = new Type("tag:yaml.org,2002:merge", { kind: "scalar", resolve: (text) => text === "<<" });

const READING = CORE_SCHEMA.extend({ implicit: [boolean, integer, merge] });
const WRITING = DEFAULT_SCHEMA.extend({ implicit: [boolean, integer] });

/** Those that are not empty. It throws for a repeated key, of which the server would keep only the last. */
export const documentsIn = (text: string): unknown[] =>
  loadAll(text, null, { schema: READING }).filter((document) => document != null);

/** Whether it parses where a key may be repeated. */
export function isYaml(text: string): boolean {
  try {
    return Boolean(loadAll(text, null, { schema: READING, json: true }));
  } catch {
    return false;
  }
}

export const toYaml = (value: unknown, { sortKeys = false } = {}): string =>
  dump(value, { schema: WRITING, sortKeys, lineWidth: -1, noRefs: true, skipInvalid: true, quotingType: '"' });
