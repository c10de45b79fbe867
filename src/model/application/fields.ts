import * as z from "zod";
import type { JsonObject } from "../json/json.ts";
import type { ObjectMeta } from "../kubernetes/object.ts";

/** Strict, so that a check reports unknown fields and the inferred type has no index signature. */
export const struct = z.strictObject;

export const text = z.string().optional();
export const texts = z.array(z.string()).optional();
export const textMap = z.record(z.string(), z.string()).optional();
export const flag = z.boolean().optional();
export const integer = z.int().optional();

/** Any map, whose content is the user's own. */
export const freeForm = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;

export const metadata = struct({
  name: z.string(),
  generateName: text,
  namespace: text,
  uid: text,
  selfLink: text,
  resourceVersion: text,
  generation: integer,
  creationTimestamp: text,
  deletionTimestamp: text,
  deletionGracePeriodSeconds: integer,
  labels: textMap,
  annotations: textMap,
  finalizers: texts,
  ownerReferences: z.array(freeForm).optional(),
  managedFields: z.array(freeForm).optional(),
}) as z.ZodType<unknown> as z.ZodType<ObjectMeta & { name: string }>;
