import type { Validation } from "../api/index.ts";
import { checkApplication, checkApplicationFile, type Json } from "../model/index.ts";
import { withoutCredentials } from "./redact.ts";

/** Checks an Application, or the YAML text of one. It asks neither Git nor the cluster. */
export function validation(given: Json): Validation {
  const found = typeof given === "string" ? checkApplicationFile(given, "application.yaml") : checkApplication(given);
  const problems = found.problems.map((problem) => ({ ...problem, path: problem.path ?? [] }));
  return { valid: problems.every(({ severity }) => severity === "warning"), problems: withoutCredentials(problems) };
}
