import { text } from "node:stream/consumers";
import { RequestRefused, type UserInfo } from "../../api/index.ts";
import { messageOf, printable, TercetError, withoutStop } from "../../model/index.ts";
import { ask } from "../ask.ts";
import { Http } from "../client/http.ts";
import { savedLogin, saveLogin, serverAt } from "../client/login.ts";
import type { ServerFlags } from "../flags/server.ts";
import { note, warn } from "../output/terminal.ts";

export interface LoginFlags extends ServerFlags {
  readonly username?: string;
  readonly password?: string;
  readonly passwordStdin?: boolean;
  readonly sso?: boolean;
  readonly ssoPort: number;
  readonly ssoLaunchBrowser: "true" | "false";
}

async function tokenFor(http: Http, flags: LoginFlags): Promise<string> {
  const username = flags.username ?? (await ask("Username: ", "Give --username."));
  const given = flags.passwordStdin ? (await text(process.stdin)).replace(/\r?\n$/, "") : flags.password;
  const password = given ?? (await ask("Password: ", "Give --password-stdin or --password.", { hidden: true }));
  try {
    return (await http.call<{ token: string }>("POST", "/api/v1/session", {}, { username, password })).token;
  } catch (error) {
    throw error instanceof RequestRefused && error.reason === "unauthenticated"
      ? new TercetError(error.problem.cause)
      : error;
  }
}

export async function login(address: string, flags: LoginFlags): Promise<void> {
  const http = new Http({ ...serverAt(address, flags), token: undefined });
  // Finds a wrong address, and the move to HTTPS, before a password is typed or sent.
  await http.call("GET", "/api/v1/session/userinfo");
  const browser = { port: flags.ssoPort, launch: flags.ssoLaunchBrowser === "true" };
  const granted = flags.sso
    ? await (await import("./browser.ts")).signOn(http, browser)
    : { token: flags.authToken ?? (await tokenFor(http, flags)) };
  http.server = { ...http.server, ...granted };
  const { loggedIn, username = "" } = await http.call<UserInfo>("GET", "/api/v1/session/userinfo");
  if (!loggedIn) {
    // Only a route that needs a login says why.
    const why = await http.call("GET", "/api/v1/account").then(
      () => "",
      (error: unknown) => (error instanceof RequestRefused ? `: ${withoutStop(error.problem.cause)}` : ""),
    );
    throw new TercetError(`The server does not accept that token${flags.sso ? why : ""}.`);
  }
  saveLogin(http.server);
  process.stdout.write(`Logged in to ${http.server.url} as ${printable(username)}.\n`);
}

export async function logout(): Promise<void> {
  const server = savedLogin();
  if (!server) return note("There is no saved login.");
  await new Http({ ...server, renewal: undefined })
    .call("DELETE", "/api/v1/session")
    .catch((error: unknown) =>
      warn(`The server was not told, so the token stays valid until it expires: ${messageOf(error)}`),
    );
  saveLogin(undefined);
  process.stdout.write(`Logged out of ${server.url}.\n`);
}
