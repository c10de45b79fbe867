import type { DoctorReport, Finding, Severity } from "../api/index.ts";
import { printable, printableLines } from "../model/index.ts";
import { someOf } from "../sync/index.ts";
import { groupBy } from "./counting.ts";
import { atMost, type Color, hang, indent, inset, labelled, prose, type Style, spaced } from "./text.ts";

const SECTIONS: readonly (readonly [Severity, Color, string])[] = [
  ["blocker", "red", "Blocks a move"],
  ["unchecked", "magenta", "Could not be checked"],
  ["problem", "yellow", "Wrong today"],
  ["note", "cyan", "Good to know"],
];
const VERDICTS = { Safe: "green", Unsafe: "red", Unknown: "magenta" } as const;
const SHOWN = { findings: 15, applications: 5, details: 8 };

interface DoctorTextOptions {
  readonly all?: boolean;
  /** The flags that make a command work on the same installation. */
  readonly target?: string;
}

interface Entry {
  readonly finding: Finding;
  /** None for a finding of the installation. */
  readonly applications: readonly string[];
}

/** A cause that many applications share is told once. */
function entriesOf({ installation, applications, namespace: home }: DoctorReport): Entry[] {
  const all = applications.flatMap(({ name, namespace, findings }) =>
    findings.map((finding) => ({ finding, name: namespace === home ? name : `${namespace}/${name}` })),
  );
  const shared = groupBy(all, ({ finding }) => JSON.stringify(finding))
    .map(([, group]) => ({ finding: group[0]?.finding as Finding, applications: group.map(({ name }) => name) }))
    .sort((a, b) => b.applications.length - a.applications.length);
  return [...installation.map((finding) => ({ finding, applications: [] })), ...shared];
}

function entryLines({ finding, applications }: Entry, style: Style, { all, target }: DoctorTextOptions): string[] {
  const { colors } = style;
  const { check, message, details = [], fix, command, snippet } = finding;
  const inner = inset(style, 4);
  const subject = someOf(applications, ", ", all ? applications.length : SHOWN.applications) || "(installation)";
  const line = target && command?.startsWith("tercet ") ? `${command} ${target}` : command;
  const body = [
    ...prose(message, inner),
    ...(all ? details : atMost(details, SHOWN.details)).flatMap((detail) =>
      hang("- ", 2, prose(detail, inset(inner, 2))),
    ),
    ...(fix ? labelled("Fix: ", "green", fix, inner) : []),
    ...indent(snippet ? printableLines(snippet.trimEnd()) : [], 5),
    ...indent(line ? [colors.cyan(`$ ${printable(line)}`)] : [], 5),
  ];
  return indent([`${colors.bold(printable(subject))} ${colors.dim(`[${check}]`)}`, ...indent(body, 2)], 2);
}

/** The gravest findings first, and the verdict last, where a terminal leaves it in view. */
export function doctorText(report: DoctorReport, style: Style, options: DoctorTextOptions = {}): string {
  const { colors } = style;
  const entries = entriesOf(report);
  const sections = SECTIONS.flatMap(([severity, color, title]) => {
    const own = entries.filter(({ finding }) => finding.severity === severity);
    const shown = options.all ? own : own.slice(0, SHOWN.findings);
    const rest = own.length - shown.length;
    if (own.length === 0) return [];
    return [
      [colors.bold(colors[color](`${title} (${own.length})`))],
      ...shown.map((entry) => entryLines(entry, style, options)),
      rest > 0 ? [`  … and ${rest} more. --all lists them.`] : [],
    ];
  });
  const summary = prose(report.summary, style).map((line) => colors.bold(colors[VERDICTS[report.verdict]](line)));
  return `${spaced([...sections, summary]).join("\n")}\n`;
}
