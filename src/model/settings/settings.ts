import { TercetError } from "../errors.ts";
import { ceilingOf, DEFAULT_LIMITS, type Limits } from "../limits.ts";
import { compileGlob } from "../glob.ts";
import { SETTING_KEYS } from "./keys.ts";
import type { SettingKey, SettingsData } from "./treatments.ts";
import { didYouMean } from "../suggest.ts";

export type { SettingsData } from "./treatments.ts";
export { isFalse, isTrue } from "./types.ts";

/** argocd-cm, with argocd-cmd-params-cm's keys beside its own. Each folder reads the keys of its subject, with `setting`. */
export interface Settings {
  readonly data: SettingsData;
  readonly limits: Limits;
}

export type SettingsMap = keyof typeof SETTING_KEYS;
type Keys = (typeof SETTING_KEYS)["argocd-cm"] &
  (typeof SETTING_KEYS)["argocd-cmd-params-cm"] &
  (typeof SETTING_KEYS)["argocd-rbac-cm"];
export type SettingName = keyof Keys;
export type SettingValue<K extends SettingName> = Keys[K] extends SettingKey<infer T> ? T : never;

export interface SettingRow extends SettingKey {
  readonly configMap: SettingsMap;
  /** The key, or its glob. */
  readonly pattern: string;
}

export const SETTING_ROWS: readonly SettingRow[] = Object.entries(SETTING_KEYS).flatMap(([configMap, keys]) =>
  Object.entries<SettingKey>(keys).map(([pattern, row]) => ({ ...row, configMap: configMap as SettingsMap, pattern })),
);

const byPattern = new Map(SETTING_ROWS.map((row) => [row.pattern, row]));

/** Nothing for a key that neither Argo CD nor Tercet has. */
export const rowOf = (key: string): SettingRow | undefined =>
  byPattern.get(key) ?? SETTING_ROWS.find(({ pattern }) => compileGlob(pattern)(key));

/** It throws where Argo CD fails on the text. The text is not quoted: it may be a credential in the wrong place. */
export function valueIn({ configMap, type }: SettingRow, key: string, text: string = type.default): unknown {
  const value = type.read(text);
  if (value !== undefined) return value;
  throw new TercetError(
    `${configMap}: ${key} cannot be read. It takes: ${type.takes ?? type.name.replaceAll("`", "")}.`,
  );
}

/** A key's value as Argo CD reads it, or its default. `name` fills the `*` of a family of keys. */
export function setting<K extends SettingName>(data: SettingsData, pattern: K, name = ""): SettingValue<K> {
  const key = pattern.replace("*", () => name);
  return valueIn(byPattern.get(pattern) as SettingRow, key, data[key]) as SettingValue<K>;
}

/** A key's text, or its default's. The two differ where an empty key lists nothing. */
export const settingText = (data: SettingsData, key: string): string => data[key] ?? rowOf(key)?.type.default ?? "";

/** As in Argo CD, a key counts only in its own ConfigMap. */
export function settingsData(main: SettingsData, parameters: SettingsData): SettingsData {
  const own = (configMap: SettingsMap, data: SettingsData): [string, string | undefined][] =>
    Object.entries(data).filter(([key]) => (rowOf(key)?.configMap ?? configMap) === configMap);
  return Object.fromEntries([...own("argocd-cmd-params-cm", parameters), ...own("argocd-cm", main)]);
}

/** The limits that Argo CD's own keys set. */
function inheritedLimits(data: SettingsData): Record<string, number> {
  const limits: Record<string, number> = {};
  for (const [key, text] of Object.entries(data)) {
    const row = text ? rowOf(key) : undefined;
    if (!row?.limit) continue;
    const [name, unit] = row.limit;
    const value = Number(valueIn(row, key, text)) * unit;
    if (value > 0 || valueIn(row, key) !== 0) limits[name] = Math.min(value, limits[name] ?? ceilingOf(name));
  }
  return limits;
}

const LIMIT_PREFIX = "tercet.limits.";

export function readSettings(data: Settings["data"]): Settings {
  const limits: Record<string, number> = { ...DEFAULT_LIMITS, ...inheritedLimits(data) };
  for (const [key, text] of Object.entries(data)) {
    if (!key.startsWith(LIMIT_PREFIX)) continue;
    const name = key.slice(LIMIT_PREFIX.length);
    if (!Object.hasOwn(limits, name)) {
      throw new TercetError(`argocd-cm: ${key} is not a limit.${didYouMean(name, Object.keys(limits))}`);
    }
    if (!(Number(text) > 0)) throw new TercetError(`argocd-cm: ${key} is "${text}". Give a number above 0.`);
    if (Number(text) > ceilingOf(name))
      throw new TercetError(`argocd-cm: ${key} is "${text}". Give at most ${ceilingOf(name)}.`);
    limits[name] = Number(text);
  }
  return { data, limits: limits as Limits };
}

export const DEFAULT_SETTINGS: Settings = readSettings({});

/** Parses part of the settings once for each version of them. */
export function fromSettings<T>(parse: (settings: Settings) => T): (settings: Settings) => T {
  const parsed = new WeakMap<Settings, T>();
  return (settings) => {
    if (!parsed.has(settings)) parsed.set(settings, parse(settings));
    return parsed.get(settings) as T;
  };
}
