import { type Json, own, type Path, toPointer } from "../../model/index.ts";

/** A list item, named so that it can be found again in another version of its list. */
export interface ItemStep {
  /** In the live list, or else in Git's. */
  readonly index: number;
  readonly label: string;
  /** Picks the item in a jq path, such as `[] | select(.name == "web")`. Absent where only its index names it. */
  readonly selector?: string;
  /** Its index in a list, or -1. */
  readonly find: (list: readonly Json[]) => number;
}

/** The way from an object's root to a field. */
export type Address = readonly (string | ItemStep)[];

/** The indexes and value that an address has in one version of the object. */
export function locate(root: Json | undefined, address: Address): { path: Path; value: Json | undefined } {
  let value = root;
  const path = address.map((step) => {
    if (typeof step === "string") {
      value = own(value, step);
      return step;
    }
    const index = Array.isArray(value) ? step.find(value) : -1;
    value = Array.isArray(value) ? value[index] : undefined;
    return index;
  });
  return { path, value };
}

export const pointerOf = (address: Address): string =>
  toPointer(address.map((step) => (typeof step === "string" ? step : step.index)));

const isPlainKey = (key: string): boolean => /^[A-Za-z_]\w*$/.test(key);

/** `spec.containers[web].image`, or `metadata.labels["app.kubernetes.io/name"]`. */
export function labelOf(address: Address): string {
  const parts = address.map((step) => {
    if (typeof step !== "string") return `[${step.label}]`;
    return /^[\w-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`;
  });
  return parts.join("").replace(/^\./, "");
}

/** A jq path that picks list items by name; nothing where a JSON pointer says the same. */
export function jqPathOf(address: Address): string | undefined {
  if (address.every((step) => typeof step === "string" || !step.selector)) return undefined;
  return address.reduce<string>((text, step) => {
    const start = text === "" || text.endsWith(")") ? `${text}${text && " | "}.` : undefined;
    if (typeof step !== "string") return (start ?? text) + (step.selector ?? `[${step.index}]`);
    return isPlainKey(step) ? `${start ?? `${text}.`}${step}` : `${start ?? text}[${JSON.stringify(step)}]`;
  }, "");
}
