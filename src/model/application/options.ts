import { parseDuration } from "../duration.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { annotationList, annotationOf, type ObjectMeta } from "../kubernetes/object.ts";
import { didYouMean } from "../suggest.ts";
import { error, type ValidationIssue, warning } from "./check/problem.ts";

/** How many objects one sync may prune unconfirmed: a number, or a share of the application's objects. */
export type PruneLimit = { readonly count: number } | { readonly percent: number };

/** A key of a Secret or a ConfigMap that holds Helm values. */
interface ValuesReference {
  readonly kind: string;
  readonly name: string;
  readonly key: string;
}

/** What Tercet's own annotations on an Application ask for. */
export interface ApplicationOptions {
  readonly handEdits: "keep" | "revert";
  /** Each is `name` or `namespace/name`. */
  readonly dependsOn: readonly string[];
  readonly pruneLimit?: PruneLimit;
  readonly rollbackOnFailureMs?: number;
  readonly syncTimeoutMs?: number;
  readonly helmValuesFrom: readonly ValuesReference[];
  readonly helmLookup: boolean;
}

type Annotated = { metadata: ObjectMeta };

export const isObjectName = (name: string): boolean =>
  name.length <= 253 && name.split(".").every((part) => /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?$/.test(part));

function parsePruneLimit(text: string): PruneLimit | undefined {
  if (/^\d+$/.test(text)) return { count: Number(text) };
  const percent = /^\d+(?:\.\d+)?%$/.test(text) ? Number.parseFloat(text) : Number.NaN;
  return percent <= 100 ? { percent } : undefined;
}

function parseValuesReference(text: string): ValuesReference | undefined {
  const [, kind, name = "", key = "values.yaml"] = /^(Secret|ConfigMap)\/([^:]+)(?::([\w.-]+))?$/.exec(text) ?? [];
  return kind && isObjectName(name) ? { kind, name, key } : undefined;
}

function valuesFromFault(_text: string, app: Annotated): string | undefined {
  const wrong = annotationList(app, ANNOTATION.helmValuesFrom).find((each) => !parseValuesReference(each));
  return (
    wrong &&
    `holds ${JSON.stringify(wrong)}. Write Secret/NAME or ConfigMap/NAME, with an optional :KEY, and commas between them. They are read in the destination's namespace.`
  );
}

const setting = (app: Annotated, name: string): string => annotationOf(app, name)?.trim() ?? "";

/** A value that `checkApplication` refuses reads as absent here, and so does a duration of zero. */
export const applicationOptions = (app: Annotated): ApplicationOptions => ({
  handEdits: setting(app, ANNOTATION.handEdits) === "revert" ? "revert" : "keep",
  dependsOn: [...new Set(annotationList(app, ANNOTATION.dependsOn))],
  pruneLimit: parsePruneLimit(setting(app, ANNOTATION.pruneLimit)),
  rollbackOnFailureMs: parseDuration(setting(app, ANNOTATION.rollbackOnFailure)) || undefined,
  syncTimeoutMs: parseDuration(setting(app, ANNOTATION.syncTimeout)) || undefined,
  helmValuesFrom: annotationList(app, ANNOTATION.helmValuesFrom).flatMap((each) => parseValuesReference(each) ?? []),
  helmLookup: setting(app, ANNOTATION.helmLookup) === "true",
});

export const durationFault = (text: string): string | undefined =>
  parseDuration(text) === undefined ? "is not a duration. Write one such as 90s, 5m or 1h30m." : undefined;

function dependencyFault(_text: string, app: Annotated): string | undefined {
  const names = annotationList(app, ANNOTATION.dependsOn);
  const { name, namespace } = app.metadata;
  if (names.some((other) => other === name || other === `${namespace}/${name}`)) {
    return "names this application itself, which would wait for ever. Remove that name.";
  }
  const wrong = names.find((other) => !other.split(/\/(.*)/, 2).every(isObjectName));
  return wrong && `holds ${JSON.stringify(wrong)}, which is no application's name. Separate names with commas.`;
}

const FAULTS = new Map<string, (text: string, app: Annotated) => string | undefined>([
  [ANNOTATION.handEdits, (text) => (text === "keep" || text === "revert" ? undefined : 'must be "keep" or "revert".')],
  [ANNOTATION.dependsOn, dependencyFault],
  [ANNOTATION.pruneLimit, (text) => (parsePruneLimit(text) ? undefined : 'must be a count or a share: "10" or "25%".')],
  [ANNOTATION.rollbackOnFailure, durationFault],
  [ANNOTATION.syncTimeout, durationFault],
  [ANNOTATION.helmValuesFrom, valuesFromFault],
  [ANNOTATION.helmLookup, (text) => (text === "true" || text === "false" ? undefined : 'must be "true" or "false".')],
]);

/** Whether an annotation is one of Tercet's that users write, as against those in which it keeps notes. */
export const isOptionAnnotation = (name: string): boolean => FAULTS.has(name);

const PREFIX = "tercet.dev/";
const KNOWN: readonly string[] = Object.values(ANNOTATION);

export function annotationProblems(app: Annotated): ValidationIssue[] {
  return Object.keys(app.metadata.annotations ?? {}).flatMap((name) => {
    const path = ["metadata", "annotations", name];
    const fault = FAULTS.get(name)?.(setting(app, name), app);
    if (fault) return error(path, fault);
    if (KNOWN.includes(name)) return [];
    const hint = didYouMean(name.replace(/^(?:[^/]*\/)?/, PREFIX), FAULTS.keys());
    const meantForTercet = name.startsWith(PREFIX) || (hint !== "" && /^(?:terc|argocd\.)/i.test(name));
    return meantForTercet ? warning(path, `is not one of Tercet's annotations, and is ignored.${hint}`) : [];
  });
}
