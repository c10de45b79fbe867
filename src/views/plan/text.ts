import { type MergePlan, type PlannedApplication, type PlannedResource, printable } from "../../model/index.ts";
import { fieldLines } from "../diff/text.ts";
import {
  DRIFT_HEADING,
  fateWords,
  gravestFirst,
  hookLine,
  mergeWords,
  notesOf,
  plannedFate,
  planSummary,
  standingOf,
} from "./parts.ts";
import { indent, inset, labelled, nameOf, prose, type Style, spaced } from "../text.ts";

function objectLines(resource: PlannedResource, style: Style): string[] {
  const { colors } = style;
  const { sign, color } = plannedFate(resource);
  const inner = inset(style, 4);
  const origin = resource.origin ? `  ${colors.dim(printable(resource.origin))}` : "";
  const head = `${colors[color](sign)} ${colors.bold(nameOf(resource))}  ${colors[color](fateWords(resource))}${origin}`;
  const fields = resource.fields.flatMap((field) => fieldLines(field, inner));
  return [head, ...indent([...fields, ...(resource.message ? prose(resource.message, inner) : [])], 4)];
}

function applicationLines(application: PlannedApplication, outer: Style): string[] {
  const { name, parent, sync, error, changes, drift, hooks } = application;
  const { colors } = outer;
  const style = inset(outer, 2);
  const listed = (resources: readonly PlannedResource[]): string[] =>
    gravestFirst(resources).flatMap((each) => objectLines(each, style));
  const isIdle = changes.length === 0 && error === undefined;
  const body = [
    ...(sync ? prose(sync, style) : []),
    ...(error ? labelled("error: ", "red", error, style) : []),
    ...(isIdle ? [colors.dim("The merge changes none of its live objects.")] : listed(changes)),
    ...hooks.map((hook) => `${colors.cyan("»")} ${hookLine(hook)}`),
    ...(drift.length > 0 ? [...prose(`${DRIFT_HEADING}:`, style).map(colors.dim), ...listed(drift)] : []),
    ...notesOf(application).flatMap((note) => labelled("warning: ", "yellow", note, style)),
  ];
  const through = parent ? colors.dim(`  through ${printable(parent)}`) : "";
  return [`${colors.bold(printable(name))}: ${standingOf(application)}${through}`, ...indent(body, 2)];
}

/** The output of `tercet plan`. */
export function planText(plan: MergePlan, style: Style): string {
  const blocks = [
    prose(`Merging ${mergeWords(plan, printable)}. Values read ${plan.offline ? "base" : "live"} → merged.`, style).map(
      style.colors.dim,
    ),
    ...plan.applications.map((application) => applicationLines(application, style)),
    plan.warnings.flatMap((warning) => labelled("warning: ", "yellow", warning, style)),
    prose(planSummary(plan), style).map(style.colors.bold),
  ];
  return `${spaced(blocks).join("\n")}\n`;
}
