import type { GitFiles, GitQuestion } from "../../appset/index.ts";
import type { Cluster } from "../../cluster/index.ts";
import type { Home } from "../../home/index.ts";

/** Where and how fresh a set's generators read. */
export interface SetReading {
  readonly home: Home;
  /** The cluster that holds the set. List and Git generators need none. */
  readonly local?: Cluster;
  /** An answer from Git will do if it is from this time or later. */
  readonly notBefore: number;
  /** The same for hosts, plugins and decision resources. Without it, `notBefore`. */
  readonly outsideNotBefore?: number;
  /** A commit of the mirror, such as a plan's merge, to read in place of the generator's revision. */
  revisionOf?(question: GitQuestion): Promise<string | undefined>;
  /** Files, such as a working tree's, to read in place of a repository. */
  filesOf?(question: GitQuestion): Promise<GitFiles | undefined>;
  readonly signal?: AbortSignal;
}
