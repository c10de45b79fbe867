import {
  ANNOTATION,
  applyMergePatch,
  isObject,
  type Json,
  jsonEqual,
  type JsonObject,
  own,
  setOwn,
} from "../../model/index.ts";
import { codec } from "./protocol.ts";

/** The methods with which a client writes back a spec that it has read: where the request has it, and how to `Get` it. */
export const WRITE_BACKS: Readonly<Record<string, { type: string; spec: string; query: Record<string, string> }>> = {
  "application.ApplicationService/Update": {
    type: "ApplicationSpec",
    spec: "application.spec",
    query: { name: "application.metadata.name", appNamespace: "application.metadata.namespace" },
  },
  "application.ApplicationService/UpdateSpec": {
    type: "ApplicationSpec",
    spec: "spec",
    query: { name: "name", appNamespace: "appNamespace" },
  },
  "project.ProjectService/Update": {
    type: "AppProjectSpec",
    spec: "project.spec",
    query: { name: "project.metadata.name" },
  },
};

function merged(stored: Json | undefined, seen: Json | undefined, sent: Json | undefined): Json | undefined {
  if (jsonEqual(seen, sent)) return stored;
  if (Array.isArray(stored) && Array.isArray(seen) && Array.isArray(sent) && stored.length === seen.length) {
    return sent.map((item, at) => {
      const same = jsonEqual(seen[at], item) ? at : seen.findIndex((each) => jsonEqual(each, item));
      const from = same < 0 && sent.length === seen.length ? at : same;
      return merged(stored[from], seen[from], item) ?? item;
    });
  }
  if (!isObject(stored) || !isObject(seen) || !isObject(sent)) return sent;
  const result: JsonObject = {};
  for (const key of new Set([...Object.keys(stored), ...Object.keys(sent)])) {
    const value = merged(own(stored, key), own(seen, key), own(sent, key));
    if (value !== undefined) setOwn(result, key, value);
  }
  return result;
}

/**
 * The stored spec with what the client has changed. A message cannot hold an empty list, a false, or a field of a later
 * version, and these may matter: `namespaceResourceWhitelist: []` allows no kind, and a project without it allows all.
 */
export const withUnseen = (type: string, stored: Json, sent: Json): Json =>
  merged(stored, codec.decode(type, codec.encode(type, stored)), sent) ?? sent;

/** After an update, Terraform waits for a new `reconciledAt`. Only news or a refresh brings one. */
export const withRefresh = (method: string, request: JsonObject): JsonObject =>
  method === "application.ApplicationService/Update" && request.application
    ? (applyMergePatch(request, {
        application: { metadata: { annotations: { [ANNOTATION.refresh]: "normal" } } },
      }) as JsonObject)
    : request;
