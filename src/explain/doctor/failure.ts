import type { Finding } from "../../api/index.ts";
import type { Application, ProblemCode } from "../../model/index.ts";
import { statusOwner } from "./stored.ts";

/** The fault may be that of this machine or these credentials, and say nothing of a controller in the cluster. */
const OUT_OF_REACH: readonly (ProblemCode | undefined)[] = ["forbidden", "no-access", "repository-silent"];

/** What it means that Tercet cannot compare an application, or one of its objects. */
export function failureFinding(application: Application, text: string, code?: ProblemCode): Finding {
  const [message = "", ...details] = text.split("\n");
  const found = { message, details: details.length > 0 ? details : undefined };
  if (code === "unsupported") return { severity: "blocker", check: "unsupported", ...found };
  if (OUT_OF_REACH.includes(code)) return { severity: "unchecked", check: "access", ...found };
  const stored = application.status?.sync?.status;
  if (stored !== "Synced" && stored !== "OutOfSync") return { severity: "problem", check: "comparison", ...found };
  const lead = `${statusOwner(application)} says ${stored}, but Tercet cannot compare it`;
  return { severity: "blocker", check: "comparison", ...found, message: `${lead}: ${message}` };
}

/** The comparison has worked here, and would fail in the controller. */
export const keyFinding = ({ spec }: Application, file: string): Finding => ({
  severity: "blocker",
  check: "comparison",
  message: `${file} is encrypted with SOPS, and only a key of this machine opens it.`,
  fix: `Put the key in a Secret beside argocd-cm, with the label tercet.dev/secret-type: sops and "${spec.project || "default"}" in its entry projects.`,
});

/** The error that a check throws, if it does. */
export function refusalOf(check: () => unknown): unknown[] {
  try {
    check();
    return [];
  } catch (error) {
    return [error];
  }
}
