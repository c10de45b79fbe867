import * as z from "zod";
import { type HealthStatus, isObject, type JsonObject, type OperationPhase, type SyncStatus } from "../model/index.ts";

export const [text, integer, flag] = [z.string(), z.int(), z.boolean()];

/** `id` is its name in the OpenAPI document. */
export const object = <Shape extends z.ZodRawShape>(id: string, shape: Shape): z.ZodReadonly<z.ZodObject<Shape>> =>
  z.object(shape).readonly().meta({ id });
export const list = <Item extends z.ZodType>(item: Item): z.ZodReadonly<z.ZodArray<Item>> => z.array(item).readonly();
export const map = <Item extends z.ZodType>(item: Item): z.ZodReadonly<z.ZodRecord<z.ZodString, Item>> =>
  z.record(text, item).readonly();

/** A value that the API's description leaves open. */
export const anything = <T>(): z.ZodType<T> => z.any();

export const anyObject = z.custom<JsonObject>(isObject, "expected an object");

/** One of a union, of which the description gives only the kinds. */
export const variant = <T extends { kind: string }>(...kinds: T["kind"][]): z.ZodType<T> =>
  anything<T>().meta({ type: "object", properties: { kind: { type: "string", enum: kinds } }, required: ["kind"] });

export const KEY = { group: text, kind: text, namespace: text, name: text };

export const SYNC_STATES = ["Synced", "OutOfSync", "Unknown"] as const;
export const HEALTH_STATES = ["Healthy", "Progressing", "Suspended", "Degraded", "Missing", "Unknown"] as const;
export const syncStatus: z.ZodType<SyncStatus> = z.enum(SYNC_STATES);
export const healthStatus: z.ZodType<HealthStatus> = z.enum(HEALTH_STATES);
export const phase: z.ZodType<OperationPhase> = z.enum(["Running", "Terminating", "Succeeded", "Failed", "Error"]);
