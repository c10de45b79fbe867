import * as z from "zod";
import { isObject, type Json } from "../../json/json.ts";
import type { Path } from "../../json/pointer.ts";
import { applicationSchema } from "../schema.ts";
import { meantField } from "./unknown-fields.ts";

/** An unknown field that stands for a known one. Both paths start at the Application's root. */
export interface StrayField {
  readonly path: Path;
  readonly meant: Path;
  readonly value: Json;
}

function straysIn(schema: unknown, value: Json | undefined, at: Path): StrayField[] {
  if (schema instanceof z.ZodOptional) return straysIn(schema.unwrap(), value, at);
  if (schema instanceof z.ZodArray && Array.isArray(value))
    return value.flatMap((item, index) => straysIn(schema.element, item, [...at, index]));
  if (!(schema instanceof z.ZodObject) || !isObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => {
    if (Object.hasOwn(schema.shape, key)) return straysIn(schema.shape[key], item, [...at, key]);
    const meant = meantField(at, key)?.field;
    return meant && item != null ? [{ path: [...at, key], meant, value: item }] : [];
  });
}

/** The misspelt and misplaced fields of an Application, or of any part of one that starts at its root. */
export const strayFields = (application: Json): StrayField[] => straysIn(applicationSchema, application, []);
