import { STATUS_CODES } from "node:http";
import {
  isPermissionDenied,
  messageOf,
  objectsAt,
  type ProblemCode,
  type StatusCause,
  stringAt,
  TercetError,
} from "../model/index.ts";

/** The server's own refusal. The message is the server's, and may quote the object that was sent. */
export class ApiError extends TercetError {
  override readonly name: string = "ApiError";
  readonly code: number;
  readonly reason: string;
  readonly causes: readonly StatusCause[];

  /** `status` is a Kubernetes Status, or as much of one as is known. */
  constructor(code: number, status: unknown, problem?: ProblemCode) {
    const message = stringAt(status, "message") || `The server answered ${code}.`;
    super(message, { code: isPermissionDenied({ code, message }) ? "forbidden" : problem });
    this.code = code;
    this.reason = stringAt(status, "reason") ?? STATUS_CODES[code]?.replaceAll(" ", "") ?? "";
    this.causes = objectsAt(status, "details", "causes").map((cause) => ({
      field: stringAt(cause, "field"),
      reason: stringAt(cause, "reason"),
      message: stringAt(cause, "message"),
    }));
  }
}

/** No answer came, because of the network, TLS or a deadline. A write may or may not have happened. */
export class UnreachableError extends TercetError {
  override readonly name: string = "UnreachableError";

  constructor(message: string, options?: ErrorOptions) {
    super(message, { ...options, code: "no-access" });
  }
}

/** A connection failed under a request. `unprocessed` means that the server is known not to have acted on it. */
export class BrokenError extends UnreachableError {
  readonly unprocessed: boolean;

  constructor(server: string, cause: unknown, unprocessed = false) {
    super(`The connection to the cluster at ${server} broke: ${messageOf(cause)}.`, { cause });
    this.unprocessed = unprocessed;
  }
}

/** The server kept silent for too long, so the connection that was used is suspect. */
export class DeadlineError extends UnreachableError {}

/** There is neither a kubeconfig nor a service account. */
export class NoClusterError extends TercetError {
  override readonly name: string = "NoClusterError";
}

/** Whether the server refused with one of these HTTP codes; with none given, with any. */
export const isStatus = (error: unknown, ...codes: readonly number[]): error is ApiError =>
  error instanceof ApiError && (codes.length === 0 || codes.includes(error.code));

/** For a `catch`: nothing where the server refused with one of these codes. */
export const unlessStatus =
  (...codes: readonly number[]) =>
  (error: unknown): Promise<undefined> | undefined =>
    isStatus(error, ...codes) ? undefined : Promise.reject(error);

/** A system error's code, such as `ENOENT`. */
export const codeOf = (error: unknown): string | undefined => stringAt(error, "code");
