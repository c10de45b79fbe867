import { sourceViolations } from "../../access/index.ts";
import type { Finding } from "../../api/index.ts";
import { findProject, type Home } from "../../home/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  checkApplication,
  type Json,
  parseJson,
  type ValidationIssue,
  sourcesOf,
} from "../../model/index.ts";
import { accessFor, refuseUnsupported } from "../../source/index.ts";
import { isUnsupported, refusalOf } from "./failure.ts";

/** The API server drops a misspelt field, so only the copy that kubectl keeps still shows it. */
function droppedFields(application: Application): ValidationIssue[] {
  try {
    const { problems } = checkApplication(parseJson(annotationOf(application, ANNOTATION.lastApplied) ?? "{}"));
    return problems.filter(({ message }) => message.includes("is not a known field"));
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
export function unsupportedIn(application: Application, home: Home): Finding[] {
  const [sources, project] = [sourcesOf(application.spec), findProject(home, application.spec.project)];
  return [
    ...refusalOf(() => refuseUnsupported({ application, sources })),
    ...(project ? sourceViolations(project, sources) : []),
    ...sources.flatMap(({ repoURL }) =>
      refusalOf(() => accessFor(repoURL, application.spec.project, home.repositories)),
    ),
  ]
    .filter(isUnsupported)
    .map((message) => ({ severity: "blocker", check: "unsupported", message }));
}
