import { type Application, type ApplicationSet, applicationKey, hashJson, TercetError } from "../../model/index.ts";

/** An Application as it is now and as it would be after the merge. An added one has no `before`, a removed one no `after`. */
export interface Subject {
  readonly before?: Application;
  readonly after?: Application;
  /** The application or set that makes the one into the other, and whether that needs nobody's help. */
  readonly parent?: {
    readonly name: string;
    readonly automatic: boolean;
    /** What it waits for, if not for a sync of the parent. It continues "until". */
    readonly awaits?: string;
    /** Where the parent is a set. One that `rolls` asks for the syncs itself. */
    readonly set?: { readonly rolls: boolean };
  };
  /** A parent takes it over, with its spec as it is. */
  readonly adopted?: boolean;
}

/** The same for an ApplicationSet. */
export interface SetSubject extends Pick<Subject, "parent"> {
  readonly before?: ApplicationSet;
  readonly after?: ApplicationSet;
}

/** What planning an application tells of the Applications and sets among its objects. */
export interface Parental {
  readonly children: readonly Subject[];
  readonly sets?: readonly SetSubject[];
}

const DEEPEST = 20;

export const applicationOf = ({ before, after }: Subject): Application => (after ?? before) as Application;
const keyOf = (subject: Subject): string => applicationKey(applicationOf(subject));
const idOf = (subject: Subject): string =>
  hashJson([keyOf(subject), subject.before?.spec ?? null, subject.after?.spec ?? null, subject.parent ?? null]);

/** A child that leaves one parent and joins another stays. */
const weight = ({ parent, after, adopted }: Subject): number => (adopted || (parent && after) ? 2 : parent ? 1 : 0);

function weightiest(subjects: readonly Subject[]): Map<string, Subject> {
  const chosen = new Map<string, Subject>();
  for (const subject of subjects) {
    const rival = chosen.get(keyOf(subject));
    if (!rival || weight(subject) > weight(rival)) chosen.set(keyOf(subject), subject);
  }
  return chosen;
}

/**
 * Plans the roots and, through them, all their descendants. What a parent says of a child overrides what the
 * cluster has, and may change what that child says of its own, so this repeats until nothing changes.
 * `generated` gives the children of the sets, given those that the results have among their objects.
 */
export async function planFamily<T extends Parental>(
  given: readonly Subject[],
  plan: (subject: Subject) => Promise<T>,
  generated: (sets: readonly SetSubject[]) => Promise<readonly Subject[]> = async () => [],
): Promise<T[]> {
  const seen = new Map<string, Promise<T>>();
  let subjects = [...weightiest([...given, ...(await generated([]))]).values()];
  for (let depth = 0; depth <= DEEPEST; depth++) {
    const results = await Promise.all(
      subjects.map((subject) => {
        const result = seen.get(idOf(subject)) ?? plan(subject);
        seen.set(idOf(subject), result);
        return result;
      }),
    );
    // One that has removed itself is no longer rendered, and so would not say it again.
    const gone = subjects.filter((each) => !each.after && each.parent?.name === applicationOf(each).metadata.name);
    const ofSets = await generated(results.flatMap(({ sets = [] }) => sets));
    const next = weightiest([...given, ...gone, ...results.flatMap(({ children }) => children), ...ofSets]);
    const ids = new Set(subjects.map(idOf));
    if (next.size === subjects.length && [...next.values()].every((subject) => ids.has(idOf(subject)))) return results;
    subjects = [...next.values()];
  }
  throw new TercetError(
    `Applications are nested more than ${DEEPEST} deep, or keep changing each other. Leave one out with --exclude.`,
  );
}
