import { compileGlob, type Slip } from "../../model/index.ts";
import type { Job, Located, ToolOutput } from "../job.ts";
import { ownTurn } from "../../platform/index.ts";
import { childOf } from "../paths.ts";
import type { RenderedObject } from "../types.ts";
import { evaluateJsonnet } from "./jsonnet.ts";

const MANIFEST_FILE = /\.(?:yaml|yml|json|jsonnet)$/;
const IN_ANY_CASE = new RegExp(MANIFEST_FILE, "i");
const SKIP_MARKER = "+argocd:skip-file-rendering";

const objectsIn = (content: Buffer, name: string, job: Job): RenderedObject[] =>
  job.manifests(content, name).map(({ object, line }) => ({ object, origin: `${name}:${line}` }));

const unreadFile = (name: string): Slip => ({
  message: `${name} is not read, as in Argo CD, because its extension is not in lower case. Rename it, or exclude it.`,
});

/** Plain manifests, read straight from the source's tree. */
export async function renderDirectory(job: Job, located: Located): Promise<ToolOutput> {
  const { source, files, directory } = located;
  const { recurse, include, exclude, disableExtensionFilter } = source.directory ?? {};
  const isIncluded = compileGlob(include || "*");
  const isExcluded = exclude ? compileGlob(exclude) : () => false;
  const candidates = await files.walk(directory, {
    depth: recurse ? Infinity : 0,
    wanted: (name) => (disableExtensionFilter || IN_ANY_CASE.test(name)) && isIncluded(name) && !isExcluded(name),
  });
  const isRead = ({ name }: { name: string }): boolean => disableExtensionFilter || MANIFEST_FILE.test(name);
  const chosen = candidates.filter(isRead);
  for (const file of candidates) if (!isRead(file)) job.slips.push(unreadFile(childOf(directory, file.name)));
  const contents = await files.read(chosen);
  const objects: RenderedObject[] = [];
  for (const [index, file] of chosen.entries()) {
    const [name, content] = [childOf(directory, file.name), contents[index] as Buffer];
    if (content.includes(SKIP_MARKER)) continue;
    // Parsing a large directory in one turn would hold up every other application.
    await ownTurn();
    const found = name.endsWith(".jsonnet") ? await evaluateJsonnet(job, located, name) : objectsIn(content, name, job);
    for (const object of found) objects.push(object);
  }
  return { objects };
}
