// The fields of each dialog, and how what is typed becomes a part of the project.
import { type Fields, isSame } from "./edit.ts";

export type Row = Readonly<Record<string, string | undefined>>;

export type Input = { readonly key: string; readonly label: string; readonly hint?: string } & (
  | {
      readonly type: "text";
      readonly required?: true;
      readonly pattern?: string;
      readonly suggestions?: readonly string[];
    }
  | { readonly type: "flag" }
  | { readonly type: "choice"; readonly choices: readonly string[] }
  /** `prefix` starts every line, and is not shown. */
  | { readonly type: "lines"; readonly prefix?: string }
  | {
      readonly type: "rows";
      readonly columns: Readonly<Record<string, string>>;
      /** The keys that a row has even when they are empty. */
      readonly blank?: Row;
      /** What no list at all means, where that differs from an empty one. */
      readonly absent?: string;
    }
);

const KIND = { type: "rows", columns: { group: "Group", kind: "Kind" }, blank: { group: "", kind: "" } } as const;
const NAMED_KIND = { ...KIND, columns: { ...KIND.columns, name: "Name, if not all" } };
const DESCRIPTION = { key: "description", label: "Description", type: "text" } as const;

export const NAME: Input = {
  key: "name",
  label: "Name",
  type: "text",
  required: true,
  pattern: "[a-z0-9]([a-z0-9.\\-]*[a-z0-9])?",
  hint: "Small letters, digits, - and dots.",
};

export const LIMIT_INPUTS: readonly Input[] = [
  DESCRIPTION,
  {
    key: "sourceRepos",
    label: "Repositories",
    type: "lines",
    hint: "A URL on each line. * matches any, and ! before one denies it.",
  },
  {
    key: "destinations",
    label: "Destinations",
    type: "rows",
    columns: { server: "Cluster URL", name: "or its name", namespace: "Namespace" },
  },
  { key: "permitOnlyProjectScopedClusters", label: "Only the project's own clusters", type: "flag" },
  { key: "clusterResourceWhitelist", label: "Allowed cluster-wide kinds", ...NAMED_KIND },
  { key: "clusterResourceBlacklist", label: "Denied cluster-wide kinds", ...NAMED_KIND },
  { key: "namespaceResourceWhitelist", label: "Allowed namespaced kinds", ...KIND, absent: "Any that is not denied" },
  { key: "namespaceResourceBlacklist", label: "Denied namespaced kinds", ...KIND },
  {
    key: "sourceNamespaces",
    label: "Applications may lie in",
    type: "lines",
    hint: "Namespaces besides Tercet's own, one on each line.",
  },
  {
    key: "destinationServiceAccounts",
    label: "Service accounts to sync as",
    type: "rows",
    columns: { server: "Cluster URL", namespace: "Namespace", defaultServiceAccount: "Service account" },
    blank: { server: "", defaultServiceAccount: "" },
  },
  { key: "signatureKeys", label: "Keys that must sign commits", type: "rows", columns: { keyID: "Key ID" } },
];

export const ROLE_NAME: Input = {
  key: "name",
  label: "Name",
  type: "text",
  required: true,
  pattern: "[A-Za-z0-9]([\\w\\-]*[A-Za-z0-9])?",
  hint: "Letters, digits, - and _.",
};

export const roleInputs = (project: string, role: string): Input[] => [
  DESCRIPTION,
  {
    key: "policies",
    label: "Rules",
    type: "lines",
    prefix: `p, proj:${project}:${role}, `,
    hint: `A resource, an action, an object, and allow or deny on each line, such as: applications, sync, ${project}/*, allow`,
  },
  {
    key: "groups",
    label: "Groups",
    type: "lines",
    hint: "Groups of the single sign-on that hold the role, one on each line.",
  },
];

const PATTERNS = "A name or a pattern on each line.";

export const WINDOW_INPUTS: readonly Input[] = [
  { key: "kind", label: "Syncs", type: "choice", choices: ["deny", "allow"] },
  {
    key: "schedule",
    label: "Starts",
    type: "text",
    required: true,
    hint: "As in cron: 0 22 * * 5 is each Friday at 22:00.",
  },
  { key: "duration", label: "Lasts", type: "text", required: true, hint: "Such as 30m or 8h." },
  {
    key: "timeZone",
    label: "Time zone",
    type: "text",
    suggestions: Intl.supportedValuesOf("timeZone"),
    hint: "UTC if empty.",
  },
  { key: "applications", label: "Applications", type: "lines", hint: PATTERNS },
  { key: "namespaces", label: "Namespaces", type: "lines", hint: PATTERNS },
  { key: "clusters", label: "Clusters", type: "lines", hint: PATTERNS },
  {
    key: "andOperator",
    label: "Each list that is filled must match",
    type: "flag",
    hint: "Otherwise any one will do.",
  },
  { key: "manualSync", label: "Manual syncs are still allowed", type: "flag" },
  { key: "syncOverrun", label: "A running sync may finish", type: "flag" },
  DESCRIPTION,
];

/** A stored value as its input holds it. */
export function shownAs(input: Input, value: unknown): unknown {
  if (input.type !== "lines") return value;
  const { prefix = "" } = input;
  const lines = (value ?? []) as readonly string[];
  return lines.map((line) => (line.startsWith(prefix) ? line.slice(prefix.length) : line)).join("\n");
}

function storedAs(input: Input, typed: unknown): unknown {
  if (input.type === "rows") {
    const filled = (row: Row): [string, string][] =>
      Object.entries(row).flatMap(([key, value]) => (value?.trim() ? [[key, value.trim()]] : []));
    const rows = (typed as readonly Row[] | undefined)?.map(filled).filter((row) => row.length > 0);
    if (!rows?.length && !input.absent) return undefined;
    return rows?.map((row) => ({ ...input.blank, ...Object.fromEntries(row) }));
  }
  if (input.type !== "lines") return (typeof typed === "string" ? typed.trim() : typed) || undefined;
  const whole = (line: string): string => (/^[pg]\s*,/.test(line) ? line : (input.prefix ?? "") + line);
  const lines = String(typed)
    .split("\n")
    .flatMap((line) => line.trim() || []);
  return lines.length > 0 ? lines.map(whole) : undefined;
}

/** The fields that now say something else than they did at the start. `typed` has only those that were touched. */
export function changesOf(inputs: readonly Input[], start: Fields, typed: Fields): Fields {
  const changes = inputs.flatMap((input) => {
    if (!(input.key in typed)) return [];
    const value = storedAs(input, typed[input.key]);
    return isSame(value, storedAs(input, shownAs(input, start[input.key]))) ? [] : [[input.key, value] as const];
  });
  return Object.fromEntries(changes);
}

/** A value in a line, for the notice of a colleague's change. */
export function inWords(input: Input, value: unknown): string {
  if (input.type === "flag") return value ? "on" : "off";
  if (input.type !== "rows") return (shownAs(input, value) as string | undefined)?.replaceAll("\n", "; ") || "empty";
  const rows = (value as readonly Row[] | undefined)?.map((row) => Object.values(row).filter(Boolean).join(" "));
  return rows?.join("; ") || (!rows && input.absent) || "none";
}
