// Writes docs/settings.md from the table that the readers, `serve` and `doctor` use.
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { SETTING_ROWS, type SettingRow } from "../src/model/index.ts";

const INTRODUCTION = `<!-- Generated from src/model/settings/keys.ts by "npm run generate:settings". -->
# Settings

These are the keys of Argo CD 3.5's three ConfigMaps in the home namespace, and Tercet's own. A key counts only in its own
ConfigMap, and a change applies at once. \`*\` stands for any text, and \`{a,b}\` for either.

| A key that is | \`tercet serve\` | \`tercet doctor\` |
|---|---|---|
| Honoured | Does what it says | Blocks a value that cannot be read |
| Refused, with a value that restricts something | Does not start, or if running reports a \`SettingsError\` | Blocks the move |
| Ignored | Ignores it, since it restricts nothing | Says where a feature would be missed |
| Misspelt, misplaced, or read otherwise than it looks | Reports a \`SettingsWarning\` | Calls it a problem |
| Not on this page | Ignores it | Cannot call the move safe |

Write booleans as \`true\` or \`false\`. Other spellings, and durations, are read as Argo CD reads that key.

If a ConfigMap is deleted or becomes unreadable under a running server, its last content stays in force until a restart. So do
limits, ignore rules, exclusions, global projects and a tracking method that no longer parse. The log and, except for
\`argocd-rbac-cm\`, a \`SettingsError\` say so. To have no settings, leave the ConfigMap empty.`;

const code = (text: string): string => text && `\`${text.replaceAll("|", "\\|")}\``;

/** What an honoured key still needs is on the page that its meaning links to, and in `doctor`. */
function meaningOf({ treatment, meaning, gap, limit }: SettingRow): string {
  const parts = [
    meaning,
    limit && `It sets \`tercet.limits.${limit[0]}\`, unless that is given.`,
    treatment === "refused" && gap?.what,
    gap?.severity === "blocker" && treatment !== "honoured" && "That blocks a move.",
    treatment !== "honoured" && gap?.fix,
  ];
  return parts.filter(Boolean).join(" ");
}

/** The default shows what a boolean looks like. */
const typeOf = ({ type }: SettingRow): string =>
  ["true", "false"].includes(type.default) ? "" : type.name.replace(", else the default", "");

function table(title: string, head: readonly string[], rows: readonly string[][]): string[] {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  const lines = [line(head), `${"|---".repeat(head.length)}|`, ...rows.map(line)];
  return rows.length > 0 ? [`### ${title}`, lines.join("\n")] : [];
}

const typed = (title: string, rows: readonly SettingRow[]): string[] =>
  table(
    title,
    ["Key", "Type", "Default", "Meaning"],
    rows.map((row) => [code(row.pattern), typeOf(row), code(row.type.default), meaningOf(row)]),
  );

/** Only a key whose feature someone would miss gets a row. */
function ignored(rows: readonly SettingRow[]): string[] {
  const missed = rows.filter(({ gap }) => gap);
  const keysFor = (why: string): string[] =>
    missed.filter((row) => meaningOf(row) === why).map(({ pattern }) => code(pattern));
  const others = rows.filter(({ gap }) => !gap).map(({ pattern }) => code(pattern));
  return [
    ...table(
      "Ignored",
      ["Key", "Why"],
      [...new Set(missed.map(meaningOf))].map((why) => [keysFor(why).join(", "), why]),
    ),
    ...(others.length > 0 ? [`Tercet has no use for these either: ${others.join(", ")}.`] : []),
  ];
}

export function settingsReference(): string {
  const sections = [...new Set(SETTING_ROWS.map(({ configMap }) => configMap))].flatMap((name) => {
    const treated = (treatment: SettingRow["treatment"]): SettingRow[] =>
      SETTING_ROWS.filter((row) => row.configMap === name && row.treatment === treatment);
    return [
      `## ${name}`,
      ...typed("Honoured", treated("honoured")),
      ...typed("Refused", treated("refused")),
      ...ignored(treated("restricts nothing")),
    ];
  });
  return `${[INTRODUCTION, ...sections].join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync("docs/settings.md", settingsReference());
