import type { LoggerOptions } from "../../server/index.ts";
import type { ClusterFlags } from "../flags/shared.ts";

export interface ServeFlags extends ClusterFlags {
  readonly listen: { readonly host: string; readonly port: number };
  readonly metricsListen?: ServeFlags["listen"];
  readonly interval: number;
  readonly leaseDuration: number;
  readonly readOnly?: boolean;
  readonly standby?: boolean;
  readonly insecure?: boolean;
  readonly allowLocalRepos?: boolean;
  readonly metricsApplicationLabels?: string[];
  readonly metricsApplicationConditions?: string[];
  readonly logLevel: LoggerOptions["level"];
  readonly logFormat?: LoggerOptions["format"];
}
