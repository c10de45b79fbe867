import * as z from "zod";
import { shapeProblems, withoutNulls } from "../application/check/check.ts";
import { error, type ValidationIssue, warning } from "../application/check/problem.ts";
import { unknownField } from "../application/check/unknown-fields.ts";
import { applicationSchema } from "../application/schema.ts";
import { isObject, type Json, own, type Path, valueAt } from "../json/json.ts";
import { didYouMean, isTypoOf } from "../suggest.ts";
import { type ApplicationSet, applicationSetSchema, GENERATOR_KINDS, type SetGenerator } from "./schema.ts";

const writtenByUsers = applicationSetSchema.omit({ status: true });
const POLICIES = ["sync", "create-only", "create-update", "create-delete"];

function fieldsAt(schema: unknown, path: Path): string[] {
  if (schema instanceof z.ZodOptional) return fieldsAt(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return fieldsAt(schema.element, path.slice(1));
  if (!(schema instanceof z.ZodObject)) return [];
  return path.length > 0 ? fieldsAt(schema.shape[String(path[0])], path.slice(1)) : Object.keys(schema.shape);
}

/** A slip in a set changes which Applications it makes, and so which it deletes. Other fields may be a later Argo CD's. */
function unknownSetField(parent: Path, key: string): ValidationIssue {
  const known = fieldsAt(applicationSetSchema, parent);
  const path = [...parent, key];
  const meant = known.find((field) => isTypoOf(key, field));
  if (parent[0] === "spec" && meant) return error(path, `is not a known field. Did you mean "${meant}"?`);
  return { ...warning(path, `is not a known field, and is ignored.${didYouMean(key, known)}`), code: "unknown-field" };
}

/** What a template lacks may come from a generator's template or from the patch. */
function templateProblems(template: Json | undefined, at: Path): ValidationIssue[] {
  const partial = { spec: own(template, "spec") ?? {} };
  const issues = applicationSchema.shape.spec.safeParse(partial.spec).error?.issues ?? [];
  return issues
    .flatMap((issue) => {
      const path = ["spec", ...(issue.path as Path)];
      if (issue.code === "unrecognized_keys") return issue.keys.map((key) => unknownField(path, key));
      return valueAt(partial, ...path) === undefined ? [] : shapeProblems({ ...issue, path }, partial);
    })
    .map((found) => ({ ...found, path: [...at, ...found.path], message: `In the template, ${found.message}` }));
}

function generatorProblems(generator: SetGenerator, at: Path, depth = 0): ValidationIssue[] {
  const kinds = GENERATOR_KINDS.filter((kind) => generator[kind]);
  if (kinds.length === 0) {
    const [key] = Object.keys(generator).filter((each) => each !== "selector");
    const what = key ? `has "${key}", which is no generator.` : "names no generator. The cluster drops a misspelt one.";
    const hint = (key && didYouMean(key, GENERATOR_KINDS)) || ` Use one of: ${GENERATOR_KINDS.join(", ")}.`;
    return [error(at, what + hint)];
  }
  const { list, git, matrix, merge } = generator;
  if (depth > 1 && (matrix || merge)) return [error(at, "lies too deep: a matrix or merge may hold one more level.")];
  const problems = [
    depth > 0 && kinds.length > 1 && error(at, `has ${kinds.join(" and ")}. Give each an entry of its own.`),
    list &&
      !list.elements &&
      list.elementsYaml === undefined &&
      error([...at, "list"], 'has neither elements nor elementsYaml. For none, write "elements: []".'),
    git && !git.directories?.length && !git.files?.length && error([...at, "git"], "needs directories or files."),
    matrix && matrix.generators.length !== 2 && error([...at, "matrix"], "needs exactly two generators."),
    merge && merge.generators.length < 2 && error([...at, "merge"], "needs two generators or more."),
    merge?.mergeKeys.length === 0 && error([...at, "merge", "mergeKeys"], "is empty. Name a parameter."),
  ];
  const inner = (["matrix", "merge"] as const).flatMap((kind) =>
    (generator[kind]?.generators ?? []).flatMap((each, index) =>
      generatorProblems(each, [...at, kind, "generators", index], depth + 1),
    ),
  );
  const templates = kinds.flatMap((kind) =>
    templateProblems(generator[kind]?.template as Json, [...at, kind, "template"]),
  );
  return [...problems.flatMap((each) => each || []), ...inner, ...templates];
}

function choiceProblems(path: Path, value: string | undefined, choices: readonly string[]): ValidationIssue[] {
  if (!value || choices.includes(value)) return [];
  return [error(path, `is "${value}".${didYouMean(value, choices) || ` Use one of: ${choices.join(", ")}.`}`)];
}

function strategyProblems({ strategy = {} }: ApplicationSet["spec"]): ValidationIssue[] {
  const at = ["spec", "strategy"];
  const steps = (strategy.rollingSync?.steps ?? []).flatMap(({ matchExpressions = [], maxUpdate = 0 }, index) => {
    const step = [...at, "rollingSync", "steps", index];
    const operators = matchExpressions.flatMap(({ operator }, each) =>
      choiceProblems([...step, "matchExpressions", each, "operator"], operator, ["In", "NotIn"]),
    );
    if (/^\d+%?$/.test(String(maxUpdate))) return operators;
    return [...operators, error([...step, "maxUpdate"], 'must be a count or a share: 2 or "25%".')];
  });
  const order = strategy.deletionOrder?.replace(/^reverse$/i, "Reverse").replace(/^allatonce$/i, "AllAtOnce");
  return [
    ...choiceProblems([...at, "type"], strategy.type, ["AllAtOnce", "RollingSync"]),
    ...choiceProblems([...at, "deletionOrder"], order, ["AllAtOnce", "Reverse"]),
    ...(strategy.type === "RollingSync" ? steps : []),
  ];
}

const ruleProblems = ({ spec }: ApplicationSet): ValidationIssue[] => [
  ...spec.generators.flatMap((each, index) => generatorProblems(each, ["spec", "generators", index])),
  ...templateProblems(spec.template as Json, ["spec", "template"]),
  ...choiceProblems(["spec", "syncPolicy", "applicationsSync"], spec.syncPolicy?.applicationsSync, POLICIES),
  ...strategyProblems(spec),
];

/** Checks what can be known of a set without running its generators. `set` is given only when no problem is an error. */
export function checkApplicationSet(value: Json): { set?: ApplicationSet; problems: ValidationIssue[] } {
  const whole = withoutNulls(value);
  if (!isObject(whole) || own(whole, "kind") !== "ApplicationSet")
    return { problems: [error([], 'is not an ApplicationSet. It needs "kind: ApplicationSet".')] };
  const { status: _status, ...written } = whole;
  const problems = (writtenByUsers.safeParse(written).error?.issues ?? []).flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => unknownSetField(issue.path as Path, key))
      : shapeProblems(issue, written),
  );
  const isValid = (): boolean => problems.every(({ severity }) => severity === "warning");
  const set = whole as ApplicationSet;
  if (isValid()) problems.push(...ruleProblems(set));
  return isValid() ? { set, problems } : { problems };
}
