import {
  type ApplicationSet,
  checkApplicationSet,
  fieldName,
  isObject,
  type Json,
  type Path,
  type SetGenerator,
  selectorTest,
  TercetError,
  type ValidationIssue,
} from "../model/index.ts";
import { missingKeyOf, parseTemplate } from "../template/index.ts";
import { checkPattern } from "./generators/git-paths.ts";
import { kindsOf } from "./generators/run.ts";

function faultIn(path: Path, read: () => unknown): ValidationIssue[] {
  try {
    read();
    return [];
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    return [{ severity: "error", path, message: `${fieldName(path)}: ${error.message}` }];
  }
}

/** Every string with an action in it, keys too. */
function templatesIn(value: unknown, path: Path): [Path, string][] {
  if (typeof value === "string") return value.includes("{{") ? [[path, value]] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => templatesIn(item, [...path, index]));
  if (!isObject(value as Json)) return [];
  return Object.entries(value as object).flatMap(([key, item]) =>
    [key, item].flatMap((each) => templatesIn(each, [...path, key])),
  );
}

const isFixed = (value: unknown): boolean => templatesIn(value, []).length === 0;

/** `isRendered`: it is a matrix's second generator, or lies in one, so that any of its fields is a template. */
function generatorsAt(entries: readonly SetGenerator[], at: Path, isRendered: (index: number) => boolean) {
  return entries.flatMap((entry, index): { entry: SetGenerator; path: Path; isRendered: boolean }[] => {
    const own = { entry, path: [...at, "generators", index], isRendered: isRendered(index) };
    const inner = (["matrix", "merge"] as const).flatMap((kind) =>
      generatorsAt(
        (entry[kind]?.generators ?? []) as SetGenerator[],
        [...own.path, kind],
        (position) => own.isRendered || (kind === "matrix" && position === 1),
      ),
    );
    return [own, ...inner];
  });
}

function patternProblems({ git, selector, clusters }: SetGenerator, at: Path): ValidationIssue[] {
  const patterns = (["directories", "files"] as const).flatMap((field) =>
    (git?.[field] ?? []).flatMap(({ path }, index) =>
      faultIn([...at, "git", field, index, "path"], () => {
        if (isFixed(path)) checkPattern(path, field === "files" ? "pathspecs" : field);
      }),
    ),
  );
  return [
    ...patterns,
    ...faultIn([...at, "selector"], () => isFixed(selector) && selectorTest(selector)),
    ...faultIn([...at, "clusters", "selector"], () => isFixed(clusters?.selector) && selectorTest(clusters?.selector)),
  ];
}

/** Without `goTemplate`, `{{.name}}` is deployed as it is written. A chart's values may want just that. */
const forgottenSyntax = (templates: readonly [Path, string][]): ValidationIssue[] =>
  templates
    .filter(([path, text]) => /\{\{-?\s*\./.test(text) && !path.includes("helm"))
    .slice(0, 1)
    .map(([path]) => ({
      severity: "warning",
      path,
      message: `${fieldName(path)} looks like a Go template, and would stay as it is written. Add "goTemplate: true".`,
    }));

function deeperProblems({ spec }: ApplicationSet): ValidationIssue[] {
  const generators = generatorsAt(spec.generators, ["spec"], () => false);
  const templates = [
    ...generators.flatMap(({ entry, path, isRendered }) =>
      kindsOf(entry).flatMap((kind) => {
        const { generators: _inner, template, values, ...rest } = entry[kind] as Record<string, unknown>;
        const isPlain = kind === "clusterDecisionResource" && !isRendered;
        return templatesIn({ template, values: !isPlain && values, ...(isRendered && rest) }, [...path, kind]);
      }),
    ),
    ...templatesIn({ template: spec.template, templatePatch: spec.templatePatch }, ["spec"]),
  ];
  const ofSyntax = spec.goTemplate
    ? [
        ...faultIn(["spec", "goTemplateOptions"], () => missingKeyOf(spec.goTemplateOptions ?? [])),
        ...templates.flatMap(([path, text]) => faultIn(path, () => parseTemplate(text))),
      ]
    : forgottenSyntax(templates);
  return [...generators.flatMap(({ entry, path }) => patternProblems(entry, path)), ...ofSyntax];
}

/** All that can be known of a set without running its generators: its fields, patterns, selectors and templates. */
export const checkSet: typeof checkApplicationSet = (value) => {
  const { set, problems: ofFields } = checkApplicationSet(value);
  const problems = [...ofFields, ...(set ? deeperProblems(set) : [])];
  return problems.some(({ severity }) => severity === "error") ? { problems } : { set, problems };
};
