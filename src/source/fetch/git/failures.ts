import { TercetError } from "../../../model/index.ts";
import type { GitLocation, RepositoryAccess } from "../access/index.ts";

type Cause =
  | "host-key"
  | "bad-key"
  | "certificate"
  | "authentication"
  | "no-repository"
  | "unreachable"
  | "no-commit"
  | "no-ssh"
  | "locked";

/** git failed while talking to a remote. With no known reason, the fault may lie in the mirror. */
export class GitFailure extends TercetError {
  readonly reason: Cause | undefined;

  constructor(message: string, reason: Cause | undefined) {
    super(message);
    this.reason = reason;
  }
}

export const gitMissing = (): TercetError =>
  new TercetError("The git program is not on PATH. Install Git 2.32 or later, for example with `apt install git`.");

const SIGNS: readonly (readonly [Cause, RegExp])[] = [
  ["locked", /cannot lock ref|Unable to create '.*\.lock'/],
  ["no-ssh", /ssh: (?:command )?not found|cannot run ssh/],
  ["host-key", /Host key verification failed/],
  ["bad-key", /Load key "/],
  ["certificate", /certificate (?:verification failed|problem|verify failed)|certificate subject name/i],
  [
    "authentication",
    /Authentication failed|could not read (?:Username|Password)|Permission denied \(|error: 40[137]|response 407/,
  ],
  ["no-commit", /not our ref|unadvertised object|couldn't find remote ref|no such remote ref/],
  [
    "no-repository",
    /repository .*not found|does not appear to be a git repository|not valid: is this a git|Cannot find repository/i,
  ],
  [
    "unreachable",
    /unable to (?:access|connect|look up)|Could not resolve|Connection (?:refused|timed out|reset|closed)|No route/,
  ],
];

function adviceFor(cause: Cause, { host, port, transport }: GitLocation, { secretNames }: RepositoryAccess): string {
  const credentials = secretNames.length
    ? `Check the credentials in Secret ${secretNames.join(" and ")}, or replace them with \`tercet repo add --upsert\`.`
    : "If it is private, give its credentials with `tercet repo add`.";
  const advice: Record<Cause, string> = {
    locked: "another process is writing to the mirror.",
    "no-ssh": "the ssh program is not on PATH. Install OpenSSH's client, or use an HTTPS URL.",
    "host-key": `the SSH host key of ${host} is unknown or has changed. Verify the key that \`ssh-keyscan -p ${port} ${host}\` prints, and add it to ssh_known_hosts in the ConfigMap argocd-ssh-known-hosts-cm (with -f, ~/.ssh/known_hosts will do).`,
    "bad-key": "the SSH private key cannot be read. Give the whole private key, with no passphrase.",
    certificate: `the TLS certificate of ${host} is not trusted. Add its CA under the key ${host} in the ConfigMap argocd-tls-certs-cm.`,
    authentication: `authentication failed. ${credentials}`,
    "no-commit": "the commit is not in the repository.",
    "no-repository": `there is no Git repository there. Check the URL.${transport === "file" ? "" : ` ${credentials}`}`,
    unreachable: "the server cannot be reached. Check the URL, the network and the server.",
  };
  return advice[cause];
}

/** git's last words on one line, without the boilerplate. */
export const lastWords = (stderr: string): string =>
  stderr
    .split(/[\r\n]+/)
    .map((line) =>
      line
        .replace(/^(?:fatal|error): /, "")
        .replace(/\p{Cc}/gu, " ")
        .trim(),
    )
    .filter(
      (line) =>
        line &&
        !/^(?:Please make sure|and the repository exists|Could not read from remote|Warning: Perm|@@@)/.test(line),
    )
    .slice(-3)
    .join(" ")
    // The folder's name differs on every try, and a status must not change when nothing else has.
    .replace(/\S*tercet-git-\w+\/| after \d+ ms/g, "")
    .slice(0, 600);

/** No cause of its own: some servers refuse a commit this way, and then another kind of fetch may work. */
const HUNG_UP = /expected flush after|^fatal: Could not read from remote repository/;

/** `stderr` must hold no secrets. */
export function explainFailure(
  shown: string,
  location: GitLocation,
  access: RepositoryAccess,
  stderr: string,
): GitFailure {
  const cause = SIGNS.find(([, sign]) => sign.test(stderr))?.[0];
  const unknown = HUNG_UP.test(stderr) ? "the server broke off the exchange. Check its log." : "git failed.";
  const advice = cause ? adviceFor(cause, location, access) : unknown;
  const words = lastWords(stderr);
  return new GitFailure(`${shown}: ${advice}${words && ` (git: ${words})`}`, cause);
}
