import { type Json, stringAt } from "../json/json.ts";

/** Whether GitHub's or GitLab's 404 is about the branch, and not about a repository that the token cannot see. */
export const isMissingBranch = (body: Json | undefined): boolean =>
  /\bbranch not found$/i.test(stringAt(body, "message") ?? "");
