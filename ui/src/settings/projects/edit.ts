// A dialog edits one part of a project: its limits, a role or a window. Only the fields that were changed are written,
// into the project as it is by then.
import type { AppProject } from "../../api/types.ts";

type Spec = AppProject["spec"];
export type Fields = Readonly<Record<string, unknown>>;

export interface Part {
  /** Nothing if the project has no such part. */
  readonly read: (spec: Spec) => Fields | undefined;
  /** Nothing removes it. */
  readonly write: (spec: Spec, fields: Fields | undefined) => Spec;
}

const sorted = (_: string, value: unknown): unknown =>
  typeof value === "object" && value !== null && !Array.isArray(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => a.localeCompare(b)))
    : value;

export const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a, sorted) === JSON.stringify(b, sorted);

export const LIMITS: Part = { read: (spec) => spec, write: (_, fields) => fields ?? {} };

function itemOf(list: "roles" | "syncWindows", isMeant: (item: Fields) => boolean): Part {
  const items = (spec: Spec): readonly Fields[] => spec[list] ?? [];
  return {
    read: (spec) => items(spec).find(isMeant),
    write(spec, fields) {
      const [all, next] = [items(spec), fields ? [fields] : []];
      const index = all.findIndex(isMeant);
      return { ...spec, [list]: index < 0 ? [...all, ...next] : all.toSpliced(index, 1, ...next) };
    },
  };
}

export const roleNamed = (name: unknown): Part => itemOf("roles", (role) => role.name === name);

/** The server writes the default zone out whenever it saves a project. */
const zoned = (window: Fields): Fields => ({ ...window, timeZone: window.timeZone || "UTC" });

/** A window has no name, and its place in the list may shift, so it is known by all that it says. */
export const windowLike = (window: Fields): Part => itemOf("syncWindows", (each) => isSame(zoned(each), zoned(window)));

/** Someone else has changed the same fields. */
export class Clash extends Error {
  readonly theirs: Fields;

  constructor(theirs: Fields) {
    super("Someone else has changed this meanwhile. Nothing was saved.");
    this.theirs = theirs;
  }
}

const GONE = "Someone else has changed or removed this meanwhile. Nothing was saved. Cancel, and look at it again.";

/** `base` is what the user has seen of the part, and `changes` what they have made of some of its fields. */
export function withChanges(spec: Spec, part: Part, base: Fields, changes: Fields): Spec {
  const now = part.read(spec);
  if (!now) throw new Error(GONE);
  const clashes = Object.keys(changes).filter((key) => !isSame(now[key], base[key]) && !isSame(now[key], changes[key]));
  if (clashes.length > 0) throw new Clash(Object.fromEntries(clashes.map((key) => [key, now[key]])));
  return part.write(spec, { ...now, ...changes });
}

export function withNew(spec: Spec, part: Part, fields: Fields, what: string): Spec {
  if (part.read(spec)) throw new Error(`The project has ${what} already.`);
  return part.write(spec, fields);
}

export function without(spec: Spec, part: Part, base: Fields): Spec {
  const now = part.read(spec);
  if (!now || !isSame(zoned(now), zoned(base))) throw new Error(GONE);
  return part.write(spec, undefined);
}
