import { create, fromBinary, toBinary } from "@bufbuild/protobuf";
import { isObject, type Json, type JsonObject, own, setOwn } from "../model/index.ts";
import type { Field } from "./fields.ts";
import type { Protocol } from "./protocol.ts";

/** For a message that JSON does not write as an object of its fields, such as a time. Nothing means "not set". */
export interface JsonForm {
  toJson(fields: JsonObject): Json | undefined;
  toFields(json: Json): JsonObject | undefined;
}

type Message = Readonly<Record<string, unknown>>;

const ZEROS: Readonly<Record<string, Json>> = { string: "", bytes: "", bool: false, int32: 0, int64: 0 };

const zeroOf = ({ shape, type }: Field): Json => (shape === "list" ? [] : shape === "map" ? {} : (ZEROS[type] ?? {}));

/** Nothing for a value of another type: one odd object must not fail a whole list. */
function scalarFrom(type: string, json: Json): unknown {
  if (type === "string") return typeof json === "object" ? undefined : String(json);
  if (type === "bool") return typeof json === "boolean" ? json : undefined;
  if (type === "bytes") return typeof json === "string" ? Buffer.from(json, "base64") : undefined;
  const whole = typeof json === "bigint" || Number.isInteger(json) ? BigInt(json as number) : undefined;
  if (whole === undefined || BigInt.asIntN(type === "int32" ? 32 : 64, whole) !== whole) return undefined;
  return type === "int32" ? Number(whole) : whole;
}

function scalarToJson(value: unknown): Json {
  if (value instanceof Uint8Array) return Buffer.from(value).toString("base64");
  return typeof value === "bigint" && Number.isSafeInteger(Number(value)) ? Number(value) : (value as Json);
}

function mapValues<From, To>(map: object, change: (value: From) => To | undefined): Record<string, To> {
  const entries = Object.entries(map).map(([key, value]) => [key, change(value as From)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Record<string, To>;
}

/** Converts between messages and JSON as Go's structs do, which is not protobuf's own mapping: an int64 is a number. */
export class JsonCodec {
  readonly #protocol: Protocol;
  readonly #forms: Readonly<Record<string, JsonForm>>;

  constructor(protocol: Protocol, forms: Readonly<Record<string, JsonForm>>) {
    this.#protocol = protocol;
    this.#forms = forms;
  }

  /** What the message has no field for is left out. */
  encode(type: string, json: Json): Uint8Array {
    const schema = this.#protocol.message(type);
    return toBinary(schema, create(schema, this.#valueFrom(type, json) as Message | undefined));
  }

  decode(type: string, bytes: Uint8Array): JsonObject {
    return this.#fieldsToJson(type, fromBinary(this.#protocol.message(type), bytes, { readUnknownFields: false }));
  }

  #valueFrom(type: string, json: Json | undefined): unknown {
    if (json === undefined) return undefined;
    if (type in ZEROS) return scalarFrom(type, json);
    const form = this.#forms[type];
    const fields = form ? form.toFields(json) : json;
    if (!isObject(fields)) return undefined;
    const message: Record<string, unknown> = {};
    for (const field of this.#protocol.fields(type)) {
      const value =
        this.#fieldFrom(field, field.inline ? this.#inlined(field, fields) : own(fields, field.name)) ??
        (field.kept === "always" ? this.#zeroFrom(field) : undefined);
      if (value !== undefined) message[field.name] = value;
    }
    return message;
  }

  #zeroFrom(field: Field): unknown {
    return field.type in this.#forms ? {} : this.#fieldFrom(field, zeroOf(field));
  }

  #inlined({ type, kept }: Field, holder: JsonObject): JsonObject | undefined {
    const isSet = kept !== "ifSet" || this.#protocol.fields(type).some(({ name }) => own(holder, name) !== undefined);
    return isSet ? holder : undefined;
  }

  #fieldFrom({ shape, type }: Field, json: Json | undefined): unknown {
    if (json === undefined || json === null) return undefined;
    if (shape === "one") return this.#valueFrom(type, json);
    const convert = (item: Json): unknown => this.#valueFrom(type, item);
    if (shape === "map") return isObject(json) ? mapValues(json, convert) : undefined;
    return Array.isArray(json) ? json.map(convert).filter((item) => item !== undefined) : undefined;
  }

  #valueToJson(type: string, value: unknown): Json | undefined {
    if (type in ZEROS) return scalarToJson(value);
    const fields = this.#fieldsToJson(type, value as Message);
    const form = this.#forms[type];
    return form ? form.toJson(fields) : fields;
  }

  #fieldsToJson(type: string, message: Message): JsonObject {
    const json: JsonObject = {};
    for (const field of this.#protocol.fields(type)) {
      const { name, kept } = field;
      if (kept !== "always" && this.#isUnset(field, message)) continue;
      const value = Object.hasOwn(message, name)
        ? this.#fieldToJson(field, message[name])
        : this.#valueToJson(field.type, ZEROS[field.type] ?? {});
      if (field.inline) Object.assign(json, value);
      else if (value !== undefined) setOwn(json, name, value);
    }
    return json;
  }

  #fieldToJson({ shape, type }: Field, value: unknown): Json | undefined {
    if (shape === "one") return this.#valueToJson(type, value);
    const convert = (item: unknown): Json => this.#valueToJson(type, item) ?? null;
    return shape === "map" ? mapValues(value as object, convert) : (value as unknown[]).map(convert);
  }

  /** Go sends every field that is no pointer, so one that holds only zeros counts as not set. */
  #isUnset({ name, shape, type, kept }: Field, message: Message): boolean {
    if (!Object.hasOwn(message, name)) return true;
    const value = message[name];
    if (shape !== "one") return Object.keys(value as object).length === 0;
    if (kept === "ifSet") return false;
    if (type in ZEROS) return value instanceof Uint8Array ? value.length === 0 : !value;
    return this.#protocol.fields(type).every((field) => this.#isUnset(field, value as Message));
  }
}
