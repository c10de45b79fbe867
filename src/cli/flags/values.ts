// The parsers of flags' values.
import { InvalidArgumentError } from "commander";
import { isNamespaceName, parseDuration } from "../../model/index.ts";

/** Parses a flag's value into milliseconds. */
export function durationFlag(text: string): number {
  const ms = parseDuration(text);
  if (ms === undefined) throw new InvalidArgumentError("Write a duration such as 90s, 5m or 1h30m.");
  return ms;
}

/** An unset variable in a script must not quietly stand for the default. */
export function filled(text: string): string {
  if (text === "") throw new InvalidArgumentError("It is empty.");
  return text;
}

/** For a flag that may be given several times. */
export const repeated =
  <T>(parse: (text: string) => T) =>
  (text: string, earlier: readonly T[] = []): T[] => [...earlier, parse(text)];

export function integerFlag(text: string): number {
  if (!/^-?\d{1,15}$/.test(text)) throw new InvalidArgumentError("Write a whole number.");
  return Number(text);
}

export type Pair = readonly [name: string, value: string];

export function pairFlag(text: string): Pair {
  const [, name, value = ""] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write NAME=VALUE.");
  return [name, value];
}

export function namespaceFlag(text: string): string {
  if (isNamespaceName(text)) return text;
  throw new InvalidArgumentError('A namespace\'s name has lower-case letters, digits and "-".');
}

export interface AccountFlag {
  readonly namespace?: string;
  readonly name: string;
}

/** `NAMESPACE/NAME`, or `NAME`. */
export function accountFlag(text: string): AccountFlag {
  const [, namespace, name] = /^(?:([^/]*)\/)?([a-z\d](?:[a-z\d.-]{0,200}[a-z\d])?)$/.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError("Write NAMESPACE/NAME, such as kube-system/deployer.");
  return { namespace: namespace === undefined ? undefined : namespaceFlag(namespace), name };
}
