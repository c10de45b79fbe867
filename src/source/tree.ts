export interface TreeEntry {
  readonly name: string;
  /** A submodule shows as a directory, with its files. */
  readonly type: "file" | "directory" | "symlink";
  /** Changes whenever the content does: Git's object id. Absent where there is none, as in a working tree. */
  readonly id?: string;
  /** In bytes, for a file. */
  readonly size: number;
  readonly executable?: boolean;
}

/**
 * The files of one revision of a source. Paths are relative to its root ("" is the root), use `/`, hold no `.` or `..`,
 * and never pass through a symlink: callers resolve those.
 */
export interface SourceTree {
  /** Nothing if the path does not exist. */
  entry(path: string): Promise<TreeEntry | undefined>;
  /** The entries directly in a directory. */
  list(directory: string): Promise<readonly TreeEntry[]>;
  /** The content of files, in the order asked. A symlink's content is its target. */
  read(paths: readonly string[]): Promise<Buffer[]>;
}

/** One resolved revision of a source. Its files are fetched only when asked for. */
export interface Snapshot {
  /** A commit, a chart version or a digest. */
  readonly revision: string;
  /** Names the credentials that reach it. An exact revision opens with no request, so the cache must tell these apart. */
  readonly accessKey?: string;
  tree(): Promise<SourceTree>;
  /** Removes what `tree` put on disk. */
  release?(): Promise<void>;
}
