export type { MirrorGit } from "./mirror.ts";
export type { AnnotatedTag } from "./refs.ts";
export type { Commit, GitRepository } from "./repository.ts";
export type { GitRequest } from "./remote.ts";
export { GitStore, type GitStoreOptions } from "./store.ts";
export { commitWorkingTree, type Merged, mergeCommits } from "./merge.ts";
