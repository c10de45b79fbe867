import { posix } from "node:path";
import { ANNOTATION } from "../../kubernetes/names.ts";
import { annotationList } from "../../kubernetes/object.ts";
import type { Path } from "../../json/json.ts";
import { didYouMean } from "../../suggest.ts";
import { optionFault } from "../sync-options.ts";
import { annotationProblems, durationFault, isObjectName } from "../options.ts";
import { error, type ValidationIssue, warning } from "./problem.ts";
import { ARGO_API_VERSION, hasMultipleSources, namedTools } from "../spec.ts";
import type { Application, ApplicationSource } from "../types.ts";

type Rule = (app: Application) => Iterable<ValidationIssue>;

function* identity({ apiVersion, metadata }: Application): Iterable<ValidationIssue> {
  if (apiVersion !== ARGO_API_VERSION) yield error(["apiVersion"], `must be ${ARGO_API_VERSION}.`);
  if (!isObjectName(metadata.name)) {
    yield error(["metadata", "name"], 'is not a valid name. Use lower-case letters, digits, "-" and ".".');
  }
}

function* destination({ spec }: Application): Iterable<ValidationIssue> {
  const { server, name } = spec.destination;
  const path = ["spec", "destination"];
  if (server && name) yield error(path, 'has both "server" and "name". Keep one.');
  if (!server && !name) yield error(path, 'needs "server" or "name". For this cluster, write "name: in-cluster".');
}

function* oneSource(source: ApplicationSource, at: Path, amongSeveral: boolean): Iterable<ValidationIssue> {
  const { repoURL, path, chart, ref, targetRevision } = source;
  if (!repoURL.trim()) yield error([...at, "repoURL"], "is empty. Give the repository's URL.");
  if (!path && !chart && !(amongSeveral && ref)) {
    const choices = amongSeveral ? '"path", "chart" or "ref"' : '"path" or "chart"';
    yield error(at, `needs ${choices}. For the repository's root, write "path: .".`);
  }
  if (path && /^(?:\/|\.\.(?:\/|$))/.test(posix.normalize(path))) {
    yield error([...at, "path"], "leaves the repository. Write it relative to the repository's root.");
  }
  if (chart && !targetRevision) yield error([...at, "chart"], 'needs "targetRevision" beside it: the version to use.');
  const tools = namedTools(source);
  if (tools.length > 1) yield error(at, `sets ${tools.join(" and ")}, but a source has one tool. Keep one.`);
}

function* references(sources: readonly ApplicationSource[]): Iterable<ValidationIssue> {
  const refs = sources.flatMap(({ ref }) => ref || []);
  for (const [index, { ref, helm }] of sources.entries()) {
    const at = ["spec", "sources", index];
    if (ref && !/^[\w-]+$/.test(ref)) yield error([...at, "ref"], 'may hold only letters, digits, "_" and "-".');
    if (ref && sources.findIndex((other) => other.ref === ref) < index) {
      yield error([...at, "ref"], `repeats "${ref}". Give each source a ref of its own.`);
    }
    for (const [item, file] of (helm?.valueFiles ?? []).entries()) {
      const used = /^\$(?!ARGOCD_|KUBE_)([\w-]+)\//.exec(file)?.[1];
      if (!used || refs.includes(used)) continue;
      yield error(
        [...at, "helm", "valueFiles", item],
        `uses $${used}, but no source has that ref.${didYouMean(used, refs)}`,
      );
    }
  }
}

function* sources({ spec }: Application): Iterable<ValidationIssue> {
  if (spec.sourceHydrator) {
    yield error(["spec", "sourceHydrator"], "is not supported. Point spec.source at the manifests to deploy.");
  } else if (spec.sources && hasMultipleSources(spec)) {
    if (spec.source) yield warning(["spec", "source"], "is ignored, because spec.sources is set. Move it there.");
    for (const [index, source] of spec.sources.entries()) yield* oneSource(source, ["spec", "sources", index], true);
    yield* references(spec.sources);
  } else if (spec.source) yield* oneSource(spec.source, ["spec", "source"], false);
  else yield error(["spec"], 'needs "source" or "sources".');
}

function* retry({ spec }: Application): Iterable<ValidationIssue> {
  const backoff = spec.syncPolicy?.retry?.backoff ?? {};
  const at = ["spec", "syncPolicy", "retry", "backoff"];
  for (const key of ["duration", "maxDuration"] as const) {
    const fault = backoff[key] && durationFault(backoff[key]);
    if (fault) yield error([...at, key], fault);
  }
  if ((backoff.factor ?? 1) < 1) yield warning([...at, "factor"], "is below 1, so the waits do not grow. Write 2.");
}

function* options(app: Application): Iterable<ValidationIssue> {
  const { syncOptions = [], managedNamespaceMetadata } = app.spec.syncPolicy ?? {};
  const lists: [Path, readonly string[]][] = [
    [["spec", "syncPolicy", "syncOptions"], syncOptions],
    [["operation", "sync", "syncOptions"], app.operation?.sync?.syncOptions ?? []],
  ];
  for (const [at, items] of lists) {
    for (const [index, item] of items.entries()) {
      const fault = optionFault(item, "application", "sync");
      if (fault) yield warning([...at, index], fault);
    }
  }
  for (const item of annotationList(app, ANNOTATION.compareOptions)) {
    // An Application may itself be an object of another one.
    const fault = optionFault(item, "resource", "compare") && optionFault(item, "application", "compare");
    if (fault) yield warning(["metadata", "annotations", ANNOTATION.compareOptions], fault);
  }
  if (managedNamespaceMetadata && !syncOptions.includes("CreateNamespace=true")) {
    const what = "has no effect without the sync option CreateNamespace=true. Add it.";
    yield warning(["spec", "syncPolicy", "managedNamespaceMetadata"], what);
  }
}

function pointerFault(pointer: string): string | undefined {
  if (!pointer.startsWith("/")) return 'is not a JSON pointer, and matches nothing. Write it like "/spec/replicas".';
  return /~(?![01])/.test(pointer) ? 'has a stray "~". In a key, write "~0" for "~" and "~1" for "/".' : undefined;
}

function* ignoreRules({ spec }: Application): Iterable<ValidationIssue> {
  for (const [index, rule] of (spec.ignoreDifferences ?? []).entries()) {
    const at = ["spec", "ignoreDifferences", index];
    if (![rule.jsonPointers, rule.jqPathExpressions, rule.managedFieldsManagers].flat().some(Boolean)) {
      yield warning(at, "ignores nothing. Add jsonPointers, jqPathExpressions or managedFieldsManagers.");
    }
    for (const [item, pointer] of (rule.jsonPointers ?? []).entries()) {
      const fault = pointerFault(pointer);
      if (fault) yield warning([...at, "jsonPointers", item], fault);
    }
  }
}

const RULES: readonly Rule[] = [identity, annotationProblems, sources, destination, options, retry, ignoreRules];

/** What is wrong with an Application whose shape is right. */
export const ruleProblems = (app: Application): ValidationIssue[] => RULES.flatMap((rule) => [...rule(app)]);
