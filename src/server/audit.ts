import { attempt, displayUrl, type Json, stringAt } from "../model/index.ts";

/** What a call has done, and to what. It holds names only: a body may carry a password. */
export interface Audited {
  readonly action: string;
  readonly object: string;
  /** Of an application's object that the call is about. */
  readonly resource?: string;
}

const VERBS: Readonly<Record<string, string>> = { POST: "create", PUT: "update", PATCH: "update", DELETE: "delete" };

/** Where a body names what it creates. */
const NAMES = [
  "metadata.name",
  "project.metadata.name",
  "applicationset.metadata.name",
  "repo",
  "url",
  "server",
  "name",
];

/** `name` is a call's verb and path, such as `POST /api/v1/applications/shop/sync`. */
export function audited(name: string, search: URLSearchParams, json: Json | undefined): Audited {
  const [verb = "", path = ""] = name.split(" ");
  const parts = path.replace(/^\/api\/(?:tercet\/)?v1\//, "").split("/");
  const [kind = "", id, ...below] = path === "/api/v1/account/password" ? ["account", undefined, "password"] : parts;
  const given = (field: string): string | undefined => search.get(field) || stringAt(json, ...field.split("."));
  const inBody = NAMES.map((field) => stringAt(json, ...field.split("."))).find(Boolean);
  const named =
    id === undefined ? (inBody ?? given("keyID") ?? given("hostNamePattern")) : attempt(() => decodeURIComponent(id));
  const namespace = given("appNamespace") ?? given("appsetNamespace") ?? given("metadata.namespace");
  const what = VERBS[verb] ?? verb;
  const isAction = below[0] === "resource" && below[1] === "actions";
  const deed = isAction ? `action/${given("action") ?? (typeof json === "string" ? json : "")}` : below.join("/");
  const changesPart = verb !== "POST" || deed === "resource";
  return {
    action: !deed ? what : changesPart ? `${verb === "POST" ? "update" : what} ${deed}` : deed,
    object: [kind, namespace, named && displayUrl(named)].filter(Boolean).join("/"),
    ...(below[0] === "resource" && {
      resource: `${given("group") ?? ""}:${given("kind")}:${given("namespace") ?? ""}/${given("resourceName")}`,
    }),
  };
}
