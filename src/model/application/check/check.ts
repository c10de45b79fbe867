import type * as z from "zod";
import type { ApplicationSet } from "../../application-set/schema.ts";
import { TercetError } from "../../errors.ts";
import { isObject, type Json, type JsonObject, own, type Path, setOwn, valueAt } from "../../json/json.ts";
import { DEFAULT_LIMITS } from "../../limits.ts";
import { FileError } from "../../yaml/fault.ts";
import { locateManifests } from "../../yaml/manifests.ts";
import { applicationSchema } from "../schema.ts";
import { sourceSchema } from "../source-schema.ts";
import type { Application, ApplicationSource } from "../types.ts";
import { error, type ValidationIssue, warning } from "./problem.ts";
import { ruleProblems } from "./rules.ts";
import { unknownField } from "./unknown-fields.ts";

// Status is the controller's own, is large, and may hold values of a later Argo CD.
const writtenByUsers = applicationSchema.omit({ status: true });

/** A null is a value in these: to Helm it removes one of the chart's defaults. */
const KEPT_WHOLE = new Set(["valuesObject", "status", "managedFields", "elements"]);

/** A key with no value counts as absent, as it does when the API server stores the object. */
export function withoutNulls(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const copy: JsonObject = {};
  for (const [key, item] of Object.entries(value)) {
    if (item != null) setOwn(copy, key, KEPT_WHOLE.has(key) ? item : withoutNulls(item));
  }
  return copy;
}

const EXPECTED: Readonly<Record<string, string>> = {
  string: "a string",
  boolean: "true or false, without quotes",
  array: 'a list. Start each item with "- "',
  object: "a map",
  record: "a map",
};

export function shapeProblems(issue: z.core.$ZodIssue, value: Json): ValidationIssue[] {
  const path = issue.path as Path;
  if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownField(path, key));
  const found = valueAt(value, ...path);
  if (found === undefined) {
    return [error(path, path.at(-1) === "project" ? 'is missing. Add "project: default".' : "is missing. Add it.")];
  }
  const expected = (issue.code === "invalid_type" && EXPECTED[issue.expected]) || "a whole number";
  const fix = expected === EXPECTED.string && typeof found !== "object" ? " Put it in quotes." : "";
  return [error(path, `must be ${expected}.${fix}`)];
}

/** Checks an Application without changing its fields. `application` is given only when no problem is an error. */
export function checkApplication(value: Json): { application?: Application; problems: ValidationIssue[] } {
  const whole = withoutNulls(value);
  if (!isObject(whole) || own(whole, "kind") !== "Application") {
    return { problems: [error([], 'is not an Application. It needs "kind: Application".')] };
  }
  const { status: _status, ...written } = whole;
  const issues = writtenByUsers.safeParse(written).error?.issues ?? [];
  const problems = issues.flatMap((issue) => shapeProblems(issue, written));
  const automated = ["spec", "syncPolicy", "automated"];
  if (valueAt(value, ...automated) === null) {
    problems.push(warning(automated, 'has no value, so automated sync is off. To turn it on, write "automated: {}".'));
  }
  const isValid = (): boolean => problems.every(({ severity }) => severity === "warning");
  const application = whole as Application;
  if (isValid()) problems.push(...ruleProblems(application));
  return isValid() ? { application, problems } : { problems };
}

/** A source that a file of overrides has changed. A field of the wrong type throws, and unknown fields stay. */
export function checkSource(value: object, name: string): ApplicationSource {
  const source = withoutNulls(value as Json);
  const wrong = sourceSchema.safeParse(source).error?.issues.find(({ code }) => code !== "unrecognized_keys");
  if (wrong) throw new TercetError(`${name}: ${shapeProblems(wrong, source)[0]?.message}`);
  return source as ApplicationSource;
}

export interface CheckedFile {
  /** The valid ones. */
  readonly applications: Application[];
  readonly sets: ApplicationSet[];
  readonly problems: (Pick<ValidationIssue, "severity" | "message" | "code"> & {
    readonly line: number;
    readonly path?: ValidationIssue["path"];
  })[];
}

type SetCheck = (value: Json) => { set?: ApplicationSet; problems: ValidationIssue[] };

/** Checks every Application in a manifest file, and with `checkSet` every set. Objects of other kinds are passed over. */
export function checkApplicationFile(content: Uint8Array | string, name: string, checkSet?: SetCheck): CheckedFile {
  const checked: CheckedFile = { applications: [], sets: [], problems: [] };
  try {
    for (const { object, lineOf } of locateManifests(content, name, DEFAULT_LIMITS)) {
      // A misspelt kind is reported; a project or a Secret beside the Application is not.
      const ofApplication = /^app?lications?$/i.test(object.kind) ? checkApplication(object) : undefined;
      const ofSet = /^app?(?:lications?)?sets?$/i.test(object.kind) ? checkSet?.(object) : undefined;
      if (ofApplication?.application) checked.applications.push(ofApplication.application);
      if (ofSet?.set) checked.sets.push(ofSet.set);
      for (const { severity, message, path, code } of (ofApplication ?? ofSet)?.problems ?? [])
        checked.problems.push({ severity, message, line: lineOf(path), path, ...(code && { code }) });
    }
  } catch (error) {
    if (!(error instanceof FileError)) throw error;

    checked.problems.push({ severity: "error", line: error.line, message: error.what });
  }
  if (checked.applications.length + checked.sets.length + checked.problems.length === 0) {
    const message = `no document in the file has "kind: Application"${checkSet ? ' or "kind: ApplicationSet"' : ""}.`;
    checked.problems.push({ severity: "error", line: 1, message });
  }
  checked.problems.sort((a, b) => a.line - b.line);
  return checked;
}
