import {
  attempt,
  isObject,
  type Json,
  mapStrings,
  numberAt,
  own,
  parseJson,
  parseYaml,
  stringAt,
  stringifyJson,
  tryParseJson,
} from "../../model/index.ts";
import type { JsonForm } from "../../protobuf/index.ts";

/** Go's zero time is a message with no fields. */
const time = (digits: 0 | 6): JsonForm => ({
  toJson(fields) {
    if (Object.keys(fields).length === 0) return undefined;
    const whole = new Date(Number(own(fields, "seconds") ?? 0) * 1000).toISOString().replace(/\.000Z$/, "");
    const fraction = String(numberAt(fields, "nanos") ?? 0).padStart(9, "0");
    return digits ? `${whole}.${fraction.slice(0, digits)}Z` : `${whole}Z`;
  },
  toFields(json) {
    if (typeof json !== "string" || Number.isNaN(Date.parse(json))) return undefined;
    const fraction = /\.(\d+)/.exec(json)?.[1] ?? "";
    return { seconds: Math.floor(Date.parse(json) / 1000), nanos: Number(fraction.slice(0, digits).padEnd(9, "0")) };
  },
});

const STRING = 1;

/** The settings hold these as YAML text. */
const parsed = (text: Json | undefined): Json =>
  (typeof text === "string" ? attempt(() => parseYaml(text, "argocd-cm")) : text) ?? null;

/** The CLI decodes a Secret's values before it compares them, so a mask must be base64, as Argo CD's own are. */
function withBase64Masks(value: string): string {
  if (!value.includes("<hidden") || stringAt(tryParseJson(value), "kind") !== "Secret") return value;
  return value.replace(/(?<=")<hidden(?: (\d{1,2}))?>(?=\\?")/g, (_mask, number = 1) =>
    "++++".repeat(1 + Number(number)),
  );
}

/** For a message whose strings may each be an object as JSON text. */
const HOLDS_OBJECTS: JsonForm = {
  toJson: (fields) => fields,
  toFields: (json) => (isObject(json) ? mapStrings(json, withBase64Masks) : undefined),
};

/** The release of Argo CD whose messages these are. */
const ARGO_VERSION = "v3.5.1";

/** Terraform's provider offers only the features of the version that it is told, so Tercet's own goes after the `+`. */
const asArgoVersion = (version = ""): string => `${ARGO_VERSION}+tercet.${version.replace(/^v|\+.*/g, "")}`;

export const JSON_FORMS: Readonly<Record<string, JsonForm>> = {
  Time: time(0),
  MicroTime: time(6),
  IntOrString: {
    toJson: (fields) => (fields.type === STRING ? (fields.strVal ?? "") : (fields.intVal ?? 0)),
    toFields: (json) => (typeof json === "string" ? { type: STRING, strVal: json } : { type: 0, intVal: json }),
  },
  RawJson: {
    toJson(fields) {
      const text = Buffer.from(stringAt(fields, "text") ?? "", "base64").toString();
      return text ? parseJson(text) : undefined;
    },
    toFields: (json) => ({ text: Buffer.from(stringifyJson(json)).toString("base64") }),
  },
  VersionMessage: {
    toJson: (fields) => fields,
    toFields: (json) => (isObject(json) ? { ...json, Version: asArgoVersion(stringAt(json, "Version")) } : undefined),
  },
  ResourceDiff: HOLDS_OBJECTS,
  ManifestResponse: HOLDS_OBJECTS,
  ApplicationResourceResponse: HOLDS_OBJECTS,
  // The CLI compares objects itself, and needs these to ignore what the server ignores.
  ResourceOverride: {
    toJson: (fields) => fields,
    toFields: (json) =>
      isObject(json)
        ? {
            ...json,
            healthLua: json["health.lua"] ?? json.healthLua ?? null,
            useOpenLibs: json["health.useOpenLibs"] ?? null,
            ignoreDifferences: parsed(json.ignoreDifferences),
            ignoreResourceUpdates: parsed(json.ignoreResourceUpdates),
          }
        : undefined,
  },
};
