import {
  type GitCause,
  gitCauseOf,
  lastWords,
  type Limits,
  overLimit,
  type ProblemCode,
  serverHungUp,
  TercetError,
} from "../../../model/index.ts";
import type { RunResult } from "../../../platform/index.ts";
import type { GitLocation, RepositoryAccess } from "../access/index.ts";

const CODES: Partial<Record<GitCause, ProblemCode>> = {
  unreachable: "repository-silent",
  authentication: "no-access",
  certificate: "no-access",
  "host-key": "no-access",
  "no-repository": "no-access",
  "no-ssh": "no-access",
};

/** git failed while talking to a remote. With no known reason, the fault may lie in the mirror. */
export class GitFailure extends TercetError {
  readonly reason: GitCause | undefined;

  constructor(message: string, reason: GitCause | undefined) {
    super(message, { code: reason && CODES[reason] });
    this.reason = reason;
  }
}

/** The error for a git that did not run to its end. `output` names what it was printing. */
export function unfinished(
  ended: RunResult["ended"],
  url: string,
  limits: Limits,
  output: string,
  when: string,
): Error {
  if (ended === "too-much-output") return overLimit(`${url}: ${output}`, limits, "gitListingBytes");
  if (ended !== "not-found") return new TercetError(`${url}: stopped ${when}.`);
  return new TercetError(
    "The git program is not on PATH. Install Git 2.32 or later, for example with `apt install git`.",
    { code: "no-access" },
  );
}

function credentialsAdvice({ secretNames, unsaved }: RepositoryAccess): string {
  if (secretNames.length > 0) return `Check the credentials in Secret ${secretNames.join(" and ")}, or replace them.`;
  return unsaved
    ? "A private repository needs valid credentials."
    : "If it is private, connect it with its credentials, in the web UI or with `tercet repo add`.";
}

function adviceFor(cause: GitCause, { host, port, transport }: GitLocation, access: RepositoryAccess): string {
  const credentials = credentialsAdvice(access);
  const advice: Record<GitCause, string> = {
    locked: "another process is writing to the mirror.",
    "no-ssh": "the ssh program is not on PATH. Install OpenSSH's client, or use an HTTPS URL.",
    "host-key": `the SSH host key of ${host} is unknown or has changed. Verify the key that \`ssh-keyscan -p ${port} ${host}\` prints, and add it to ssh_known_hosts in the ConfigMap argocd-ssh-known-hosts-cm (with -f, ~/.ssh/known_hosts will do).`,
    "bad-key": "the SSH private key cannot be read. Give the whole private key, with no passphrase.",
    certificate: `the TLS certificate of ${host} is not trusted. Add its CA under the key ${host} in the ConfigMap argocd-tls-certs-cm.`,
    authentication: `authentication failed. ${credentials}`,
    "no-commit": "the commit is not in the repository.",
    "unknown-commit": "the commit is not in the repository.",
    "no-repository": `there is no Git repository there. Check the URL.${transport === "file" ? "" : ` ${credentials}`}`,
    unreachable: "the server cannot be reached. Check the URL, the network and the server.",
  };
  return advice[cause];
}

/** `stderr` must hold no secrets. */
export function explainFailure(
  shown: string,
  location: GitLocation,
  access: RepositoryAccess,
  stderr: string,
): GitFailure {
  const cause = gitCauseOf(stderr);
  const unknown = serverHungUp(stderr) ? "the server broke off the exchange. Check its log." : "git failed.";
  const advice = cause ? adviceFor(cause, location, access) : unknown;
  const words = lastWords(stderr);
  return new GitFailure(`${shown}: ${advice}${words && ` (git: ${words})`}`, cause);
}
