import { readPolicy } from "../../access/index.ts";
import type { Finding } from "../../api/index.ts";
import { settingsFaults } from "../../home/index.ts";
import {
  messageOf,
  type Remark,
  reviewSettings,
  type Settings,
  type SettingsData,
  type SettingsMap,
} from "../../model/index.ts";

const FINDINGS: Readonly<Record<Remark["kind"], Pick<Finding, "severity" | "check">>> = {
  refused: { severity: "blocker", check: "unsupported" },
  blocker: { severity: "blocker", check: "unsupported" },
  note: { severity: "note", check: "unsupported" },
  unreadable: { severity: "blocker", check: "setting" },
  ineffective: { severity: "problem", check: "setting" },
  unknown: { severity: "unchecked", check: "setting" },
};

/** What a ConfigMap of Argo CD asks for that Tercet would not do, or cannot judge. */
export const keyFindings = (configMap: SettingsMap, data: SettingsData): Finding[] =>
  reviewSettings(configMap, data).map(({ kind, ...words }) => ({ ...FINDINGS[kind], ...words }));

function policyFaults(policy: SettingsData): readonly string[] {
  try {
    return readPolicy(policy).rules.faults;
  } catch (error) {
    return [messageOf(error)];
  }
}

/** The settings that Tercet reads, and cannot make sense of. */
export function refusedSettings(settings: Settings, policy: SettingsData): Finding[] {
  const faults = [...settingsFaults(settings), ...policyFaults(policy)];
  return faults.map((message) => ({ severity: "blocker", check: "setting", message }));
}
