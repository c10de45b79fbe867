import type { Path } from "../text/changes.ts";
import { documentsIn, toYaml } from "../text/yaml.ts";

type Container = Record<string | number, unknown>;

const isContainer = (value: unknown): value is Container => typeof value === "object" && value !== null;

export const valueAt = (value: unknown, path: Path): unknown =>
  path.reduce((parent: unknown, key) => (isContainer(parent) ? parent[key] : undefined), value);

/** A copy with the value at the path. `undefined` removes the field, and a struct that it leaves empty stays. */
export function withValue(holder: unknown, [key, ...rest]: Path, value: unknown): unknown {
  if (key === undefined) return value;
  if (value === undefined && !isContainer(holder)) return holder;
  const child = withValue(valueAt(holder, [key]), rest, value);
  if (Array.isArray(holder) && typeof key === "number") return holder.with(key, child);
  const copy = { ...(isContainer(holder) && holder), [key]: child };
  if (child === undefined) delete copy[key];
  return copy;
}

/** The draft as an object, unless its YAML does not read as one just now. */
export function readDraft(text: string): object | undefined {
  try {
    const [value, another] = documentsIn(text);
    return isContainer(value) && !Array.isArray(value) && another === undefined ? value : undefined;
  } catch {
    // The list of problems says what is wrong, and on which line.
    return undefined;
  }
}

/** These keys choose which field the form shows, so they stay while they are empty. */
const CHOICES = new Set<unknown>(["chart", "name"]);

/** The draft with a field's text. An emptied field is removed. */
export const withText = (draft: unknown, path: Path, text: string): unknown =>
  withValue(draft, path, text || (CHOICES.has(path.at(-1)) ? "" : undefined));

/** `projects` are those in which the user may create an application. */
export const newDraft = (projects: readonly string[]): string =>
  toYaml({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "" },
    spec: {
      project: projects.includes("default") ? "default" : (projects[0] ?? ""),
      source: { repoURL: "", path: ".", targetRevision: "HEAD" },
      destination: { server: "https://kubernetes.default.svc", namespace: "" },
    },
  });

/** Turns a `Name=true` sync option on or off, and leaves the others. */
export function withOption(options: unknown, name: string, isOn: boolean): unknown[] | undefined {
  const others = (Array.isArray(options) ? (options as unknown[]) : []).filter(
    (option) => !String(option).startsWith(`${name}=`),
  );
  const all = isOn ? [...others, `${name}=true`] : others;
  return all.length > 0 ? all : undefined;
}
