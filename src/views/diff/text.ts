import {
  differencesOf,
  type DiffReport,
  type FieldReport,
  isAutoscaled,
  isNotTaken,
  printable,
  type ResourceReport,
} from "../../model/index.ts";
import { explained } from "./explain.ts";
import { otherFields } from "./others.ts";
import { countsOf, fateOf, notable, REASON_COLORS, unconfirmedNotes, versionOf } from "./parts.ts";
import { hang, indent, inset, labelled, nameOf, prose, type Style, spaced, widthOf } from "../text.ts";
import { fits, inline, lineDiff } from "./values.ts";
import { isRefused, remarkOf, verdictOf } from "./wording.ts";

export interface DiffTextOptions {
  readonly explain?: boolean;
  readonly now: number;
  /** What to type after `tercet sync` to sync what was compared, such as `-f app.yaml`. */
  readonly target?: string;
}

const LEGEND = "Values read live → Git. Add --explain for each cause and its fix.";
const TAG_WIDTH = 9;
const MOST_LINES = 40;

/** `old → new` with its width, where that can stand on one line. */
function shortChange({ live, desired }: FieldReport, { colors, width }: Style): [string, number] | undefined {
  if (!fits(live, width) || !fits(desired, width)) return undefined;
  const [before, after] = [live, desired].map((value) => (value === undefined ? "" : inline(value)));
  const parts = [before && colors.red(before), after && colors.green(after)].filter(Boolean);
  return [parts.join(" → "), widthOf([before, after].filter(Boolean).join(" → "))];
}

export function fieldLines(field: FieldReport, outer: Style): string[] {
  const { colors } = outer;
  const style = inset(outer, TAG_WIDTH);
  const label = printable(field.label);
  const isGone = field.reason === "drifted" && field.live === undefined;
  const remark = printable(isGone ? "missing from the cluster" : (remarkOf(field) ?? ""));
  const aside = remark && `  ${colors.dim(`(${remark})`)}`;
  const [change, width = Number.POSITIVE_INFINITY] = shortChange(field, style) ?? [];
  const lines =
    widthOf(label) + width + (remark && style.wraps ? remark.length + 6 : 2) <= style.width
      ? [`${label}: ${change}${aside}`]
      : width + 2 <= style.width
        ? [label + aside, `  ${change}`]
        : [label + aside, ...indent(lineDiff(field.live, field.desired, inset(style, 2), MOST_LINES), 2)];
  return hang(colors[REASON_COLORS[field.reason]](field.reason.padEnd(TAG_WIDTH)), TAG_WIDTH, lines);
}

function objectLines(resource: ResourceReport, style: Style, { explain, now }: DiffTextOptions): string[] {
  const { colors } = style;
  const { sign, color, words } = fateOf(resource);
  const notes = [resource.origin && printable(resource.origin), resource.unconfirmed && "unconfirmed"].filter(Boolean);
  const head = [
    `${colors[color](sign)} ${colors.bold(nameOf(resource))}`,
    ...(sign === "~" ? [] : [colors[color](words)]),
    ...(notes.length > 0 ? [colors.dim(notes.join(", "))] : []),
  ];
  const depth = explain ? 2 : 4;
  const inner = inset(style, depth);
  const message = resource.message ? prose(resource.message, inner) : [];
  const body = explain
    ? spaced([message, explained(resource, inner, now)])
    : [...differencesOf(resource).flatMap((field) => fieldLines(field, inner)), ...message];
  return [head.join("  "), ...indent(body, depth)];
}

function nextStep(report: DiffReport, { target }: DiffTextOptions): string | undefined {
  const { resources } = report;
  const differences = resources.flatMap(differencesOf);
  const does = (action: ResourceReport["action"]): boolean => resources.some((each) => each.action === action);
  if (verdictOf(report) === "Unknown") return "mend what cannot be compared (?), then compare again";
  if (resources.some(isRefused)) return "mend what the server refuses (!), since a sync would fail";
  const isFight = differences.every(isAutoscaled);
  if (isFight && differences.length > 0 && !does("create") && !does("prune")) {
    return "remove replicas from Git, since a sync would only fight the autoscaler";
  }
  if (report.status === "Synced") return undefined;
  if (!(does("create") || does("update") || does("prune")))
    return resources.some(isNotTaken) ? "remove what is another application's (=) from one of the two" : undefined;
  if (target === undefined) return "commit and push these files, then sync";
  return `tercet sync ${target}${does("prune") ? " --prune" : ""}`;
}

function summary(report: DiffReport, style: Style, options: DiffTextOptions): string[] {
  const verdict = verdictOf(report);
  const color = ({ Synced: "green", OutOfSync: "yellow", Unknown: "magenta" } as const)[verdict];
  const { colors } = style;
  const [first = "", ...rest] = prose(
    `${report.application} is ${verdict} ${versionOf(report)}: ${countsOf(report)}.`,
    style,
  );
  const next = nextStep(report, options);
  return [
    first.replace(verdict, colors.bold(colors[color](verdict))),
    ...rest,
    ...(next ? [`${colors.bold("Next:")} ${printable(next)}`] : []),
  ];
}

/** The output of `tercet diff`. */
export function diffText(report: DiffReport, style: Style, options: DiffTextOptions): string {
  const { explain } = options;
  const objects = notable(report).map((resource) => objectLines(resource, style, options));
  // Objects of one line each stay together.
  const listed = objects.flatMap((lines, index) =>
    index > 0 && (lines.length > 1 || objects[index - 1]?.length !== 1) ? ["", ...lines] : lines,
  );
  const hasFields = report.resources.some((resource) => differencesOf(resource).length > 0);
  const legend = hasFields && !explain ? prose(LEGEND, style).map(style.colors.dim) : [];
  // The explanation already holds what a conflict's warning says.
  const warnings = report.warnings.filter(({ type }) => !(explain && type === "FieldConflictWarning"));
  const notes = [
    ...unconfirmedNotes(report).flatMap((text) => labelled("unconfirmed: ", "yellow", text, style)),
    ...warnings.flatMap(({ message }) => labelled("warning: ", "yellow", message, style)),
  ];
  const others = explain ? otherFields(report, style) : [];
  return `${spaced([legend, listed, others, notes, summary(report, style, options)]).join("\n")}\n`;
}
