import { unlessRefused } from "../attempt.ts";
import { isObject, type Json, jsonEqual, stringAt } from "../json/json.ts";
import { escapedForRegExp, mapMembers } from "../masks.ts";
import { parseYaml } from "../yaml/parse.ts";
import { toYaml } from "../yaml/write.ts";

export type InlineValue = string | number | bigint;

/** `place` reads like `db.password` or `users[].name`, and is the same for a Helm value and a parameter that sets it. */
export type InlineChange = (value: InlineValue, place: string) => InlineValue;

type Mapper = (field: unknown, change: InlineChange) => unknown;

const isInlineValue = (value: unknown): value is InlineValue =>
  value !== "" && ["string", "number", "bigint"].includes(typeof value);

const below = (place: string, key: string): string => (place ? `${place}.${key}` : key);

function mapTree(tree: unknown, change: InlineChange, place = ""): unknown {
  if (isInlineValue(tree)) return change(tree, place);
  if (!Array.isArray(tree)) return mapMembers(tree, (item, key) => mapTree(item, change, below(place, key)));
  return mapMembers(tree, (item) => {
    // A parameter or a variable has a name and a value; a step of a JSON patch has a path and a value.
    const label = isObject(item) && "value" in item ? (stringAt(item, "name") ?? stringAt(item, "path")) : undefined;
    if (label === undefined) return mapTree(item, change, `${place}[]`);
    const named = below(place, label.replace(/\[\d+\]/g, "[]"));
    return mapMembers(item, (member, key) => (key === "value" ? mapTree(member, change, named) : member));
  });
}

/** Replaces scalars where they stand, in order, so that comments and layout stay. The caller checks the result. */
function rewritten(text: string, changes: readonly (readonly [InlineValue, InlineValue])[]): string {
  let [done, rest] = ["", text];
  for (const [from, to] of changes) {
    const scalar = new RegExp(`(?<=[:,[-] {0,40}["']?)${escapedForRegExp(String(from))}(?=["']? *(?:[#,\\]}]|$))`, "m");
    const found = scalar.exec(rest);
    if (found) [done, rest] = [done + rest.slice(0, found.index) + to, rest.slice(found.index + found[0].length)];
  }
  return done + rest;
}

const parsed = (text: string): Json | undefined => unlessRefused(() => parseYaml(text, "values"));

/** Text that does not parse is one value. */
export const UNPARSED = "(text)";
/** Beyond this a value is not worth a pattern, and has line breaks anyway. */
const LONGEST_IN_PLACE = 2000;

const mapYaml: Mapper = (text, change) => {
  if (typeof text !== "string") return text;
  const tree = parsed(text);
  if (tree === undefined) return change(text, UNPARSED);
  const changes: [InlineValue, InlineValue][] = [];
  const changed = mapTree(tree, (value, place) => {
    const result = change(value, place);
    if (result !== value && String(value).length <= LONGEST_IN_PLACE) changes.push([value, result]);
    return result;
  });
  if (changed === tree) return text;
  const inPlace = rewritten(text, changes);
  return jsonEqual(parsed(inPlace), changed) ? inPlace : toYaml(changed);
};

const mapPatches: Mapper = (patches, change) =>
  mapMembers(patches, (entry) => mapMembers(entry, (field, key) => (key === "patch" ? mapYaml(field, change) : field)));

/** The fields of a source that hold values, by their parent's name and their own. */
const FIELDS = new Map<string, Mapper>([
  ["helm.values", mapYaml],
  ["helm.valuesObject", mapTree],
  ["helm.parameters", mapTree],
  ["kustomize.patches", mapPatches],
  ["jsonnet.extVars", mapTree],
  ["jsonnet.tlas", mapTree],
  ["plugin.env", mapTree],
]);

/** Whether a path leads to such a field, or into one. */
export const isInlinePath = (path: readonly (string | number)[]): boolean =>
  path.some((step, index) => FIELDS.has(`${path[index - 1]}.${step}`));

/** Changes the values that sources give their tools, wherever `root` has a source: in a spec, a history or an operation. */
export function mapInlineValues<T>(root: T, change: InlineChange, parent = ""): T {
  return mapMembers(root, (item, key) => {
    const map = FIELDS.get(`${parent}.${key}`);
    return map ? map(item, change) : mapInlineValues(item, change, key);
  });
}

export function inlineValuesOf(root: unknown): { value: InlineValue; place: string }[] {
  const found: { value: InlineValue; place: string }[] = [];
  mapInlineValues(root, (value, place) => {
    found.push({ value, place });
    return value;
  });
  return found;
}
