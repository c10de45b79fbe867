import { DEFAULT_LIMITS } from "../../limits.ts";
import { FileError } from "../../yaml/fault.ts";
import { locateManifests } from "../../yaml/manifests.ts";
import { checkApplication } from "./check.ts";
import type { ValidationIssue } from "./problem.ts";
import type { Application } from "../types.ts";

export interface CheckedFile {
  /** The valid ones. */
  readonly applications: Application[];
  readonly problems: (Pick<ValidationIssue, "severity" | "message"> & {
    readonly line: number;
    readonly path?: ValidationIssue["path"];
  })[];
}

/** Checks every Application in a manifest file, in the order of its lines. Objects of other kinds are passed over. */
export function checkApplicationFile(content: Uint8Array | string, name: string): CheckedFile {
  const checked: CheckedFile = { applications: [], problems: [] };
  try {
    for (const { object, lineOf } of locateManifests(content, name, DEFAULT_LIMITS)) {
      // A misspelt kind is reported; a project or a Secret beside the Application is not.
      if (!/^app?lications?$/i.test(object.kind)) continue;
      const { application, problems } = checkApplication(object);
      if (application) checked.applications.push(application);
      for (const { severity, message, path } of problems)
        checked.problems.push({ severity, message, line: lineOf(path), path });
    }
  } catch (error) {
    if (!(error instanceof FileError)) throw error;

    checked.problems.push({ severity: "error", line: error.line, message: error.what });
  }
  if (checked.applications.length + checked.problems.length === 0) {
    checked.problems.push({ severity: "error", line: 1, message: 'no document in the file has "kind: Application".' });
  }
  checked.problems.sort((a, b) => a.line - b.line);
  return checked;
}
