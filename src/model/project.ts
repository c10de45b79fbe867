import * as z from "zod";
import { ARGO_API_VERSION } from "./application/spec.ts";
import { flag, integer, metadata, struct, text, texts } from "./application/fields.ts";
import { destinationSchema } from "./application/schema.ts";

const kinds = z.array(struct({ group: z.string(), kind: z.string() })).optional();
const namedKinds = z.array(struct({ group: z.string(), kind: z.string(), name: text })).optional();
const tokens = z.array(struct({ iat: z.int(), exp: integer, id: text })).optional();

const syncWindow = struct({
  kind: text,
  schedule: text,
  duration: text,
  timeZone: text,
  applications: texts,
  namespaces: texts,
  clusters: texts,
  andOperator: flag,
  manualSync: flag,
  syncOverrun: flag,
  description: text,
});

const signaturePolicy = struct({
  repos: z.array(struct({ url: text })).optional(),
  gpg: struct({ mode: text, keys: texts }).optional(),
});

const spec = struct({
  description: text,
  sourceRepos: texts,
  sourceNamespaces: texts,
  destinations: z.array(destinationSchema).optional(),
  permitOnlyProjectScopedClusters: flag,
  destinationServiceAccounts: z
    .array(struct({ server: z.string(), namespace: text, defaultServiceAccount: z.string() }))
    .optional(),
  clusterResourceWhitelist: namedKinds,
  clusterResourceBlacklist: namedKinds,
  namespaceResourceWhitelist: kinds,
  namespaceResourceBlacklist: kinds,
  roles: z
    .array(struct({ name: z.string(), description: text, policies: texts, groups: texts, jwtTokens: tokens }))
    .optional(),
  syncWindows: z.array(syncWindow).optional(),
  orphanedResources: struct({
    warn: flag,
    ignore: z.array(struct({ group: text, kind: text, name: text })).optional(),
  }).optional(),
  signatureKeys: z.array(struct({ keyID: z.string() })).optional(),
  sourceIntegrity: struct({ git: struct({ policies: z.array(signaturePolicy).optional() }).optional() }).optional(),
});

export const projectSchema = struct({
  apiVersion: z.string(),
  kind: z.string(),
  metadata,
  spec,
  status: struct({ jwtTokensByRole: z.record(z.string(), struct({ items: tokens })).optional() }).optional(),
});

export type AppProject = z.infer<typeof projectSchema>;

/** The project that a new installation starts with. It allows every repository, destination and kind. */
export const defaultProject = (namespace: string): AppProject => ({
  apiVersion: ARGO_API_VERSION,
  kind: "AppProject",
  metadata: { name: "default", namespace },
  spec: {
    sourceRepos: ["*"],
    destinations: [{ server: "*", namespace: "*" }],
    clusterResourceWhitelist: [{ group: "*", kind: "*" }],
  },
});
