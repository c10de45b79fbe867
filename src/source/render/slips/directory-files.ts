import { compileGlob, keyOf, type Limits, type ObjectKey, readManifests, unlessRefused } from "../../../model/index.ts";
import { ownTurn } from "../../../platform/index.ts";
import { childOf } from "../../paths.ts";
import type { WalkedFile } from "../files.ts";
import type { Job, LocatedSource } from "../job.ts";
import { hasNoEnding, spellingsOfEnding } from "./names.ts";

export const SKIP_MARKER = "+argocd:skip-file-rendering";
const LARGEST_WITHOUT_ENDING = 1024 * 1024;

/** What an `include` would match in other tools: a list without braces or with spaces, `./`, and `**` for no folder. */
export function looseGlob(pattern: string): (name: string) => boolean {
  const tidy = pattern.trim().replace(/\s*([{},])\s*/g, "$1");
  const listed = /\{.*\}/s.test(tidy) ? [tidy] : tidy.split(/[\s,;|{}]+/);
  const globs = listed.map((glob) => glob.replace(/(^|[{,])(?:\.?\/|\*\*\/)+/g, "$1").toLowerCase());
  const matchers = globs.map((glob) => compileGlob(glob));
  return (name) => matchers.some((matches) => matches(name.toLowerCase()));
}

/** The names that a file which is not read may have been meant to have. */
export const meantNames = (name: string): string[] => (hasNoEnding(name) ? [`${name}.yaml`] : spellingsOfEnding(name));

function objectsOf(job: Job, name: string, content: Buffer): ObjectKey[] | undefined {
  if (content.includes(SKIP_MARKER)) return [];
  // Without an ending it may be anything, such as a script with a manifest in it.
  if (hasNoEnding(name)) return (content.includes("apiVersion") && objectsUnread(content, job.limits)) || [];
  return meantNames(name)[0]?.endsWith(".jsonnet") ? undefined : objectsUnread(content, job.limits);
}

/** Notes the files that a slip leaves unread. One that holds no manifest does no harm. */
export async function noteUnreadFiles(
  job: Job,
  { files, directory }: LocatedSource,
  unread: readonly WalkedFile[],
  cureFor: (name: string) => string,
): Promise<void> {
  const small = unread.filter(
    ({ name, entry }) => entry.size <= (hasNoEnding(name) ? LARGEST_WITHOUT_ENDING : job.limits.fileBytes),
  );
  const contents = await files.read(small);
  for (const [index, { name }] of small.entries()) {
    await ownTurn();
    const objects = objectsOf(job, name, contents[index] as Buffer);
    const message = `"${childOf(directory, name)}" is not read: ${cureFor(name)}, or exclude it.`;
    if (objects?.length !== 0) job.slips.push({ message, objects });
  }
}

/** The objects of a file that is not read. Nothing where it looks like manifests, but does not read as such. */
function objectsUnread(content: Buffer, limits: Limits): ObjectKey[] | undefined {
  const keys = unlessRefused(() => readManifests(content, "", limits).map(({ object }) => keyOf(object)));
  return keys ?? (["apiVersion", "kind", "metadata"].every((key) => content.includes(key)) ? undefined : []);
}
