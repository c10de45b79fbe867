import { createHash } from "node:crypto";
import { TercetError } from "../../../model/index.ts";
import { timeSlices } from "../../../platform/index.ts";
import type { TreeEntry } from "../../tree.ts";

export interface GitEntry extends TreeEntry {
  readonly id: string;
  /** A directory's entries by name. A submodule has none here: its id is a commit of another repository. */
  readonly children?: Map<string, GitEntry>;
}

/** Every file of one commit. */
export interface Listing {
  readonly root: GitEntry;
  readonly count: number;
}

const RECORD = /^(\d+) (\w+) ([\da-f]+) +(\S+)\t/;
// git itself never commits these, and on disk they would lead out of a checkout or into its configuration.
const UNSAFE_NAME = /^(?:\.{0,2}|\.git)$/i;

/** Reads the output of `git ls-tree -r -t -l -z`. Gives nothing if an object is missing from the mirror. */
export async function parseListing(output: Buffer, shown: string): Promise<Listing | undefined> {
  const top = new Map<string, GitEntry>();
  const directories = new Map([["", top]]);
  const [rootHash, slice] = [createHash("sha1"), timeSlices()];
  let count = 0;
  for (let start = 0, end = output.indexOf(0); end >= 0; start = end + 1, end = output.indexOf(0, start)) {
    const record = output.toString("utf8", start, end);
    const [head = "", mode, kind, id = "", size] = RECORD.exec(record) ?? [];
    if (kind === "blob" && !(Number(size) >= 0)) return undefined;
    const path = record.slice(head.length);
    const name = path.slice(path.lastIndexOf("/") + 1);
    const siblings = directories.get(path.slice(0, -name.length));
    if (!siblings || siblings.has(name) || UNSAFE_NAME.test(name)) {
      throw new TercetError(
        `${shown}: the commit holds the unsafe or repeated path ${JSON.stringify(path)}. Remove it from the repository.`,
      );
    }
    const children = kind === "tree" ? new Map<string, GitEntry>() : undefined;
    const type = kind !== "blob" ? "directory" : mode === "120000" ? "symlink" : "file";
    const rarely = { ...(children && { children }), ...(mode === "100755" && { executable: true }) };
    siblings.set(name, { name, type, id, size: Number(size) || 0, ...rarely });
    if (children) directories.set(`${path}/`, children);
    if (siblings === top) rootHash.update(`${record}\0`);
    if (++count % 1000 === 0) await slice();
  }
  return { root: { name: "", type: "directory", id: rootHash.digest("hex"), size: 0, children: top }, count };
}
