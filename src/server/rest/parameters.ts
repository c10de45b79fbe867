import * as z from "zod";
import { type ApplicationRef, RequestRefused } from "../../api/index.ts";
import { isFalse, isTrue, type Json, stringAt, withoutNulls } from "../../model/index.ts";

// The kinds of query parameter. Each message continues "The parameter NAME must be".
export const text = z.string().optional();
export const texts = z.array(z.string());

const wholeNumber = z.preprocess(
  (given: string) => (/^\d{1,15}$/.test(given) ? Number(given) : given),
  z.int("a whole number from 0").min(0),
);
export const integer = wholeNumber.optional();

/** It never guesses: `cascade=no` must not delete anything. */
export const flag = z
  .preprocess((given: string) => (isTrue(given) || isFalse(given) ? isTrue(given) : given), z.boolean("true or false"))
  .optional();

export const choice = <T extends string>(known: readonly T[]): z.ZodType<T> =>
  z.enum(known, `one of ${known.join(", ")}`);

export const REVISIONS = { revision: text, revisions: texts, sourcePositions: z.array(wholeNumber) };

/** Some clients send a parameter that is not set as empty text. */
export function queryAs<Shape extends z.ZodRawShape>(
  search: URLSearchParams,
  shape: Shape,
): z.infer<z.ZodObject<Shape>> {
  const entries = Object.entries(shape).map(([name, schema]) => {
    const given = schema instanceof z.ZodArray ? search.getAll(name).filter(Boolean) : search.get(name) || undefined;
    const { data, error } = z.safeParse(schema, given);
    if (error) throw new RequestRefused("invalid", `The parameter ${name} must be ${error.issues[0]?.message}.`);
    return [name, data];
  });
  return Object.fromEntries(entries) as z.infer<z.ZodObject<Shape>>;
}

export function applicationIn(params: Record<string, string>, search: URLSearchParams, json?: Json): ApplicationRef {
  const given = (name: string): string | undefined => search.get(name) || stringAt(json, name) || undefined;
  return {
    name: params.name ?? given("name") ?? "",
    appNamespace: given("appNamespace"),
    project: given("project") ?? (search.get("projects") || undefined),
  };
}

/** Unknown fields are dropped, as Argo CD does. One of the wrong type is refused, and its value is not quoted. */
export function bodyAs<T>(json: Json | undefined, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(withoutNulls(json ?? {}));
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join(".") || "The body"}: ${message}.`);
  throw new RequestRefused("invalid", faults.join("\n"));
}

/** An object that the service checks, field by field. It keeps its nulls, which are values to Helm. */
export function objectIn(json: Json | undefined): object {
  bodyAs(json, z.object({}));
  return (json ?? {}) as object;
}
