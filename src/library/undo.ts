import * as z from "zod";
import { refOf, STORED, withApplications } from "./incident.ts";
import { optionsOf, plain } from "./input.ts";
import type * as Public from "./public.d.ts";

const part = z.string().optional();
const RESTORE = {
  ...STORED,
  resources: z
    .array(z.object({ group: part, kind: z.string(), namespace: part, name: z.string() }))
    .min(1)
    .optional(),
};

export const activity: typeof Public.activity = async (name, given = {}) => {
  const options = optionsOf(given, STORED, "options for activity");
  const ref = refOf(name, options);
  return plain(await withApplications(options, (applications) => applications.activity(ref))).items;
};

export const savedObjects: typeof Public.savedObjects = async (name, given = {}) => {
  const options = optionsOf(given, STORED, "options for savedObjects");
  const ref = refOf(name, options);
  return plain(await withApplications(options, (applications) => applications.saved(ref)));
};

export const restore: typeof Public.restore = async (name, given = {}) => {
  const options = optionsOf(given, RESTORE, "options for restore");
  const ref = refOf(name, options);
  return plain(await withApplications(options, (applications) => applications.restore(ref, options)));
};
