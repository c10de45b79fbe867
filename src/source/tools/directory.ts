import { compileGlob, TercetError } from "../../model/index.ts";
import type { WalkedFile } from "../render/files.ts";
import type { Job, LocatedSource, ToolOutput } from "../render/job.ts";
import { childOf } from "../paths.ts";
import { looseGlob, meantNames, noteUnreadFiles } from "../render/slips/directory-files.ts";
import { hasNoEnding } from "../render/slips/names.ts";
import { readParts } from "./directory-parts.ts";

const MANIFEST_FILE = /\.(?:yaml|yml|json|jsonnet)$/;

/** A file that is read where it lies is not read again through a symlink. */
function withoutAliases(files: readonly WalkedFile[], directory: string): WalkedFile[] {
  const isDirect = ({ name, path }: WalkedFile): boolean => path === childOf(directory, name);
  const direct = new Set(files.filter(isDirect).map(({ path }) => path));
  return files.filter((file) => isDirect(file) || !direct.has(file.path));
}

/** The files to read. Those that only a slip leaves out are noted. */
async function chooseFiles(job: Job, located: LocatedSource): Promise<WalkedFile[]> {
  const { source, files, directory } = located;
  const { recurse, include, exclude, disableExtensionFilter } = source.directory ?? {};
  const [isIncluded, isNearlyIncluded] = [compileGlob(include || "*"), looseGlob(include || "*")];
  const isExcluded = exclude ? compileGlob(exclude) : () => false;
  const hasEnding = (name: string): boolean => disableExtensionFilter || MANIFEST_FILE.test(name);
  const isRead = (name: string): boolean => hasEnding(name) && isIncluded(name);
  const isNear = (name: string): boolean =>
    meantNames(name).some((meant) => (isIncluded(meant) || isNearlyIncluded(meant)) && !isExcluded(meant));
  const found = await files.walk(directory, {
    depth: recurse ? Infinity : 0,
    wanted: (name, isLink) => !isExcluded(name) && (isRead(name) || (isNear(name) && !(isLink && hasNoEnding(name)))),
    entersLink: (name) => !isExcluded(name) && !isExcluded(`${name}/`),
    onDangling: (name) => {
      if (!isRead(name) && !(recurse && hasNoEnding(name))) return;
      job.slips.push({ message: `"${childOf(directory, name)}" is a symlink to nothing. Correct it, or remove it.` });
    },
  });
  const unread = found.filter(({ name }) => !isRead(name));
  await noteUnreadFiles(job, located, unread, (name) =>
    hasEnding(name)
      ? `directory.include "${include}" just misses it. Correct that`
      : "its name must end in .yaml, .yml, .json or .jsonnet. Rename it",
  );
  return found.filter(({ name }) => isRead(name));
}

const SIZE_KEY = "reposerver.max.combined.directory.manifests.size";

function checkSize(job: Job, files: readonly WalkedFile[]): void {
  const most = job.settingValue(SIZE_KEY);
  const total = files.reduce((sum, { name, entry }) => sum + (name.endsWith(".jsonnet") ? 0 : entry.size), 0);
  if (most === 0 || total <= most) return;
  throw new TercetError(
    `The directory's manifests have ${total} bytes, and ${SIZE_KEY} in argocd-cmd-params-cm allows ${most}. Split the source, or raise that key.`,
  );
}

/** Plain manifests, read straight from the source's tree. */
export async function renderDirectory(job: Job, located: LocatedSource): Promise<ToolOutput> {
  const chosen = withoutAliases(await chooseFiles(job, located), located.directory);
  checkSize(job, chosen);
  located.files.checkSizes(chosen);
  return { parts: await readParts(job, located, chosen) };
}
