/** The kinds of failure that some caller tells apart. */
export type ProblemCode =
  /** Argo CD can do it, and Tercet cannot. */
  | "unsupported"
  /** The application's project does not allow it. */
  | "not-permitted"
  /** The cluster's RBAC rules do not allow it. */
  | "forbidden"
  /** This machine lacks the route, the credentials, the trust or the program that it takes. */
  | "no-access"
  /** No key that the project may use opens an encrypted file. */
  | "no-key"
  /** What was to be created is there already, and differs. */
  | "exists"
  /** A repository's server does not answer. */
  | "repository-silent";

export interface Problem {
  readonly cause: string;
  /** Given apart where a caller may have better advice. */
  readonly fix?: string;
  readonly code?: ProblemCode;
  /** False where trying again cannot help. */
  readonly retryable?: boolean;
}

/** A failure that the user can act on. Its message names the file, line or object, the cause and the fix. */
export class TercetError extends Error {
  override readonly name: string = "TercetError";
  /** For code, which must never read the message. */
  readonly problem: Problem;

  /** It keeps the code of the error that it wraps. */
  constructor(message: string, options: ErrorOptions & Omit<Problem, "cause"> = {}) {
    const { fix, retryable, code = problemOf(options.cause)?.code } = options;
    super(fix ? `${message} ${fix}` : message, options);
    this.problem = { cause: message, fix, code, retryable };
  }
}

export const problemOf = (error: unknown): Problem | undefined =>
  error instanceof TercetError ? error.problem : undefined;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
