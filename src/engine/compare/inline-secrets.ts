import {
  type InlineVerdicts,
  inlineStanding,
  inlineValuesOf,
  isSecret,
  judgeInlineValues,
  keyOf,
  secretValuesOf,
} from "../../model/index.ts";
import type { Comparison } from "./comparison.ts";
import type { Context } from "../context.ts";
import type { Target } from "./target.ts";

/** The inline values of a child Application that are secret, by their names or by what its own render has shown. */
function secretsOfChild({ key, manifest, live }: Target): string[] {
  if (key.group !== "argoproj.io") return [];
  const standing = inlineStanding(live ? [live] : []);
  return inlineValuesOf(manifest).flatMap(({ value, place }) =>
    standing(value, place) === "secret" ? String(value) : [],
  );
}

/** Which of the application's inline values its render has put into a Secret, or has handed to a child that does. */
export const inlineVerdictsOf = (
  { application }: Context,
  { desired, targets }: Comparison,
): InlineVerdicts | undefined =>
  judgeInlineValues(application.spec, () => [
    ...[...desired.resources, ...desired.hooks].flatMap(({ object }) =>
      isSecret(keyOf(object)) ? secretValuesOf(object) : [],
    ),
    ...targets.flatMap(secretsOfChild),
  ]);
