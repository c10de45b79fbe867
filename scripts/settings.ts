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
| Refused, with a value that restricts something | Does not start. A running server goes on, with a \`SettingsError\` | Blocks the move |
| One that restricts nothing | Ignores it | Tells of it where a feature would be missed |
| Misspelt, in the wrong ConfigMap, or read otherwise than it looks, such as \`True\` | Goes on, with a \`SettingsWarning\` | Calls it a problem |
| Not on this page | Ignores it | Cannot check it, so the verdict is not Safe |

Booleans and durations are read as Argo CD reads that very key. A Go boolean is \`true\`, \`True\`, \`TRUE\`, \`t\`, \`T\` or \`1\`,
or the same for false. A Go duration is written like \`1h30m\`.

If a ConfigMap is deleted or may no longer be read under a running server, what it last held stays in force until a restart.
The same goes for limits, ignore rules, exclusions, global projects or a tracking method that no longer parse. The log and a
\`SettingsError\` on each Application say so; for \`argocd-rbac-cm\`, only the log does. To have no settings, leave the ConfigMap empty.`;

const code = (text: string): string => text && `\`${text.replaceAll("|", "\\|")}\``;

function meaningOf({ treatment, meaning, gap, limit }: SettingRow): string {
  const parts = [
    meaning,
    limit && `It sets \`tercet.limits.${limit[0]}\`, unless that is given.`,
    gap?.what !== meaning && gap?.what,
    gap?.severity === "blocker" && treatment !== "honoured" && "That blocks a move.",
    gap?.fix,
  ];
  return parts.filter(Boolean).join(" ");
}

function table(title: string, rows: readonly SettingRow[], typed: boolean): string[] {
  const head = typed ? "| Key | Type | Default | Meaning |\n|---|---|---|---|" : "| Key | Why |\n|---|---|";
  const lines = rows.map((row) => {
    const cells = [code(row.pattern), ...(typed ? [row.type.name, code(row.type.default)] : []), meaningOf(row)];
    return `| ${cells.join(" | ")} |`;
  });
  return rows.length > 0 ? [`### ${title}`, [head, ...lines].join("\n")] : [];
}

export function settingsReference(): string {
  const sections = [...new Set(SETTING_ROWS.map(({ configMap }) => configMap))].flatMap((name) => {
    const treated = (treatment: SettingRow["treatment"]): SettingRow[] =>
      SETTING_ROWS.filter((row) => row.configMap === name && row.treatment === treatment);
    return [
      `## ${name}`,
      ...table("Honoured", treated("honoured"), true),
      ...table("Refused", treated("refused"), true),
      ...table("Restricts nothing", treated("restricts nothing"), false),
    ];
  });
  return `${[INTRODUCTION, ...sections].join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync("docs/settings.md", settingsReference());
