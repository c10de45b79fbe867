import * as z from "zod";
import { isObject, type Json, type Path } from "../../json/json.ts";
import { closestWord, isTypoOf } from "../../suggest.ts";
import { applicationSchema } from "../schema.ts";
import { fieldName, type ValidationIssue, warning } from "./problem.ts";

/** The path of every field below a schema, with 0 for a list's items. */
function fieldsOf(schema: unknown, path: Path): Path[] {
  if (schema instanceof z.ZodOptional) return fieldsOf(schema.unwrap(), path);
  if (schema instanceof z.ZodArray) return fieldsOf(schema.element, [...path, 0]);
  if (!(schema instanceof z.ZodObject)) return [];
  return Object.entries(schema.shape).flatMap(([key, field]) => [[...path, key], ...fieldsOf(field, [...path, key])]);
}

const FIELDS = fieldsOf(applicationSchema.omit({ status: true }), []);

const UNREAD = "and their objects are neither deployed nor pruned";

/** What follows when a field that was meant is not set, for those where that costs more than a default. */
const CONSEQUENCES = new Map([
  ["directory.recurse", `files in subdirectories are not read, ${UNREAD}`],
  ["source.directory", `only the files directly in the path are read, not those below it, ${UNREAD}`],
  ["directory.include", "every manifest in the path is deployed"],
  ["directory.exclude", "the files that it names are deployed too"],
  ["source.targetRevision", "the default branch is deployed"],
  ["helm.valueFiles", "the chart is rendered without these values"],
  ["helm.values", "the chart is rendered without these values"],
  ["helm.valuesObject", "the chart is rendered without these values"],
  ["syncPolicy.automated", "nothing is synced automatically"],
  ["syncPolicy.syncOptions", "none of these options counts, not even Prune=false"],
  ["automated.enabled", "automated sync is on"],
  ["automated.prune", "objects that leave Git stay in the cluster"],
  ["automated.selfHeal", "changes in the cluster are not reverted"],
  ["spec.ignoreDifferences", "a sync overwrites the fields that it names"],
  ["metadata.finalizers", "deleting the Application leaves its objects behind"],
  ["sync.dryRun", "the sync really changes the cluster"],
  ["sync.resources", "the sync covers every object"],
]);

/** Other tools' words, too far from ours to pass for a slip of the finger. */
const SYNONYMS = new Map([
  ["recursive", "recurse"],
  ["recursively", "recurse"],
  ["recursion", "recurse"],
  ["dir", "directory"],
  ["folder", "path"],
  ["paths", "path"],
  ["kustomization", "kustomize"],
  ["url", "repoURL"],
  ["repo", "repoURL"],
  ["repository", "repoURL"],
  ["revision", "targetRevision"],
  ["branch", "targetRevision"],
  ["tag", "targetRevision"],
  ["automatic", "automated"],
  ["autoSync", "automated"],
  ["options", "syncOptions"],
  ["cluster", "name"],
]);

function sharedSteps(field: Path, path: Path): number {
  const same = (step: string | number, at: number): boolean => step === (typeof path[at] === "number" ? 0 : path[at]);
  const differs = field.findIndex((step, at) => !same(step, at));
  return differs < 0 ? field.length : differs;
}

/** The field that an unknown key stands for: a sibling of a like name, or else the nearest field of that name. */
function meantField(parent: Path, key: string): { field: Path; hint: string } | undefined {
  const siblings = FIELDS.filter(
    (field) => field.length === parent.length + 1 && sharedSteps(field, parent) === parent.length,
  ).map((field) => String(field.at(-1)));
  const synonym = SYNONYMS.get(key) ?? SYNONYMS.get(key.toLowerCase());
  const sibling = siblings.find((name) => name === synonym) ?? closestWord(key, siblings);
  if (sibling) return { field: [...parent, sibling], hint: ` Did you mean "${sibling}"?` };

  const inOperation = (path: Path): boolean => path[0] === "operation";
  const fields = FIELDS.filter((field) => inOperation(field) === inOperation(parent));
  const names = fields.map((field) => String(field.at(-1)));
  const name = names.includes(key) ? key : (synonym ?? names.find((each) => isTypoOf(key, each)));
  const [nearest] = fields
    .filter((field) => field.at(-1) === name)
    .sort((a, b) => sharedSteps(b, parent) - sharedSteps(a, parent) || a.length - b.length);
  if (!nearest) return undefined;
  const shared = sharedSteps(nearest, parent);
  const field = [...parent.slice(0, shared), ...nearest.slice(shared)];
  return { field, hint: ` It belongs at ${fieldName(field)}.` };
}

export function unknownField(parent: Path, key: string): ValidationIssue {
  const { field = [], hint = "" } = meantField(parent, key) ?? {};
  const names = field.filter((step) => typeof step === "string").map((step) => (step === "sources" ? "source" : step));
  const consequence = CONSEQUENCES.get(names.slice(-2).join("."));
  const effect = consequence ? ` Without it, ${consequence}.` : "";
  return {
    ...warning([...parent, key], `is not a known field, and is ignored.${hint}${effect}`),
    code: "unknown-field",
  };
}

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
