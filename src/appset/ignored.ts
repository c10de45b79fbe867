import {
  type Application,
  type ApplicationSet,
  fromPointer,
  isObject,
  type Json,
  jsonEqual,
  type Limits,
  type Path,
  setOwn,
  type Settings,
  valueAt,
} from "../model/index.ts";
import { updated } from "./changes.ts";

/** The rules of `ignoreApplicationDifferences` that bind one Application. */
function ignoreRulesFor({ spec }: ApplicationSet, name: string): { paths: Path[]; expressions: string[] } {
  const rules = (spec.ignoreApplicationDifferences ?? []).filter((rule) => !rule.name || rule.name === name);
  return {
    paths: rules.flatMap(({ jsonPointers = [] }) => jsonPointers.map(fromPointer)).filter((path) => path.length > 0),
    expressions: rules.flatMap(({ jqPathExpressions = [] }) => jqPathExpressions),
  };
}

const isItem = (root: unknown, path: Path): boolean => Array.isArray(valueAt(root, ...path.slice(0, -1)));

/** A missing map on the way is made. A missing list item is not: it has been dropped from the template. */
function place(root: Json, live: Json, path: Path): void {
  let holder: Json | undefined = root;
  for (const [depth, step] of path.slice(0, -1).entries()) {
    const below = valueAt(live, ...path.slice(0, depth + 1));
    if (isObject(holder) && valueAt(holder, step) === undefined)
      setOwn(holder, String(step), Array.isArray(below) ? [] : {});
    holder = valueAt(holder, step);
  }
  const [last = "", value = null] = [path.at(-1), structuredClone(valueAt(live, ...path))];
  if (Array.isArray(holder)) holder.splice(Number(last), 0, value);
  else if (isObject(holder)) setOwn(holder, String(last), value);
}

function remove(root: Json, path: Path): void {
  const [holder, last = ""] = [valueAt(root, ...path.slice(0, -1)), path.at(-1)];
  if (Array.isArray(holder) && valueAt(holder, last) !== undefined) holder.splice(Number(last), 1);
  else if (isObject(holder)) delete holder[last];
}

/** Those that exist, without any that lies within another, and list items by their place. */
function outermost(root: unknown, paths: readonly Path[]): Path[] {
  const present = paths.filter((path) => valueAt(root, ...path) !== undefined).map((path) => path.map(String));
  const holds = (outer: Path, path: Path): boolean => jsonEqual(outer, path.slice(0, outer.length));
  return present
    .sort((a, b) => a.length - b.length || (isItem(root, a) ? Number(a.at(-1)) - Number(b.at(-1)) : 0))
    .filter((path, index, all) => !all.slice(0, index).some((outer) => holds(outer, path)));
}

/** The generated Application, with the live one's values in the ignored fields. A rule may find other paths in each. */
function withIgnored(
  generated: Application,
  live: Application,
  ignored: { readonly generated: readonly Path[]; readonly live: readonly Path[] },
): Application {
  const result = structuredClone(generated) as unknown as Json;
  for (const path of outermost(generated, ignored.generated).reverse()) remove(result, path);
  for (const path of outermost(live, ignored.live)) place(result, live as unknown as Json, path);
  return { metadata: {}, ...(result as object) } as Application;
}

/** The live Application as the set wants it, which is the same object if nothing is to be written. */
export async function wantedFor(
  scripts: { jqPaths(expression: string, inputs: Json[], limits: Limits): Promise<Path[][]> },
  settings: Settings,
  set: ApplicationSet,
  generated: Application,
  live: Application,
): Promise<Application> {
  const whole = updated(set, settings, generated, live);
  const { paths, expressions } = ignoreRulesFor(set, live.metadata.name);
  if (whole === live || paths.length + expressions.length === 0) return whole;
  const both = [generated, { ...live, status: undefined }] as unknown as Json[];
  const found = await Promise.all(expressions.map((each) => scripts.jqPaths(each, both, settings.limits)));
  const ignored = {
    generated: [...paths, ...found.flatMap(([inGenerated = []]) => inGenerated)],
    live: [...paths, ...found.flatMap(([, inLive = []]) => inLive)],
  };
  return updated(set, settings, withIgnored(generated, live, ignored), live);
}
