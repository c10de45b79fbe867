import type { Home } from "../../home/index.ts";
import type { Application, ApplicationSet } from "../../model/index.ts";
import type { Scripts } from "../../scripts/index.ts";
import type { Subject } from "./family.ts";
import type { PlanResult } from "./result.ts";
import type { SetPlanning } from "./sets.ts";

/** What a plan holds the merge against: a cluster, or the base's own renders. */
export interface Basis {
  readonly home: Home;
  readonly scripts: Scripts;
  readonly startedAt: number;
  readonly stored: readonly Application[];
  /** By their keys. Nothing where they cannot be listed. */
  readonly storedSets: ReadonlyMap<string, ApplicationSet> | undefined;
  /** What such a plan cannot know. */
  readonly warnings: readonly string[];
  readonly generate: SetPlanning["generate"];
  plan(subject: Subject): Promise<PlanResult>;
  close(): Promise<void>;
}
