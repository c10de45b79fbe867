import type {
  Application,
  GeneratorKind,
  GeneratorOf,
  JsonObject,
  KubeObject,
  Path,
  Settings,
} from "../model/index.ts";
import type { RenderOptions } from "../template/index.ts";

/** What gave a set of parameters. */
export interface Origin {
  readonly generator: Exclude<GeneratorKind, "matrix" | "merge">;
  /** Where the generator is written, from the set's root. */
  readonly path: Path;
  /** Such as `apps/web`, `teams/red.yaml`, a cluster's name, `element 2` or `pull request 4`. */
  readonly item: string;
  /** For Git: where the folder or file `item` was read. */
  readonly repoURL?: string;
  readonly revision?: string;
}

export interface ParameterSet {
  readonly parameters: JsonObject;
  /** One for each generator of a matrix or a merge that had a part in it. */
  readonly origins: readonly Origin[];
}

export interface GeneratedApplication extends ParameterSet {
  /** Without the owner reference. */
  readonly application: Application;
  /** Whether its template asks for automated pruning, which a RollingSync does in its place. */
  readonly prunes: boolean;
}

export interface Generation {
  /** By name. A name may repeat: `changesFor` says which of them can be written. */
  readonly applications: readonly GeneratedApplication[];
  readonly warnings: readonly string[];
}

/** The files of one commit. Paths start at its root, which is "". */
export interface GitFiles {
  readonly revision: string;
  list(directory: string): Promise<readonly { name: string; type: "file" | "directory" | "symlink" }[]>;
  /** A symlink's content is its target. */
  read(paths: readonly string[]): Promise<Uint8Array[]>;
}

export interface GitQuestion {
  readonly repoURL: string;
  readonly revision: string;
  /** Whose credentials and signature keys count. A templated one is no project's name. */
  readonly project: string;
  readonly submodules: boolean;
}

export interface KnownCluster {
  readonly name: string;
  readonly server: string;
  readonly project: string;
  /** Its Secret's. Absent for the local cluster where it has none. */
  readonly metadata?: { readonly labels?: Record<string, string>; readonly annotations?: Record<string, string> };
}

export type HostQuestion = {
  [Kind in "pullRequest" | "scmProvider" | "plugin"]: { readonly kind: Kind; readonly generator: GeneratorOf<Kind> };
}["pullRequest" | "scmProvider" | "plugin"];

/** All that generators read. Each function gives a whole answer, or throws. */
export interface GeneratorInputs {
  readonly settings: Settings;
  /** For the template functions that need the time or chance. */
  readonly world: Pick<RenderOptions, "now" | "random">;
  /** Awaited between Applications, so that a large set does not hold up other work. */
  pause(): Promise<void> | void;
  clusters(): readonly KnownCluster[];
  git(question: GitQuestion): Promise<GitFiles>;
  /** The data of the generator's ConfigMap, and the objects of the kind that this names. */
  decisions(configMap: string): Promise<{ config: Record<string, string>; objects: readonly KubeObject[] }>;
  ask(question: HostQuestion): Promise<readonly JsonObject[]>;
}
