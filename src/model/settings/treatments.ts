// What Tercet can do with a key: the kinds of row in keys.ts.
import type { Limits } from "../limits.ts";
import { type SettingType, text } from "./types.ts";

export type SettingsData = Readonly<Record<string, string | undefined>>;

/** Something that a value asks for, and Tercet does not do. */
export interface Gap<T> {
  /** `refused` keeps a server from starting: to go on would allow what the value forbids. */
  readonly severity: "refused" | "blocker" | "note";
  /** Without it, any value but the default asks for it. */
  when?(value: T, data: SettingsData): boolean;
  readonly what: string;
  readonly fix?: string;
}

export interface SettingKey<T = unknown> {
  readonly treatment: "honoured" | "refused" | "restricts nothing";
  readonly type: SettingType<T>;
  readonly meaning: string;
  readonly gap?: Gap<T>;
  /** The limit that it sets, unless `tercet.limits` does, and the size of its unit there. A default of zero sets none. */
  readonly limit?: readonly [name: keyof Limits, unit: number];
}

type More<T> = Pick<SettingKey<T>, "gap" | "limit">;

export const honoured = <T>(type: SettingType<T>, meaning: string, more?: More<T>): SettingKey<T> => ({
  treatment: "honoured",
  type,
  meaning,
  ...more,
});

export const refused = <T>(type: SettingType<T>, meaning: string, gap: Omit<Gap<T>, "severity">): SettingKey<T> => ({
  treatment: "refused",
  type,
  meaning,
  gap: { ...gap, severity: "refused" },
});

/** It turns on or tunes something that Tercet lacks, and its users would notice. */
export const lacking = <T>(type: SettingType<T>, gap: Gap<T>): SettingKey<T> => ({
  treatment: "restricts nothing",
  type,
  meaning: gap.what,
  gap,
});

export const needless = (meaning: string): SettingKey<string> => ({
  treatment: "restricts nothing",
  type: text(),
  meaning,
});
