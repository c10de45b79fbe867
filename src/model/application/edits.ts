import { timestamp } from "../duration.ts";
import { hashJson, isObject, objectsAt, stringAt, valueAt } from "../json/json.ts";
import { ANNOTATION } from "../kubernetes/names.ts";
import { annotationOf } from "../kubernetes/object.ts";
import { withActivity } from "./activity.ts";
import { freezeOf } from "./freeze.ts";
import { stateOf, withState } from "./state.ts";
import type { Application } from "./types.ts";

/** So short that it cannot confirm a guess at a value. One edit in 260,000 goes unnoticed. */
const DIGEST_LENGTH = 3;
const FREEZE = "freeze";

/** Who has made an edit: a user, or where only Kubernetes can tell, a field manager. */
export interface Editor {
  readonly user?: string;
  readonly via?: string;
}

/** Every write of a status asks for it. */
const digests = new WeakMap<object, { readonly freeze: string | undefined; readonly digest: string }>();

/** A digest for each field of the spec, two levels deep, and for the freeze. */
export function digestOf(application: Application): string {
  const [spec, freeze] = [application.spec ?? {}, annotationOf(application, ANNOTATION.freeze)];
  const known = digests.get(spec);
  if (known && known.freeze === freeze) return known.digest;
  const fields = Object.entries(spec).flatMap(([name, value]): [string, unknown][] =>
    isObject(value) ? Object.entries(value).map(([below, part]) => [`${name}.${below}`, part]) : [[name, value]],
  );
  const digest = [...fields, [FREEZE, freeze] as const]
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${hashJson(value).slice(0, DIGEST_LENGTH)}`))
    .sort()
    .join(" ");
  digests.set(spec, { freeze, digest });
  return digest;
}

/** The fields that differ from those of a digest. */
export function editedSince(application: Application, seen: string): string[] {
  const present = digestOf(application);
  if (present === seen) return [];
  const [before, after] = [seen.split(" "), present.split(" ")];
  const differing = [...before, ...after].filter((each) => each && before.includes(each) !== after.includes(each));
  return [...new Set(differing.map((each) => each.replace(/=.*/, "")))].sort();
}

/** The manager that last wrote one of these fields. Kubernetes notes none for a removal. */
export function managerOf(application: Application, fields: readonly string[]): string | undefined {
  const owns = (entry: unknown, field: string): boolean =>
    valueAt(entry, "fieldsV1", "f:spec", ...field.split(".").map((step) => `f:${step}`)) !== undefined;
  const owners = objectsAt(application, "metadata", "managedFields")
    .filter((entry) => fields.some((field) => owns(entry, field)))
    .sort((a, b) => (stringAt(a, "time") ?? "").localeCompare(stringAt(b, "time") ?? ""));
  return stringAt(owners.at(-1), "manager");
}

/** Notes what has been edited, frozen or unfrozen since `seen`. Applying it twice changes nothing more. */
export function withEdits(application: Application, seen: string, editor: Editor, now: number): Application {
  const edited = editedSince(application, seen);
  if (edited.length === 0) return application;
  const [at, fields] = [timestamp(now), edited.filter((field) => field !== FREEZE)];
  let noted = application;
  if (fields.length > 0)
    noted = withActivity(noted, { at, kind: "edit", ...editor, fields: fields.map((field) => `spec.${field}`) });
  if (edited.includes(FREEZE)) {
    const freeze = freezeOf(application, 0);
    const { user } = editor;
    noted = withActivity(
      noted,
      freeze
        ? { at, kind: "freeze", user: user ?? freeze.by, message: freeze.reason, until: freeze.until }
        : { at, kind: "unfreeze", user },
    );
  }
  return withSeen(noted);
}

/** From now on, edits are told from the Application as it is. */
export const withSeen = (application: Application): Application =>
  withState(application, { activity: { ...stateOf(application).activity, seen: digestOf(application) } });
