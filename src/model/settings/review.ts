import { messageOf } from "../errors.ts";
import { rowOf, SETTING_ROWS, type SettingRow, type SettingsData, type SettingsMap, valueIn } from "./settings.ts";
import { closestWord } from "../suggest.ts";

/** Something to know of a key. Values are never quoted: some are credentials. */
export interface Remark {
  /** The first three are a gap's severity. An `ineffective` key does not do what it seems to, under Argo CD either. */
  readonly kind: "refused" | "blocker" | "note" | "unreadable" | "ineffective" | "unknown";
  readonly message: string;
  readonly fix?: string;
}

const PLAIN_KEYS = SETTING_ROWS.map(({ pattern }) => pattern).filter((pattern) => !/[*{]/.test(pattern));

const ineffective = (message: string, fix?: string): Remark => ({ kind: "ineffective", message, ...(fix && { fix }) });

function ofValue(row: SettingRow, key: string, data: SettingsData): Remark | undefined {
  const { configMap, type, gap, treatment } = row;
  const text = data[key] ?? "";
  let value: unknown;
  try {
    value = valueIn(row, key, text);
  } catch (error) {
    return { kind: "unreadable", message: messageOf(error) };
  }
  const counted = treatment === "honoured" && type.surprise?.(text);
  if (counted) {
    const fix = `Its type is: ${type.name.replaceAll("`", "")}.`;
    return ineffective(`${configMap}: ${key} counts as ${counted} the way it is written, as in Argo CD.`, fix);
  }
  if (!gap || !(gap.when?.(value, data) ?? value !== valueIn(row, key))) return undefined;
  const consequence =
    gap.severity === "refused" ? " It would allow what this forbids, so it does not start with it." : "";
  return { kind: gap.severity, message: `${configMap}, ${key}: ${gap.what}${consequence}`, fix: gap.fix };
}

function ofKey(configMap: SettingsMap, key: string, data: SettingsData): Remark | undefined {
  const row = rowOf(key);
  if (row?.configMap === configMap) return ofValue(row, key, data);
  if (row?.treatment === "restricts nothing") return undefined;
  if (row) return ineffective(`${configMap}: ${key} is ignored here.`, `Move it to ${row.configMap}.`);
  const meant = closestWord(key, PLAIN_KEYS);
  if (meant) return ineffective(`${configMap}: ${key} is not a setting, and is ignored. Did you mean "${meant}"?`);
  return {
    kind: "unknown",
    message: `${configMap}: Tercet does not read ${key}, and cannot tell whether it restricts something.`,
    fix: "Argo CD 3.5 has no such key either. Remove it, once you know that nothing relies on it.",
  };
}

/** What a ConfigMap asks for that Tercet would not do, or cannot judge. */
export const reviewSettings = (configMap: SettingsMap, data: SettingsData): Remark[] =>
  Object.keys(data)
    .filter((key) => data[key]?.trim())
    .sort()
    .flatMap((key) => ofKey(configMap, key, data) ?? []);
