// What the editor refuses beyond the server's check: whatever saving would drop without a word.
import { YAMLException } from "js-yaml";
import type { Validation } from "../api/types.ts";
import { fieldName, type Path } from "../text/changes.ts";
import { documentsIn, isYaml } from "../text/yaml.ts";
import { readDraft, valueAt } from "./draft.ts";

export type Problem = Validation["problems"][number];

const error = (message: string, line?: number, path: Path = []): Problem => ({
  severity: "error",
  message,
  line,
  path,
});

/** The first line that starts with the path's last key, at the indentation that the editor writes. */
function lineOf(text: string, path: Path): number | undefined {
  const start = `${"  ".repeat(path.length - 1)}${path.at(-1)}:`;
  return text.split("\n").findIndex((line) => line.startsWith(start)) + 1 || undefined;
}

function ofText(text: string): Problem[] {
  try {
    return documentsIn(text).length > 1 ? [error("There is more than one document. Keep only the Application.")] : [];
  } catch (cause) {
    if (!(cause instanceof YAMLException)) throw cause;
    const { line, column } = cause.mark;
    if (!isYaml(text)) return [error(`It is not YAML: ${cause.reason}.`, line + 1)];
    const key = text.split("\n")[line]?.slice(column).split(":")[0];
    return [error(`"${key}" is there twice, and one would erase the other. Put both under one key.`, line + 1)];
  }
}

const NOT_SAVED: readonly Path[] = [["operation"], ["metadata", "ownerReferences"], ["metadata", "generateName"]];
const FIXED: readonly Path[] = [
  ["metadata", "name"],
  ["metadata", "namespace"],
];

function ofDraft(text: string, base: object | undefined): Problem[] {
  const draft = readDraft(text);
  if (!draft) return [];
  const at = (path: Path, message: string): Problem => error(`${fieldName(path)} ${message}`, lineOf(text, path), path);
  const moved = FIXED.filter((path) => base && (valueAt(draft, path) ?? valueAt(base, path)) !== valueAt(base, path));
  return [
    ...NOT_SAVED.filter((path) => valueAt(draft, path) != null).map((path) => at(path, "is not saved. Remove it.")),
    ...moved.map((path) => at(path, "cannot be changed. Put it back, or create another application.")),
  ];
}

/** `found` are the server's. An unknown field that the stored `base` has already may be a later Argo CD's, and may stay. */
export function problemsOf(text: string, found: readonly Problem[], base?: object): Problem[] {
  const strict = found.map((each): Problem => {
    const isLost = each.code === "unknown-field" && valueAt(base, each.path) === undefined;
    return isLost ? { ...each, severity: "error" } : each;
  });
  // Of a syntax error, the server gives the better account.
  const own = ofText(text).filter(({ line }) => !found.some((each) => each.line === line && each.path.length === 0));
  return [...own, ...ofDraft(text, base), ...strict];
}

export const hasErrors = (problems: readonly Problem[]): boolean =>
  problems.some(({ severity }) => severity === "error");
