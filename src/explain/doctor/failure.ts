import type { Finding } from "../../api/index.ts";
import { type Application, messageOf } from "../../model/index.ts";
import { statusOwner } from "./stored.ts";

export const isUnsupported = (message: string): boolean =>
  /\b(?:is|are) not supported\b|Tercet does not support|Tercet cannot verify/.test(message);

/** The server of a repository is silent, so asking again for the next application would only cost time. */
export const isSilence = (message: string): boolean =>
  /the server cannot be reached|Check the URL and the server|\b(?:gitRefs|fetch)Seconds\b/.test(message);

/** The fault may be that of this machine or these credentials, and say nothing of a controller in the cluster. */
const isOutOfReach = (message: string): boolean =>
  isSilence(message) ||
  / is forbidden: User |\bcluster at\b|authentication failed|answered 40[13]|SSH host key|TLS certificate of|argocd-tls-certs-cm|no Git repository there|not on PATH|which is not installed|pass --allow-exec/.test(
    message,
  );

/** What it means that Tercet cannot compare an application, or one of its objects. */
export function failureFinding(application: Application, text: string, { unchecked = false } = {}): Finding {
  const [message = "", ...details] = text.split("\n");
  const found = { message, details: details.length > 0 ? details : undefined };
  if (isUnsupported(text)) return { severity: "blocker", check: "unsupported", ...found };
  if (unchecked || isOutOfReach(text)) return { severity: "unchecked", check: "access", ...found };
  const stored = application.status?.sync?.status;
  if (stored !== "Synced" && stored !== "OutOfSync") return { severity: "problem", check: "comparison", ...found };
  const lead = `${statusOwner(application)} says ${stored}, but Tercet cannot compare it`;
  return { severity: "blocker", check: "comparison", ...found, message: `${lead}: ${message}` };
}

/** The message that a check throws, if it does. */
export function refusalOf(check: () => unknown): string[] {
  try {
    check();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}
