import { maskFor } from "../diff/index.ts";
import { DEFAULT_SETTINGS, isMarked, type KubeObject } from "../model/index.ts";

/** Text about an object, such as its health, may quote a decrypted value in it. */
export function withoutDecrypted<T extends { readonly message?: string } | undefined>(
  value: T,
  versions: readonly (KubeObject | undefined)[],
): T {
  if (!value?.message || !versions.some(isMarked)) return value;
  return { ...value, message: maskFor(versions, DEFAULT_SETTINGS).text(value.message) };
}
