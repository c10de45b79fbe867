import { type DiffReport, type FieldReport, isRespelt, printable, type ResourceReport } from "../../model/index.ts";
import { counted } from "../counting.ts";
import { atMost, clip, hang, indent, inset, nameOf, prose, type Style, widthOf } from "../text.ts";
import { inline } from "./values.ts";

const TAG_WIDTH = 11;
const LONGEST_VALUE = 40;
const MOST_FIELDS = 30;
/** Of the objects in sync that have nothing but defaults. */
const MOST_OBJECTS = 10;

const LEGEND =
  "A sync leaves these alone. Foreign fields are another manager's, and defaulted ones the API server's own.";

const short = (value: FieldReport["live"]): string =>
  value === undefined ? "(absent)" : clip(inline(value), LONGEST_VALUE);

const isFilledIn = (field: FieldReport): boolean => field.reason === "defaulted" && !isRespelt(field);
const isListed = (field: FieldReport): boolean =>
  ["foreign", "ignored", "generated"].includes(field.reason) || isRespelt(field);

function fieldLines(field: FieldReport, style: Style): string[] {
  const { reason, label, live, desired, manager, rule, detail } = field;
  const notes = [
    ...(desired === undefined ? [] : [`Git has ${short(desired)}`]),
    ...(detail === "autoscaled" ? ["set by an autoscaler"] : manager ? [`by ${manager}`] : []),
    ...(reason === "generated" ? ["made up by the chart; sync --regenerate renews it"] : []),
    ...(rule ? [`rule: ${rule}`] : []),
  ];
  const { dim } = style.colors;
  const [text, note] = [`${printable(label)}: ${short(live)}`, notes.join("; ")];
  const inner = inset(style, TAG_WIDTH);
  const lines =
    !style.wraps || widthOf(text + note) + 2 <= inner.width
      ? [note ? `${text}  ${dim(printable(note))}` : text]
      : [text, ...(note ? indent(prose(note, inset(inner, 2)).map(dim), 2) : [])];
  return hang(dim(reason.padEnd(TAG_WIDTH)), TAG_WIDTH, lines);
}

/** The many defaults go by their last names alone. */
function defaults(fields: readonly FieldReport[], style: Style): string[] {
  const names = new Set(fields.map(({ label }) => /\["[^"]*"\]$|[\w-]+(?:\[[^\]]*\])*$/.exec(label)?.[0] ?? label));
  const lines = prose([...names].join(", "), inset(style, TAG_WIDTH));
  return fields.length > 0 ? hang("defaulted".padEnd(TAG_WIDTH), TAG_WIDTH, lines).map(style.colors.dim) : [];
}

function objectLines(resource: ResourceReport, style: Style): string[] {
  const listed = resource.fields.filter(isListed).flatMap((field) => fieldLines(field, style));
  const lines = [...atMost(listed, MOST_FIELDS), ...defaults(resource.fields.filter(isFilledIn), style)];
  return [nameOf(resource), ...indent(lines, 2)];
}

/** The fields that are not as in Git, and yet no difference. */
export function otherFields({ resources }: DiffReport, style: Style): string[] {
  const concerned = resources.filter(({ fields }) => fields.some((field) => isListed(field) || isFilledIn(field)));
  if (concerned.length === 0) return [];
  const plain = concerned.filter(({ status, fields }) => status === "Synced" && !fields.some(isListed));
  const omitted = new Set(plain.slice(MOST_OBJECTS));
  const { bold, dim } = style.colors;
  const lines = [
    ...prose(LEGEND, inset(style, 2)).map(dim),
    ...concerned.flatMap((resource) => (omitted.has(resource) ? [] : objectLines(resource, inset(style, 4)))),
    ...(omitted.size > 0 ? [dim(`… and defaults in ${counted(omitted.size, "more object")}: see -o json`)] : []),
  ];
  return [bold("Not differences"), ...indent(lines, 2)];
}
