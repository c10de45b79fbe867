import * as z from "zod";
import { type ApplicationRef, RequestRefused, type RevisionChoice } from "../../../api/index.ts";
import { isFalse, isTrue, stringAt, withoutNulls } from "../../../model/index.ts";
import type { RouteRequest } from "../route.ts";

const invalid = (name: string, what: string): RequestRefused =>
  new RequestRefused("invalid", `The parameter ${name} must be ${what}.`);

function wholeNumber(name: string, given: string): number {
  if (/^\d{1,15}$/.test(given)) return Number(given);
  throw invalid(name, "a whole number from 0");
}

/** Some clients send a parameter that is not set as empty text. */
export const text = ({ query }: RouteRequest, name: string): string | undefined => query.get(name) || undefined;

export const texts = ({ query }: RouteRequest, name: string): string[] => query.getAll(name).filter(Boolean);

export function integer(request: RouteRequest, name: string): number | undefined {
  const given = text(request, name);
  return given === undefined ? undefined : wholeNumber(name, given);
}

/** It never guesses: `cascade=no` must not delete anything. */
export function flag(request: RouteRequest, name: string): boolean | undefined {
  const given = text(request, name);
  if (given === undefined) return undefined;
  if (isTrue(given) || isFalse(given)) return isTrue(given);
  throw invalid(name, "true or false");
}

export function choices<T extends string>(request: RouteRequest, name: string, known: readonly T[]): T[] {
  return texts(request, name).map((given) => {
    const found = known.find((each) => each === given);
    if (found) return found;
    throw invalid(name, `one of ${known.join(", ")}`);
  });
}

export const revisionChoice = (request: RouteRequest): RevisionChoice => ({
  revision: text(request, "revision"),
  revisions: texts(request, "revisions"),
  sourcePositions: texts(request, "sourcePositions").map((each) => wholeNumber("sourcePositions", each)),
});

export function applicationIn(request: RouteRequest): ApplicationRef {
  const given = (name: string): string | undefined =>
    text(request, name) ?? (stringAt(request.body, name) || undefined);
  return {
    name: request.params.name ?? given("name") ?? "",
    appNamespace: given("appNamespace"),
    project: given("project") ?? text(request, "projects"),
  };
}

/** Unknown fields are dropped, as Argo CD does. One of the wrong type is refused, and its value is not quoted. */
export function bodyAs<T>({ body }: RouteRequest, schema: z.ZodType<T>): T {
  const { data, error } = schema.safeParse(withoutNulls(body ?? {}));
  if (!error) return data;
  const faults = error.issues.map(({ path, message }) => `${path.join(".") || "The body"}: ${message}.`);
  throw new RequestRefused("invalid", faults.join("\n"));
}

/** An object that its handler checks, field by field. */
export function objectBody(request: RouteRequest): object {
  bodyAs(request, z.object({}));
  return (request.body ?? {}) as object;
}
