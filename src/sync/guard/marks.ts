import {
  ANNOTATION,
  annotationList,
  closestWord,
  type KubeObject,
  nearMissOf,
  optionValue,
} from "../../model/index.ts";
import { keep, NONE, type Protection } from "./protection.ts";

type Option = "Prune" | "Delete";

const HELM_POLICY = "helm.sh/resource-policy";

const resembles = (word: string, known: string): boolean => closestWord(word, [known]) !== undefined;
const lastPartOf = (name: string): string => name.slice(name.lastIndexOf("/") + 1);

/** A mark is sometimes put among the labels. */
const marksOf = ({ metadata }: KubeObject): [name: string, value: string, isAnnotation: boolean][] =>
  [metadata.annotations, metadata.labels].flatMap((marks, index) =>
    Object.entries(marks ?? {}).map(([name, value]): [string, string, boolean] => [name, String(value), index === 0]),
  );

/** The annotation or label that was probably meant to forbid a deletion, under a name that nothing reads. */
export function misplacedMarkOf(object: KubeObject, option: Option): string | undefined {
  const forbids = (value: string): boolean => nearMissOf([`${value},`], option) !== undefined;
  return marksOf(object).find(([name, value, isAnnotation]) => {
    if (isAnnotation && name === ANNOTATION.syncOptions) return false;
    const [last, isArgos] = [lastPartOf(name), /argo/i.test(name)];
    if (resembles(last, "sync-options") || (isArgos && /option/i.test(last))) return forbids(value);
    return isArgos && last.toLowerCase() === option.toLowerCase() && value.trim().toLowerCase() !== "true";
  })?.[0];
}

function helmProtection(live: KubeObject): Protection | undefined {
  const [name, value, isAnnotation] =
    marksOf(live).find(
      ([each, text]) => resembles(lastPartOf(each), lastPartOf(HELM_POLICY)) && resembles(text.trim(), "keep"),
    ) ?? [];
  if (name === undefined) return undefined;
  return isAnnotation && name === HELM_POLICY && value?.trim().toLowerCase() === "keep"
    ? keep("mark", `it has ${HELM_POLICY}: keep`)
    : keep("mark", `"${name}: ${value}" looks like a misspelt or misplaced annotation ${HELM_POLICY}: keep`);
}

/** The options that decide: the object's own, or else the application's. */
function decidingOptions(option: Option, live: KubeObject, applicationOptions: readonly string[]): readonly string[] {
  const own = annotationList(live, ANNOTATION.syncOptions);
  return optionValue(own, option) === undefined ? applicationOptions : own;
}

function protectionBy(option: Option, live: KubeObject, applicationOptions: readonly string[]): Protection {
  const helm = helmProtection(live);
  if (helm) return helm;
  const nearMiss =
    nearMissOf(annotationList(live, ANNOTATION.syncOptions), option) ?? nearMissOf(applicationOptions, option);
  if (nearMiss) return keep("mark", `the option "${nearMiss}" looks like a misspelt ${option}=false`);
  const misplaced = misplacedMarkOf(live, option);
  if (misplaced) return keep("mark", `"${misplaced}" looks like a misspelt annotation ${ANNOTATION.syncOptions}`);
  const deciding = decidingOptions(option, live, applicationOptions);
  if (deciding.includes(`${option}=false`)) return keep("mark", `it has the option ${option}=false`);
  return deciding.includes(`${option}=confirm`) ? { kind: "confirm" } : NONE;
}

/** What an object's marks have against pruning it. */
export const pruneProtection = (live: KubeObject, applicationOptions: readonly string[]): Protection =>
  protectionBy("Prune", live, applicationOptions);

/** What an object's marks have against deleting it along with its Application. */
export function deleteProtection(live: KubeObject, applicationOptions: readonly string[]): Protection {
  const protection = protectionBy("Delete", live, applicationOptions);
  const confirmsPrunes = pruneProtection(live, applicationOptions).kind === "confirm";
  return protection.kind === "none" && confirmsPrunes ? { kind: "confirm" } : protection;
}

/** Whether `Prune=true` says in advance that the object may go, data and all. */
export const mayLoseData = (live: KubeObject, applicationOptions: readonly string[]): boolean =>
  decidingOptions("Prune", live, applicationOptions).includes("Prune=true");
