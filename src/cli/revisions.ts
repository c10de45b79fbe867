import type { RevisionChoice } from "../api/index.ts";
import { type ApplicationSpec, didYouMean, sourcesOf, TercetError } from "../model/index.ts";
import type { TargetFlags } from "./flags/target.ts";

type RevisionFlags = Pick<TargetFlags, "revision" | "revisions" | "sourcePositions" | "sourceNames" | "local">;

const HOW = "Give --revisions with --source-positions or --source-names, once for each source to change.";

function indexesOf(names: readonly string[], { sourcePositions = [], sourceNames = [] }: RevisionFlags): number[] {
  if (sourcePositions.length > 0 && sourceNames.length > 0) {
    throw new TercetError("Give --source-positions or --source-names, not both.");
  }
  const outside = sourcePositions.find((position) => position < 1 || position > names.length);
  if (outside !== undefined) {
    throw new TercetError(`There is no source at position ${outside}. Choose from 1 to ${names.length}.`);
  }
  const unknown = sourceNames.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new TercetError(`No source is named "${unknown}".${didYouMean(unknown, names)}`);
  return [...sourcePositions.map((position) => position - 1), ...sourceNames.map((name) => names.indexOf(name))];
}

/** For each source, the revision that the flags put in place of its `targetRevision`. Nothing if they name none. */
export function revisionsFrom(spec: ApplicationSpec, flags: RevisionFlags): (string | undefined)[] | undefined {
  const { revision, revisions = [], local } = flags;
  const names = sourcesOf(spec).map(({ name = "" }) => name);
  const indexes = indexesOf(names, flags);
  if (indexes.length !== revisions.length) throw new TercetError(HOW);
  if (revision === undefined) {
    return revisions.length > 0 ? names.map((_name, index) => revisions[indexes.lastIndexOf(index)]) : undefined;
  }
  if (revisions.length > 0) throw new TercetError("Give --revision or --revisions, not both.");
  if (local !== undefined) throw new TercetError("Give --revision or --local, not both.");
  if (names.length > 1) throw new TercetError(`The application has ${names.length} sources. ${HOW}`);
  return [revision];
}

/** The same choice, as the API takes it. */
export function revisionChoice(spec: ApplicationSpec, flags: RevisionFlags): RevisionChoice {
  const chosen = (revisionsFrom(spec, flags) ?? []).flatMap((revision, index) =>
    revision ? { revision, position: index + 1 } : [],
  );
  return { revisions: chosen.map(({ revision }) => revision), sourcePositions: chosen.map(({ position }) => position) };
}
