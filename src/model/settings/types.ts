import { parseGoDuration } from "../duration.ts";

/** How a key's text becomes a value. Argo CD has several ways for one type, and each key keeps its own. */
export interface SettingType<T> {
  /** For the manual. */
  readonly name: string;
  /** For the error about text that does not fit, where `name` would not do. */
  readonly takes?: string;
  /** What an absent key stands for. */
  readonly default: string;
  /** Nothing where Argo CD fails on the text. */
  read(text: string): T | undefined;
  /** What the text counts as, where its author most likely meant something else. */
  surprise?(text: string): string | undefined;
}

/** Whether a setting or annotation holds one of Go's spellings of true. */
export const isTrue = (text: string | undefined): boolean => /^(?:true|True|TRUE|t|T|1)$/.test(text ?? "");

/** Text that is neither this nor `isTrue` is no boolean to Go. */
export const isFalse = (text: string | undefined): boolean => /^(?:false|False|FALSE|f|F|0)$/.test(text ?? "");

function flag(name: string, byDefault: boolean, read: (text: string) => boolean | undefined): SettingType<boolean> {
  const surprise = (text: string): string | undefined => {
    const opposite = read(text) ? /^(?:false|f|no|off|0)$/i : /^(?:true|t|yes|on|1)$/i;
    return opposite.test(text.trim()) ? String(read(text)) : undefined;
  };
  return { name, default: String(byDefault), read, surprise };
}

export const onlyTrue = flag("on only for `true`", false, (text) => text === "true");
export const onlyFalse = flag("off only for `false`", true, (text) => text !== "false");
export const trueOrEmpty = flag("off for anything but `true`", true, (text) => text === "" || text === "true");

/** `otherwise` is for text that is no boolean, which without it is an error. */
export const goFlag = (byDefault: boolean, otherwise?: boolean): SettingType<boolean> => ({
  ...flag(`Go boolean, else ${otherwise ?? "an error"}`, byDefault, (text) => {
    if (isTrue(text) || isFalse(text)) return isTrue(text);
    return otherwise ?? (text === "" ? byDefault : undefined);
  }),
  takes: "Go boolean",
});

export const anyCaseFlag = (byDefault: boolean): SettingType<boolean> =>
  flag("`true` or `false` in any case", byDefault, (text) =>
    /^(?:true|false)$/i.test(text) ? /^t/i.test(text) : byDefault,
  );

export const text = (byDefault = "", name = "text"): SettingType<string> => ({
  name,
  default: byDefault,
  read: (given) => given || byDefault,
});

/** Text that the spaces around it are no part of. */
export const word = (byDefault: string): SettingType<string> => ({
  ...text(byDefault),
  read: (given) => given.trim() || byDefault,
});

export const yaml = text("", "YAML");

export const oneOf = <T extends string>(byDefault: NoInfer<T>, choices: readonly T[]): SettingType<T> => ({
  name: choices.map((choice) => `\`${choice}\``).join(", "),
  default: byDefault,
  read: (given) => choices.find((choice) => choice === (given || byDefault)),
});

/** A key that is there but empty lists nothing. */
export const list = (byDefault = "", separator = ","): SettingType<string[]> => ({
  name: `list, with \`${separator}\``,
  default: byDefault,
  read: (given) => given.split(separator).flatMap((item) => item.trim() || []),
});

export const count = (byDefault: number): SettingType<number> => ({
  name: "whole number",
  default: String(byDefault),
  read: (given) => (given === "" ? byDefault : /^[+-]?\d+$/.test(given) ? Number(given) : undefined),
});

/** Text that `parse` does not take counts as the default. */
function lenient(name: string, byDefault: string, parse: (text: string) => number | undefined): SettingType<number> {
  return {
    name: `${name}, else the default`,
    default: byDefault,
    read: (given) => parse(given) ?? parse(byDefault),
    surprise: (given) => (given !== "" && parse(given) === undefined ? byDefault : undefined),
  };
}

export const lenientCount = (byDefault: number): SettingType<number> =>
  lenient("whole number", String(byDefault), (given) => (/^\+?\d+$/.test(given) ? Number(given) : undefined));

const SECONDS: Readonly<Record<string, number>> = { s: 1, m: 60, h: 3600, d: 86_400 };

function oneUnitSeconds(given: string): number | undefined {
  const [, amount, unit = ""] = /^(\d+)([smhd])$/.exec(given) ?? [];
  return amount ? Number(amount) * (SECONDS[unit] ?? 0) : undefined;
}

/** In seconds. */
export const oneUnitDuration = (byDefault: string): SettingType<number> =>
  lenient("a number and `s`, `m`, `h` or `d`", byDefault, oneUnitSeconds);

/** In seconds. */
export const duration = (byDefault: string): SettingType<number> =>
  lenient("Go duration, or days as `2d`", byDefault, (given) => {
    const ms = parseGoDuration(given);
    return ms === undefined ? oneUnitSeconds(given) : ms / 1000;
  });

function bytesIn(given: string): number | undefined {
  const [, amount, prefix = "", binary] = /^(\d+(?:\.\d+)?(?:[eE]\d+)?)(?:([kKMGTP])(i)?)?$/.exec(given) ?? [];
  const power = prefix ? "KMGTP".indexOf(prefix.toUpperCase()) + 1 : 0;
  return amount ? Number(amount) * (binary ? 1024 : 1000) ** power : undefined;
}

/** In bytes. */
export const size = (byDefault: string): SettingType<number> => ({
  name: "size, such as `10M` or `1Gi`",
  default: byDefault,
  read: (given) => bytesIn(given || byDefault),
});
