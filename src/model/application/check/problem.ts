import type { Path } from "../../json/json.ts";

/** Something wrong with an Application. The message starts with the field, so it can stand alone. */
export interface ValidationIssue {
  readonly severity: "error" | "warning";
  readonly path: Path;
  readonly message: string;
  readonly code?: "unknown-field";
}

/** `spec.sources[1].helm`, or `metadata.annotations["tercet.dev/hand-edits"]`. */
export const fieldName = (path: Path): string =>
  path
    .map((step) => (typeof step === "string" && /^[\w*-]+$/.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`))
    .join("")
    .replace(/^\./, "");

const problem =
  (severity: ValidationIssue["severity"]) =>
  (path: Path, what: string): ValidationIssue => ({
    severity,
    path,
    message: `${fieldName(path) || "The document"} ${what}`,
  });

export const error = problem("error");
export const warning = problem("warning");
