import { closestWord, didYouMean } from "../suggest.ts";
import type { Warning } from "../public.ts";

/** On the Application, or in an annotation of one of its objects. */
export type OptionLevel = "application" | "resource";

interface Option {
  readonly levels: readonly OptionLevel[];
  /** None for an option that is a bare word. */
  readonly values: readonly string[];
}
type Options = ReadonlyMap<string, Option>;

const BOTH = ["application", "resource"] as const;
const BOOLEAN = ["true", "false"];

const SYNC_OPTIONS: Options = new Map<string, Option>([
  ["Prune", { levels: BOTH, values: [...BOOLEAN, "confirm"] }],
  ["Delete", { levels: BOTH, values: [...BOOLEAN, "confirm"] }],
  ["PruneLast", { levels: BOTH, values: BOOLEAN }],
  ["PrunePropagationPolicy", { levels: ["application"], values: ["foreground", "background", "orphan"] }],
  ["ServerSideApply", { levels: BOTH, values: BOOLEAN }],
  ["ClientSideApplyMigration", { levels: ["application"], values: BOOLEAN }],
  ["Replace", { levels: BOTH, values: BOOLEAN }],
  ["Force", { levels: ["resource"], values: BOOLEAN }],
  ["Validate", { levels: BOTH, values: BOOLEAN }],
  ["SkipDryRunOnMissingResource", { levels: BOTH, values: BOOLEAN }],
  ["ApplyOutOfSyncOnly", { levels: ["application"], values: BOOLEAN }],
  ["CreateNamespace", { levels: ["application"], values: BOOLEAN }],
  ["RespectIgnoreDifferences", { levels: ["application"], values: BOOLEAN }],
  ["FailOnSharedResource", { levels: ["application"], values: BOOLEAN }],
]);

const COMPARE_OPTIONS: Options = new Map<string, Option>([
  ["IgnoreExtraneous", { levels: ["resource"], values: [] }],
  ["ServerSideDiff", { levels: ["application"], values: BOOLEAN }],
  ["IncludeMutationWebhook", { levels: ["application"], values: BOOLEAN }],
]);

const FAMILIES = {
  sync: {
    options: SYNC_OPTIONS,
    application: "the Application's spec.syncPolicy.syncOptions",
    resource: "an object's argocd.argoproj.io/sync-options annotation",
  },
  compare: {
    options: COMPARE_OPTIONS,
    application: "the Application's argocd.argoproj.io/compare-options annotation",
    resource: "an object's argocd.argoproj.io/compare-options annotation",
  },
};
type Family = keyof typeof FAMILIES;

const spellings = (name: string, { values }: Option): string[] =>
  values.length === 0 ? [name] : values.map((value) => `${name}=${value}`);

/** Every item that `spec.syncPolicy.syncOptions` takes. */
export const applicationSyncOptions = (): string[] =>
  [...SYNC_OPTIONS].flatMap(([name, option]) => (option.levels.includes("application") ? spellings(name, option) : []));

/** The known option that an item is, or most likely stands for, and the value that it was given. */
function meaning(item: string, options: Options): { name: string; option: Option; value: string } | undefined {
  const [word = "", ...rest] = item.split(/[\s=:"']+/).filter(Boolean);
  const name = closestWord(word, options.keys());
  const option = name === undefined ? undefined : options.get(name);
  return name === undefined || !option ? undefined : { name, option, value: rest.join(" ") };
}

const isExact = (item: string, options: Options): boolean =>
  [...options].some(([name, option]) => spellings(name, option).includes(item));

/** The value of the first `Name=value` item, spelt exactly so. */
export const optionValue = (items: readonly string[], name: string): string | undefined =>
  items.find((item) => item.startsWith(`${name}=`))?.slice(name.length + 1);

/** An item that was probably meant to forbid a deletion, but is misspelt. It blocks that deletion all the same. */
export function nearMissOf(items: readonly string[], name: "Prune" | "Delete"): string | undefined {
  const resembles = (item: string): boolean =>
    // Also where a wrong separator has run several options into one item.
    item.split(/[,;]|(?<!\s)\s+(?=[^\s=:]+\s*[=:])/).some((part) => {
      if (isExact(part.trim(), SYNC_OPTIONS)) return part.trim().startsWith(`${name}=`) && !part.endsWith("=true");
      const plain = part
        .replace(/^[\s[-]+/, "")
        .replace(/^(prune|delete)[-_.]?(false|confirm)/i, "$1=$2")
        .replace(/^(?:no|skip|disable|never)[-_]?(prune|delete).*/i, "$1=false");
      const meant = meaning(plain, SYNC_OPTIONS);
      return meant?.name === name && meant.value.toLowerCase() !== "true";
    });
  return items.find((item) => !isExact(item, SYNC_OPTIONS) && resembles(item));
}

function misspelling(item: string, family: Family): string {
  const meant = meaning(item, FAMILIES[family].options);
  if (!meant) return "";
  const { name, option, value } = meant;
  const known = spellings(name, option);
  const guess = option.values.length === 0 ? name : `${name}=${closestWord(value, option.values)}`;
  return known.includes(guess) ? didYouMean(guess, known) : ` Write ${known.join(" or ")}.`;
}

/** What is wrong with one item, if anything. */
export function optionFault(item: string, level: OptionLevel, family: Family): string | undefined {
  const quoted = JSON.stringify(item);
  for (const [other, home] of Object.entries(FAMILIES)) {
    const levels = isExact(item, home.options) ? meaning(item, home.options)?.option.levels : undefined;
    if (!levels) continue;
    if (other === family && levels.includes(level)) return undefined;
    return `${quoted} has no effect here. It belongs in ${home[levels.includes(level) ? level : (levels[0] ?? level)]}.`;
  }
  const blocked = (["Prune", "Delete"] as const).filter((name) => family === "sync" && nearMissOf([item], name));
  const effect = blocked.map((name) => (name === "Prune" ? "pruning" : "deletion")).join(" and ");
  const consequence = effect ? `It blocks ${effect} until it is corrected.` : "It is ignored.";
  return `${quoted} is not a ${family} option. ${consequence}${misspelling(item, family)}`;
}

const checker =
  (family: Family) =>
  (items: readonly string[], level: OptionLevel, where: string): Warning[] =>
    items
      .flatMap((item) => optionFault(item, level, family) ?? [])
      .map((fault) => ({ type: "SyncOptionWarning", message: `${where}: ${fault}` }));

/** A warning for each unknown, misspelt or misplaced sync option. `where` names the object or field that has them. */
export const checkSyncOptions = checker("sync");
/** The same for the items of a compare-options annotation. */
export const checkCompareOptions = checker("compare");
