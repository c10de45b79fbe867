import { type Problem, TercetError } from "../model/index.ts";

/** Each kind of refusal with its gRPC code and HTTP status, as Argo CD's clients expect them. */
export const REFUSALS = {
  unknown: { code: 2, status: 500 },
  invalid: { code: 3, status: 400 },
  missing: { code: 5, status: 404 },
  exists: { code: 6, status: 409 },
  denied: { code: 7, status: 403 },
  exhausted: { code: 8, status: 429 },
  state: { code: 9, status: 400 },
  conflict: { code: 10, status: 409 },
  unsupported: { code: 12, status: 501 },
  internal: { code: 13, status: 500 },
  unavailable: { code: 14, status: 503 },
  unauthenticated: { code: 16, status: 401 },
} as const;

/** A request that cannot be granted. `reason` gives an API its status code. */
export class RequestRefused extends TercetError {
  readonly reason: keyof typeof REFUSALS;

  constructor(reason: RequestRefused["reason"], message: string, details?: Omit<Problem, "cause">) {
    super(message, details);
    this.reason = reason;
  }
}
