import {
  differencesOf,
  type FieldReport,
  isAutoscaled,
  type Json,
  jsonEqual,
  mergedEntry,
  printable,
  type ResourceReport,
} from "../../model/index.ts";
import { REASON_COLORS } from "./parts.ts";
import { atMost, clip, indent, inset, labelled, pad, type Style, spaced, widthOf } from "../text.ts";
import { block, fits, inline, lineDiff } from "./values.ts";
import { effectOf, isRefused, isUnrecorded, whoOf, whyOf } from "./wording.ts";

type Mode = ResourceReport["applyMode"];

const HEADS = ["Git", "Last applied", "Live"] as const;
const GAP = 4;
const HEAD_WIDTH = 14;
const MOST_LINES = 200;
const MANIFEST_LINES = 20;

const statesOf = ({ desired, lastApplied, live }: FieldReport): (Json | undefined)[] => [desired, lastApplied, live];

function cellsOf(field: FieldReport, mode: Mode): string[] {
  const missing = ["(absent)", isUnrecorded(field, mode) ? "(not recorded)" : "(absent)", "(absent)"];
  return statesOf(field).map((value, index) => (value === undefined ? (missing[index] ?? "") : inline(value)));
}

/** Values that need several lines: what a sync changes, and which side the last applied one is on. */
function longStates(field: FieldReport, mode: Mode, style: Style): string[] {
  const { desired, lastApplied, live } = field;
  const { dim } = style.colors;
  const change = [dim("Live (-) and Git (+)"), ...lineDiff(live, desired, style, MOST_LINES)];
  const same = jsonEqual(lastApplied, desired) ? "Git" : jsonEqual(lastApplied, live) ? "live" : undefined;
  if (lastApplied !== undefined && !same) {
    return [...change, dim("Last applied (-) and Git (+)"), ...lineDiff(lastApplied, desired, style, MOST_LINES)];
  }
  const applied = lastApplied === undefined ? cellsOf(field, mode)[1] : `the same as ${same}`;
  return [...change, `${dim(pad(HEADS[1], HEAD_WIDTH))}${applied}`];
}

/** The three states side by side, or one below the other where they do not fit. The odd one out is coloured. */
function states(field: FieldReport, mode: Mode, style: Style): string[] {
  if (!statesOf(field).every((value) => fits(value, style.width - HEAD_WIDTH))) return longStates(field, mode, style);
  const { colors } = style;
  const cells = cellsOf(field, mode);
  const odd = field.reason === "drifted" ? 2 : 0;
  const paint = (text: string, index: number): string =>
    index === odd ? colors[REASON_COLORS[field.reason]](text) : text;
  const widths = HEADS.map((head, index) => Math.max(HEAD_WIDTH - GAP, head.length, widthOf(cells[index] ?? "")));
  if (widths.reduce((sum, width) => sum + width + GAP, -GAP) > style.width) {
    return HEADS.map((head, index) => colors.dim(pad(head, HEAD_WIDTH)) + paint(cells[index] ?? "", index));
  }
  const row = (texts: readonly string[]): string[] =>
    texts.map((text, index) => (index < 2 ? pad(text, (widths[index] ?? 0) + GAP) : text));
  return [colors.dim(row(HEADS).join("")), row(cells).map(paint).join("")];
}

/** Why a field differs, who wrote it, what a sync does, and how to end a drift. */
export function story(field: FieldReport, resource: ResourceReport, style: Style, now: number): string[] {
  const who = whoOf(field, now);
  return [
    ...labelled("Why   ", "dim", whyOf(field, resource.applyMode), style),
    ...(who ? labelled("Who   ", "dim", who, style) : []),
    ...labelled("Sync  ", "dim", effectOf(field, resource), style),
    ...fix(field, resource, style),
  ];
}

function remedy(advice: string, fields: readonly FieldReport[], style: Style): string[] {
  const entries = fields.flatMap(({ ignoreEntry }) => ignoreEntry ?? []);
  if (entries.length === 0) return [];
  const which = entries.length > 1 ? "these fields" : "the field";
  const text = `${advice} Or leave ${which} to the cluster, with this in the Application's spec:`;
  const yaml = block({ ignoreDifferences: [mergedEntry(entries)] });
  return [...labelled("Fix   ", "bold", text, style), ...indent(yaml.map(style.colors.cyan), 8)];
}

/** The way to end a field's drift. An object's last drifted field gives it for all but autoscaled replicas. */
function fix(field: FieldReport, resource: ResourceReport, style: Style): string[] {
  if (isAutoscaled(field)) return remedy("Remove replicas from Git: the autoscaler keeps its count.", [field], style);
  const drifted = resource.fields.filter((each) => each.reason === "drifted" && !isAutoscaled(each));
  if (field !== drifted.at(-1)) return [];
  const keep = drifted.length > 1 ? `the live state of the ${drifted.length} drifted fields` : "the live state";
  const undo = isRefused(resource) ? "" : "Sync to undo the drift. ";
  return remedy(`${undo}To keep ${keep}, copy it into Git.`, drifted, style);
}

/** Everything about the differences of one object. */
export function explained(resource: ResourceReport, style: Style, now: number): string[] {
  const { colors } = style;
  const inner = inset(style, 2);
  const fields = differencesOf(resource).map((field) => [
    `${colors.bold(printable(field.label))}  ${colors[REASON_COLORS[field.reason]](field.reason)}`,
    ...indent([...states(field, resource.applyMode, inner), ...story(field, resource, inner, now)], 2),
  ]);
  const manifest = resource.manifest === undefined ? [] : atMost(block(resource.manifest), MANIFEST_LINES);
  return spaced([...fields, manifest.map((line) => colors.dim(clip(line, style.width)))]);
}
