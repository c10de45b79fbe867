import { RequestRefused, type Validation } from "../api/index.ts";
import { isStatus, UnreachableError } from "../cluster/index.ts";
import {
  checkApplication,
  checkApplicationFile,
  DEFAULT_LIMITS,
  isObject,
  type Json,
  JSON_MEASURES,
  jsonExcess,
  type JsonObject,
  stringAt,
  TercetError,
  tryParseJson,
} from "../model/index.ts";
import { textWithoutCredentials, withoutCredentials } from "./redact.ts";

type Reason = RequestRefused["reason"];

const BY_STATUS: Readonly<Record<number, Reason>> = { 400: "invalid", 403: "denied", 404: "missing", 422: "invalid" };

/** The kind of refusal that a failure amounts to. */
export function reasonOf(error: TercetError, otherwise: Reason): Reason {
  if (error instanceof RequestRefused) return error.reason;
  if (error instanceof UnreachableError) return "unavailable";
  if (!isStatus(error)) return otherwise;
  if (error.code === 409) return error.reason === "AlreadyExists" ? "exists" : "conflict";
  return BY_STATUS[error.code] ?? "unknown";
}

/** Gives every failure that a user can act on a status, and takes the credentials out of its message. */
export async function refusing<T>(otherwise: Reason, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof TercetError)) throw error;
    const { cause, fix, code } = error.problem;
    throw new RequestRefused(reasonOf(error, otherwise), textWithoutCredentials(cause), {
      code,
      fix: fix && textWithoutCredentials(fix),
    });
  }
}

const isStep = (step: Json): step is JsonObject =>
  (["copy", "move"].includes(stringAt(step, "op") ?? "") ? ["path", "from"] : ["path"]).every((field) =>
    stringAt(step, field)?.startsWith("/"),
  );

/** The steps of a JSON patch, or the object of any other kind. No error quotes it, since it may hold a secret. */
export function parsePatch(text: string, type: string): JsonObject | JsonObject[] {
  const excess = jsonExcess(text, DEFAULT_LIMITS);
  if (excess)
    throw new RequestRefused("invalid", `The patch's ${JSON_MEASURES[excess]} is over ${DEFAULT_LIMITS[excess]}.`);
  const patch = tryParseJson(text);
  if (patch === undefined) throw new RequestRefused("invalid", "The patch is not valid JSON.");
  if (type !== "json" && isObject(patch)) return patch;
  if (type === "json" && Array.isArray(patch) && patch.every(isStep)) return patch;
  throw new RequestRefused(
    "invalid",
    "A JSON patch is a list of {op, path}, and a merge patch is an object. Check patchType.",
  );
}

/** Checks an Application or a set, or their YAML text. It asks neither Git nor the cluster. */
export async function validation(given: Json): Promise<Validation> {
  const text = typeof given === "string" ? given : undefined;
  const hasSet = /ApplicationSet/i.test(text ?? stringAt(given, "kind") ?? "");
  const checkSet = hasSet ? (await import("../appset/index.ts")).checkSet : undefined;
  const found =
    text === undefined
      ? (checkSet ?? checkApplication)(given)
      : checkApplicationFile(text, "application.yaml", checkSet);
  const problems = found.problems.map((problem) => ({ ...problem, path: problem.path ?? [] }));
  return { valid: problems.every(({ severity }) => severity === "warning"), problems: withoutCredentials(problems) };
}
