import {
  capitalized,
  differencesOf,
  type DiffReport,
  type FieldReport,
  printable,
  printableLines,
  type ResourceReport,
} from "../../model/index.ts";
import { story } from "./explain.ts";
import { otherFields } from "./others.ts";
import { countsOf, fateOf, notable, unconfirmedNotes, versionOf } from "./parts.ts";
import { details, escaped, fenced, MOST_CHARACTERS } from "../markdown.ts";
import { counted } from "../counting.ts";
import { nameOf, styleOf, spaced } from "../text.ts";
import { fits, inline, lineDiff } from "./values.ts";
import { isUnrecorded, remarkOf, verdictOf } from "./wording.ts";

const MOST_VALUE_LINES = 100;
/** With more objects than this, all start collapsed. */
const MOST_OPEN = 5;

const STYLE = { ...styleOf(), width: 160 };

/** Indented lines are YAML to paste, and stay as they are. */
const commented = (lines: readonly string[]): string[] =>
  lines.map((line) => (line.startsWith(" ") ? line : `# ${line}`));

function fieldLines(field: FieldReport, resource: ResourceReport, now: number | undefined): string[] {
  const { label, reason, live, desired, lastApplied } = field;
  const remark = remarkOf(field);
  const head = printable(`@@ ${label}: ${reason}${remark ? ` (${remark})` : ""} @@`);
  const change = lineDiff(live, desired, STYLE, MOST_VALUE_LINES);
  if (now === undefined) return [head, ...change];
  const missing = isUnrecorded(field, resource.applyMode) ? "(not recorded)" : "(absent)";
  const applied = fits(lastApplied, STYLE.width)
    ? [`Last applied: ${lastApplied === undefined ? missing : inline(lastApplied)}`]
    : [];
  return [head, ...change, ...commented([...applied, ...story(field, resource, STYLE, now)])];
}

/** What a sync does to an object, as the lines of a `diff` fence. */
export function patchLines(resource: ResourceReport, now?: number): string[] {
  const { message, manifest } = resource;
  return spaced([
    message ? printableLines(message).map((line) => `! ${line}`) : [],
    ...differencesOf(resource).map((field) => fieldLines(field, resource, now)),
    manifest === undefined ? [] : lineDiff(undefined, manifest, STYLE, MOST_VALUE_LINES),
  ]);
}

/** `now` is given for an explanation. */
function objectSection(resource: ResourceReport, open: boolean, now: number | undefined): string {
  const { message, unconfirmed } = resource;
  const fields = differencesOf(resource);
  const { sign, words } = fateOf(resource);
  const what = sign === "~" ? `differs in ${counted(fields.length, "field")}` : words;
  const summary = `<code>${escaped(nameOf(resource))}</code> ${what}${unconfirmed ? " (unconfirmed)" : ""}`;
  const lines = patchLines(resource, now);
  // A deletion is never folded away, nor the reason why there is none.
  return lines.length > 0 && sign !== "-" && sign !== "="
    ? details(summary, fenced("diff", lines), open || sign === "!" || sign === "?")
    : `<p>${summary}${message ? `. ${escaped(message)}` : ""}</p>`;
}

/** The output of `tercet diff -o markdown`, as a comment on a pull request. */
export function diffMarkdown(report: DiffReport, { explain, now }: { explain?: boolean; now: number }): string {
  const all = notable(report);
  // What a reviewer must not miss comes first, so that it is the last to be cut.
  const isRoutine = (resource: ResourceReport): boolean => "~+=".includes(fateOf(resource).sign);
  const objects = [...all.filter((resource) => !isRoutine(resource)), ...all.filter(isRoutine)];
  const notes = [...unconfirmedNotes(report), ...report.warnings.map(({ message }) => message)];
  const others = explain ? otherFields(report, STYLE).slice(1) : [];
  const head = [
    `### <code>${escaped(report.application)}</code> is ${verdictOf(report)} ${escaped(versionOf(report))}`,
    `${capitalized(countsOf(report))}.${objects.some(isRoutine) ? " Lines with `-` are live, and lines with `+` are in Git." : ""}`,
  ];
  const tail = [
    ...(notes.length > 0
      ? [details(counted(notes.length, "warning"), fenced("text", spaced(notes.map(printableLines))), true)]
      : []),
    ...(others.length > 0 ? [details("Not differences", fenced("text", others), false)] : []),
  ];

  let room = MOST_CHARACTERS - [...head, ...tail].join("\n\n").length;
  const sections: string[] = [];
  for (const resource of objects) {
    const section = objectSection(resource, objects.length <= MOST_OPEN, explain ? now : undefined);
    room -= section.length + 2;
    if (room < 0) break;
    sections.push(section);
  }
  const cut = objects.length - sections.length;
  const notice = cut > 0 ? [`**Cut to fit a comment:** \`tercet diff\` shows ${counted(cut, "more object")}.`] : [];
  return `${[...head, ...sections, ...notice, ...tail].join("\n\n")}\n`;
}
