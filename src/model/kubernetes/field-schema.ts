import type { Json } from "../json/json.ts";

/** What the merge needs to know of a field, reduced from OpenAPI v3. Schemas may be cyclic. */
export interface FieldSchema {
  /** `any` is a value of which the schema says nothing, or one of several types. */
  readonly type: "object" | "array" | "string" | "integer" | "number" | "boolean" | "any";
  readonly properties?: ReadonlyMap<string, FieldSchema>;
  /** The schema of every key that `properties` lacks. An object without it takes no other key. */
  readonly values?: FieldSchema;
  readonly items?: FieldSchema;
  /** An object that is owned and replaced whole. */
  readonly atomic?: boolean;
  /** Absent means atomic. */
  readonly listType?: "atomic" | "set" | "map";
  readonly listKeys?: readonly string[];
  readonly default?: Json;
  readonly quantity?: boolean;
}
