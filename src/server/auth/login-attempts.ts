import type { Limits } from "../../model/index.ts";

const WINDOW_MS = 5 * 60_000;

interface Attempt {
  readonly address: string;
  readonly at: number;
}

/**
 * Recent failed logins. Each account holds a bounded list of its own and unknown names share one, so no flood of
 * names or addresses can push a lockout out.
 */
export class LoginAttempts {
  readonly #byAccount = new Map<string | undefined, Attempt[]>();

  /** Counts an attempt as failed until the returned function says otherwise. Gives nothing while it is locked out. */
  begin(account: string | undefined, address: string, limits: Limits, now: number): (() => void) | undefined {
    const recent = (this.#byAccount.get(account) ?? []).filter(({ at }) => now - at < WINDOW_MS);
    const fromHere = recent.filter((attempt) => attempt.address === address);
    if (recent.length >= limits.failedLoginsPerAccount || fromHere.length >= limits.failedLoginsPerAddress)
      return undefined;
    this.#byAccount.set(account, [...recent, { address, at: now }]);
    const ofOthers = (): Attempt[] => this.#byAccount.get(account)?.filter((each) => each.address !== address) ?? [];
    return () => this.#byAccount.set(account, ofOthers());
  }
}
