import { globalProjectsOf } from "../access/index.ts";
import {
  exclusionOf,
  healthScriptFor,
  IN_CLUSTER,
  messageOf,
  type Settings,
  systemIgnoreRules,
  trackingOf,
} from "../model/index.ts";

const ANY_KIND = { group: "apps", kind: "Deployment" };

const READERS: readonly ((settings: Settings) => unknown)[] = [
  trackingOf,
  systemIgnoreRules,
  globalProjectsOf,
  (settings) => healthScriptFor(settings, ANY_KIND),
  (settings) => exclusionOf(settings, ANY_KIND, IN_CLUSTER.server),
];

/** What is wrong with the values that are parsed only on first use. */
export function settingsFaults(settings: Settings): string[] {
  const faults = READERS.flatMap((read) => {
    try {
      read(settings);
      return [];
    } catch (error) {
      return messageOf(error);
    }
  });
  return [...new Set(faults)];
}
