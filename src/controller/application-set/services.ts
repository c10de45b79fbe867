import type { Generations } from "../../engine/index.ts";
import type { ApplicationSet } from "../../model/index.ts";
import type { Services } from "../services.ts";
import type { ArgoSetController } from "./argo.ts";

/** What the work on every set shares. */
export interface SetServices extends Omit<Services, "sets"> {
  readonly generations: Generations;
  readonly argo: ArgoSetController;
  readonly sets: {
    get(key: string): ApplicationSet | undefined;
    all(): ApplicationSet[];
    /** Takes a version from the server, so that the next read sees it before the watch does. */
    remember(set: ApplicationSet): void;
  };
  /** Runs work on new Applications before any of them is compared, which would take most of the time. */
  beforeComparing<T>(keys: readonly string[], work: () => Promise<T>): Promise<T>;
}
