import { RequestRefused } from "../../api/index.ts";
import type { Limits } from "../../model/index.ts";
import { type Clock, type Log, sleep, systemClock } from "../../platform/index.ts";
import { type Account, accountOf, mayLogIn, passwordMatches } from "./accounts.ts";
import type { Authenticator } from "./authenticator.ts";
import { LoginAttempts } from "./login-attempts.ts";

/** Gives the account, or refuses with one answer whatever was wrong. */
export type PasswordCheck = (name: string, password: string, address: string) => Promise<Account>;

/** A lockout spares the hash, and unknown names share one, so a quicker refusal would tell which accounts exist. */
const REFUSAL_MS = 1000;

export function passwordCheck(
  { directory }: Authenticator,
  limits: () => Limits,
  log: Log,
  clock: Clock = systemClock,
): PasswordCheck {
  const attempts = new LoginAttempts();
  return async (name, password, address) => {
    if (directory.lockout) throw new RequestRefused("unavailable", directory.lockout);
    const [account, began] = [accountOf(directory, name), clock.now()];
    const succeeded = attempts.begin(account?.name, address, limits(), began);
    if (succeeded && (await passwordMatches(account, password)) && mayLogIn(account)) {
      succeeded();
      return account;
    }
    log.warn(
      { user: account?.name, address },
      succeeded ? "A login failed" : "A login was refused after too many failures",
    );
    await sleep(Math.max(0, began + REFUSAL_MS - clock.now()), undefined, clock);
    const { failedLoginsPerAddress, failedLoginsPerAccount } = limits();
    throw new RequestRefused(
      "unauthenticated",
      `Invalid username or password. Logins pause for 5 minutes after ${failedLoginsPerAddress} failures from one address (tercet.limits.failedLoginsPerAddress), or ${failedLoginsPerAccount} in all (tercet.limits.failedLoginsPerAccount).`,
    );
  };
}
