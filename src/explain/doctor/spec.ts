import type { Finding } from "../../api/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  checkApplication,
  type Json,
  messageOf,
  parseJson,
  problemOf,
  sourcesOf,
  type ValidationIssue,
} from "../../model/index.ts";
import { refuseUnsupported } from "../../source/index.ts";
import { refusalOf } from "./failure.ts";

/** The API server drops a misspelt field, so only the copy that kubectl keeps still shows it. */
function droppedFields(application: Application): ValidationIssue[] {
  try {
    const { problems } = checkApplication(parseJson(annotationOf(application, ANNOTATION.lastApplied) ?? "{}"));
    return problems.filter(({ code }) => code === "unknown-field");
  } catch {
    return [];
  }
}

/** Misspelt and misplaced fields and options. */
export function specWarnings(application: Application): Finding[] {
  const problems = [...checkApplication(application as Json).problems, ...droppedFields(application)];
  return problems
    .filter(({ severity }) => severity === "warning")
    .map(({ path, message }) => ({
      severity: "problem",
      check: path[1] === "ignoreDifferences" ? "ignore-rule" : "option",
      message,
    }));
}

/** Everything unsupported that shows without Git or the destination. A render would stop at the first. */
export function unsupportedIn(application: Application): Finding[] {
  return refusalOf(() => refuseUnsupported({ application, sources: sourcesOf(application.spec) }))
    .filter((error) => problemOf(error)?.code === "unsupported")
    .map((error) => ({ severity: "blocker", check: "unsupported", message: messageOf(error) }));
}
