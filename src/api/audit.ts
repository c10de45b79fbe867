import * as z from "zod";
import { flag, list, object, text } from "./values.ts";
/** A rule, and where it holds. No namespace means everywhere. */
const placedRuleSchema = object("PlacedRule", {
  namespace: text.optional(),
  apiGroups: z.array(text).optional(),
  resources: z.array(text).optional(),
  resourceNames: z.array(text).optional(),
  nonResourceURLs: z.array(text).optional(),
  verbs: z.array(text),
});
export type PlacedRule = z.infer<typeof placedRuleSchema>;

/** An object that gives the credentials rights which the smaller role replaces. */
const oldBindingSchema = object("OldBinding", {
  kind: text,
  namespace: text.optional(),
  name: text,
  /** It names others too, so only this subject may be taken out of it. */
  shared: flag,
});
export type OldBinding = z.infer<typeof oldBindingSchema>;

/** What a cluster's credentials may do, against what its applications need. It holds no credential. */
export const clusterAuditSchema = object("ClusterAudit", {
  name: text,
  server: text,
  applications: list(text),
  /** `Insufficient` wins over `Excessive`. */
  verdict: z.enum(["Least", "Excessive", "Insufficient", "Unknown"]),
  /** Why the verdict is Unknown. */
  problem: text.optional(),
  user: text.optional(),
  /** What makes the credentials as good as an administrator's. */
  admin: text.optional(),
  excess: list(placedRuleSchema),
  missing: list(placedRuleSchema),
  /** The roles to swap in, for `kubectl apply`. */
  role: text.optional(),
  /** To remove after that. Absent where the credentials may not list bindings. */
  bindings: list(oldBindingSchema).optional(),
  warnings: list(text),
});
export type ClusterAudit = z.infer<typeof clusterAuditSchema>;
