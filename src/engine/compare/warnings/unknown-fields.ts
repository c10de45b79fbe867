import { describeUnknown, type Subject } from "../../../diff/index.ts";
import { describeKey, keyOf, type KubeObject, TercetError, toPointer, type Warning } from "../../../model/index.ts";
import type { Context } from "../../context.ts";
import type { Desired } from "../desired.ts";
import { Schemas } from "../kinds.ts";
import { subjectOf } from "../subject.ts";

/** Why an object must not be written: without a misspelt field it may mean the opposite. */
export const whyInvalid = ({ validate, unknownFields = [] }: Subject): string | undefined =>
  validate && unknownFields.length > 0 ? describeUnknown(unknownFields) : undefined;

export function requireValid(subject: Subject): void {
  const problem = whyInvalid(subject);
  if (problem) throw new TercetError(problem);
}

const placeOf = (object: KubeObject, origin: string): string => `${describeKey(keyOf(object))} (${origin})`;

/** Names the fields that `Validate=false` drops. */
export const droppedFieldWarnings = ({ desired, validate, unknownFields = [] }: Subject, origin: string): Warning[] =>
  (validate ? [] : unknownFields).map(({ path, hint }) => ({
    type: "UnknownFieldWarning",
    object: keyOf(desired),
    path: toPointer(path),
    message: `${placeOf(desired, origin)}: the server does not know the field ${toPointer(path)}, so it is left out.${hint}`,
  }));

/** Hooks are not compared, so a diff can only warn of their unknown fields. */
export async function hookWarnings(
  context: Context,
  { hooks, definitions }: Desired,
  syncOptions: readonly string[],
): Promise<Warning[]> {
  const schemas = new Schemas(context, definitions);
  const warnings = hooks.map(async ({ object, origin }): Promise<Warning[]> => {
    // A hook that cannot even be prepared fails the check before the first write, which says why.
    const subject = await subjectOf(context, schemas, object, syncOptions).catch(() => undefined);
    if (!subject) return [];
    const problem = whyInvalid(subject);
    if (!problem) return droppedFieldWarnings(subject, origin);
    return [{ type: "UnsyncableResourceWarning", message: `The hook ${placeOf(object, origin)}: ${problem}` }];
  });
  return (await Promise.all(warnings)).flat();
}
