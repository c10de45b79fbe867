import { type FieldDetail, isDifference, type Json, type Reason } from "../../model/index.ts";
import { labelOf } from "./address.ts";
import type { Site } from "./site.ts";

/** What the merge made of one field, and why. */
export interface Decision {
  readonly site: Site;
  readonly reason: Reason;
  readonly detail?: FieldDetail;
  /** For a difference, the value after the sync. Absent where the sync deletes the field. */
  readonly wanted?: Json;
  /** For an ignored field. */
  readonly rule?: string;
  /** Shown in place of the site's values. */
  readonly shown?: Readonly<Partial<Record<"desired" | "lastApplied" | "live", Json>>>;
}

export const differs = ({ reason }: Decision): boolean => isDifference(reason);

/** Names a site across predictions for the same object. */
export const siteId = ({ address }: Site): string => labelOf(address);

export const isReplicas = ({ address }: Site): boolean =>
  address.length === 2 && address[0] === "spec" && address[1] === "replicas";
