import { type Application, applicationKey, hashJson, TercetError } from "../../model/index.ts";

/** An Application as it is now and as it would be after the merge. An added one has no `before`, a removed one no `after`. */
export interface Subject {
  readonly before?: Application;
  readonly after?: Application;
  /** The application whose sync makes the one into the other, and whether that needs nobody's help. */
  readonly parent?: { readonly name: string; readonly automatic: boolean };
  /** A parent takes it over, with its spec as it is. */
  readonly adopted?: boolean;
}

/** What planning an application tells of the Applications among its objects. */
export interface Parental {
  readonly children: readonly Subject[];
}

const DEEPEST = 20;

export const applicationOf = ({ before, after }: Subject): Application => (after ?? before) as Application;
const keyOf = (subject: Subject): string => applicationKey(applicationOf(subject));
const idOf = (subject: Subject): string =>
  hashJson([keyOf(subject), subject.before?.spec ?? null, subject.after?.spec ?? null, subject.parent ?? null]);

/** A child that leaves one parent and joins another stays. */
const weight = ({ parent, after, adopted }: Subject): number => (adopted || (parent && after) ? 2 : parent ? 1 : 0);

/**
 * Plans the roots and, through them, all their descendants. What a parent says of a child overrides what the
 * cluster has, and may change what that child says of its own, so this repeats until nothing changes.
 */
export async function planFamily<T extends Parental>(
  roots: readonly Application[],
  plan: (subject: Subject) => Promise<T>,
): Promise<T[]> {
  const seen = new Map<string, Promise<T>>();
  const given = roots.map((root): Subject => ({ before: root, after: root }));
  let subjects = given;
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
    const next = new Map<string, Subject>();
    for (const subject of [...given, ...gone, ...results.flatMap(({ children }) => children)]) {
      const rival = next.get(keyOf(subject));
      if (!rival || weight(subject) > weight(rival)) next.set(keyOf(subject), subject);
    }
    const ids = new Set(subjects.map(idOf));
    if (next.size === subjects.length && [...next.values()].every((subject) => ids.has(idOf(subject)))) return results;
    subjects = [...next.values()];
  }
  throw new TercetError(
    `Applications are nested more than ${DEEPEST} deep, or keep changing each other. Leave one out with --exclude.`,
  );
}
