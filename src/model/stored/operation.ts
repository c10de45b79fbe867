/** The messages of an operation that is at work. They say no more than its tasks do. */
export const AT_WORK = { starting: "starting", checking: "checking with the server", syncing: "syncing" };
export const isAtWork = (message: string): boolean => !message || Object.values(AT_WORK).includes(message);

/** Whether a failure speaks of the sync as a whole, as that of a timeout does, and not of a task. */
export const isAboutTheSync = (message: string): boolean => message.startsWith("The sync");

export const cutNote = (listed: number, all: number): string => `\nsyncResult lists ${listed} of ${all} objects.`;
export const withoutCutNote = (message: string): string =>
  message.replace(/\nsyncResult lists \d+ of \d+ objects\.$/, "");

export const failureLine = (subject: string, why = ""): string => `${subject} failed: ${why}`;

const LONGEST_LINE = 300;
const LOG_HEADING = "The end of its log:";
/** As it is written, and inside JSON text such as the state annotation. */
const LOG_TAIL = new RegExp(
  String.raw`\n${LOG_HEADING}(?:\n  [^\n]*)*|\\n${LOG_HEADING}(?:\\n  (?:[^"\\]|\\[^n])*)*`,
  "g",
);

/** A message without the lines that were taken from a log. Earlier versions stored them in the status. */
export const withoutLogTail = (message: string): string =>
  message.includes(LOG_HEADING) ? message.replace(LOG_TAIL, "") : message;

const shortened = (line: string): string => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line);

/** A failed hook's message, followed by these lines of its log. */
export const withLogTail = (message: string, log: readonly string[]): string =>
  log.length ? [message, LOG_HEADING, ...log.map((line) => `  ${shortened(line)}`)].join("\n") : message;

/** An operation's message, with the end of its log after the failure of the hook of that name. */
export const withHookLog = (message: string, name: string, failure: string, log: readonly string[]): string =>
  message.replace(failureLine(name, failure), () => failureLine(name, withLogTail(failure, log)));
