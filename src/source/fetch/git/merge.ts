// The commits made here lie only in the cache's mirror, where no reference names them and git soon drops them.
import { cp, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { lacksFlag, TercetError } from "../../../model/index.ts";
import { runProgram } from "../../../platform/index.ts";
import { someOf } from "../../../sync/index.ts";
import type { MirrorGit } from "./mirror.ts";

export interface Merged {
  readonly commit: string;
  /** How many commits of the base the other side lacks. */
  readonly behind: number;
}

/** Fixed, so that one merge always has one name, and its renders are found in the cache. */
const SIGNATURE = Object.fromEntries(
  ["AUTHOR", "COMMITTER"].flatMap((role) => [
    [`GIT_${role}_NAME`, "Tercet"],
    [`GIT_${role}_EMAIL`, "tercet@example.invalid"],
    [`GIT_${role}_DATE`, "2000-01-01T00:00:00Z"],
  ]),
);
const SEARCHED_COMMITS = "--max-count=100000";
const LOCAL_GIT_MS = 120_000;

async function bytes(git: MirrorGit, ...call: Parameters<MirrorGit>): Promise<Buffer> {
  const { code, stdout, stderr } = await git(...call);
  if (code !== 0) throw new TercetError(`git ${call[0][0]} failed: ${stderr.trim()}`);
  return stdout;
}

const output = async (...call: Parameters<typeof bytes>): Promise<string> => (await bytes(...call)).toString().trim();

const commitOf = (git: MirrorGit, tree: string, parents: readonly string[]): Promise<string> =>
  output(git, ["commit-tree", "-m", "Plan", ...parents.flatMap((parent) => ["-p", parent]), tree], { env: SIGNATURE });

/** What `base` would hold once `head` is merged into it. `what` names that merge in errors. */
export async function mergeCommits(git: MirrorGit, base: string, head: string, what: string): Promise<Merged> {
  const counts = await output(git, ["rev-list", "--left-right", "--count", `${base}...${head}`]);
  const [behind = 0, ahead = 0] = counts.split("\t").map(Number);
  if (behind === 0 || ahead === 0) return { commit: ahead === 0 ? base : head, behind };
  const flags = ["--write-tree", "--name-only", "--no-messages", "-z"];
  const { code, stdout, stderr } = await git(["merge-tree", ...flags, base, head]);
  const [tree, ...conflicts] = stdout.toString().split("\0").filter(Boolean);
  if (code === 0 && tree) return { commit: await commitOf(git, tree, [base, head]), behind };
  if (code === 1 && tree) {
    throw new TercetError(
      `Cannot merge ${what}: there are conflicts in ${someOf(conflicts, ", ", 10)}. Resolve them first.`,
    );
  }
  const cause = lacksFlag(stderr) ? "that takes git 2.38 or later. Upgrade git, or rebase first." : stderr.trim();
  throw new TercetError(`Cannot merge ${what}: ${cause}`);
}

/** Runs git in the user's clone, with the user's configuration. */
const gitIn =
  (folder: string): MirrorGit =>
  async (args, options) => {
    const env = { ...process.env, ...options?.env };
    const result = await runProgram("git", args, { cwd: folder, env, timeoutMs: LOCAL_GIT_MS });
    if (result.ended === "exit") return result;
    throw new TercetError(`git ${args[0]} did not finish in ${folder}: ${result.ended}.`);
  };

/** All that `git add --all` would commit, as a patch on a commit. The clone's index and objects stay as they are. */
async function patchSince(root: string, since: string, scratch: string): Promise<Buffer> {
  const git = gitIn(root);
  const own = async (name: string): Promise<string> =>
    resolve(root, await output(git, ["rev-parse", "--git-path", name]));
  const env = {
    GIT_INDEX_FILE: join(scratch, "index"),
    GIT_OBJECT_DIRECTORY: join(scratch, "objects"),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(await own("objects")),
  };
  await mkdir(env.GIT_OBJECT_DIRECTORY);
  // The index knows which ignored files are tracked, and what a sparse checkout leaves out. Git tells a fresh edit
  // by the index's own time, so the copy must keep that.
  await cp(await own("index"), env.GIT_INDEX_FILE, { preserveTimestamps: true });
  await output(git, ["add", "--all"], { env });
  const tree = await output(git, ["write-tree"], { env });
  return bytes(git, ["diff-tree", "-r", "-p", "--binary", "--full-index", since, tree], { env });
}

/** A commit in the mirror with the files of a working tree, on top of the last commit that it shares with `base`. */
export async function commitWorkingTree(git: MirrorGit, base: string, root: string): Promise<string> {
  const [theirs, ours] = await Promise.all([
    output(git, ["rev-list", SEARCHED_COMMITS, base]),
    output(gitIn(root), ["rev-list", SEARCHED_COMMITS, "--topo-order", "--ignore-missing", "HEAD", "--"]),
  ]);
  const known = new Set(theirs.split("\n"));
  const shared = ours.split("\n").find((sha) => known.has(sha));
  if (!shared) {
    throw new TercetError(
      `${root} shares no commit with the base branch. In a shallow clone, run "git fetch --unshallow", or use --revision.`,
    );
  }
  const scratch = await mkdtemp(join(tmpdir(), "tercet-plan-"));
  try {
    const input = await patchSince(root, shared, scratch);
    if (input.length === 0) return shared;
    const env = { GIT_INDEX_FILE: join(scratch, "mirror-index") };
    await output(git, ["read-tree", shared], { env });
    await output(git, ["apply", "--cached", "--whitespace=nowarn"], { env, input });
    return await commitOf(git, await output(git, ["write-tree"], { env }), [shared]);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
