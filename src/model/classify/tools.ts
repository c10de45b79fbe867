// What git, Helm, Kustomize, jq, Lua, TLS and the programs of the sandbox say.

export type GitCause =
  | "host-key"
  | "bad-key"
  | "certificate"
  | "authentication"
  | "no-repository"
  | "unreachable"
  | "no-commit"
  /** The server says that it has no such commit, where `no-commit` may be a refusal to give it. */
  | "unknown-commit"
  | "no-ssh"
  | "locked";

const SIGNS: readonly (readonly [GitCause, RegExp])[] = [
  ["locked", /cannot lock ref|Unable to create '.*\.lock'/],
  ["no-ssh", /ssh: (?:command )?not found|cannot run ssh/],
  ["host-key", /Host key verification failed/],
  ["bad-key", /Load key "/],
  ["certificate", /certificate (?:verification failed|problem|verify failed)|certificate subject name/i],
  [
    "authentication",
    /Authentication failed|could not read (?:Username|Password)|Permission denied \(|error: 40[137]|response 407/,
  ],
  ["unknown-commit", /not our ref/],
  ["no-commit", /unadvertised object|couldn't find remote ref|no such remote ref/],
  [
    "no-repository",
    /repository .*not found|does not appear to be a git repository|not valid: is this a git|Cannot find repository/i,
  ],
  [
    "unreachable",
    /unable to (?:access|connect|look up)|Could not resolve|Connection (?:refused|timed out|reset|closed)|No route/,
  ],
];

export const gitCauseOf = (stderr: string): GitCause | undefined => SIGNS.find(([, sign]) => sign.test(stderr))?.[0];

/** No cause of its own: some servers refuse a commit this way, and then another kind of fetch may work. */
export const serverHungUp = (stderr: string): boolean =>
  /expected flush after|^fatal: Could not read from remote repository/.test(stderr);

export const wasRedirected = (stderr: string): boolean => /The requested URL returned error: 30[12378]/.test(stderr);

/** From the trace that `GIT_TRACE_CURL` gives. */
export const redirectTarget = (trace: string): string | undefined => /Recv header: location: *(\S+)/i.exec(trace)?.[1];

/** git prints its usage for a flag that it is too old to know. */
export const lacksFlag = (stderr: string): boolean => stderr.includes("usage:");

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

export const isCertificateFailure = (message: string): boolean => /certificate/i.test(message);

/** What Helm says of a file that it cannot find. */
export const missingFileMessage = (path: string): string => `open ${path}: no such file or directory`;

/** A message of Helm or Kustomize, without its prefix and without advice that does not apply here. */
export const withoutBoilerplate = (stderr: string): string =>
  stderr.replace(/^Use --debug flag.*$/m, "").replace(/^Error: /m, "");

/** For telling whether two commits fail in the same way. */
export const withoutCommits = (message: string): string => message.replace(/\b[\da-f]{7,40}\b/g, "");

export const isPortTaken = (log: string): boolean => log.includes("address already in use");

export const jqErrorIn = (stderr: string): string | undefined =>
  /^jq: error: (.*?)(?: at <top-level>.*)?$/m.exec(stderr)?.[1];

export const isLuaOutOfMemory = (message: string): boolean => message.endsWith("not enough memory");

export function luaErrorIn(message: string): { detail: string; line?: number } {
  const [position = "", line] = /^script:(\d+): /.exec(message) ?? [];
  return { detail: message.slice(position.length), line: line ? Number(line) : undefined };
}

/** All that Argo CD's API, and so Tercet's, says of what is either forbidden or missing. */
export const isBareDenial = (message: string): boolean => message === "permission denied";
