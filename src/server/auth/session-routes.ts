import { type LoginOptions, loginOptionsSchema, type UserInfo } from "../../api/index.ts";
import { stringAt } from "../../model/index.ts";
import { publicSettings } from "../../service/index.ts";
import { type Route, type RouteRequest, route } from "../rest/route.ts";
import { accountNames, accountOf, mayLogIn } from "./accounts.ts";
import type { Authenticator } from "./authenticator.ts";
import type { PasswordCheck } from "./password-check.ts";
import { publicSignOn, signOnName } from "./sign-on/config.ts";
import { newToken, sessionSeconds, sign } from "./tokens.ts";

export function sessionRoutes(authenticator: Authenticator, checkPassword: PasswordCheck): Route[] {
  const { directory } = authenticator;

  async function logIn({ json, address, setSession }: RouteRequest): Promise<{ token: string }> {
    const { name } = await checkPassword(stringAt(json, "username") ?? "", stringAt(json, "password") ?? "", address);
    const token = await sign(directory, { sub: `${name}:login` }, newToken(sessionSeconds(directory)));
    setSession(token);
    return { token };
  }

  async function logOut({ identity, setSession }: RouteRequest): Promise<{ token: string }> {
    if (identity) await authenticator.logOut(identity);
    setSession(undefined);
    return { token: "" };
  }

  function userInfo({ identity }: RouteRequest): UserInfo {
    if (!identity) return {};
    const { name, issuer, groups } = identity;
    return { loggedIn: true, username: name, iss: issuer, groups: groups.length ? groups : undefined };
  }

  const loginOptions = (): LoginOptions => ({
    password: accountNames(directory.settings).some((name) => mayLogIn(accountOf(directory, name))),
    singleSignOn: signOnName(directory.settings),
    anonymous: authenticator.anonymous,
    readOnly: directory.cluster.readOnly || undefined,
  });

  return [
    route("POST /api/v1/session", { public: true, safe: true }, logIn),
    route("DELETE /api/v1/session", { public: true, safe: true }, logOut),
    route("GET /api/v1/session/userinfo", { public: true }, userInfo),
    route("GET /api/v1/settings", { public: true }, async ({ backend, caller }) => ({
      ...publicSettings(await backend.home(), { loggedIn: caller.name !== "" }),
      ...publicSignOn(directory.settings, (value) => directory.resolved(value)),
    })),
    route(
      "GET /api/tercet/v1/login",
      { public: true, summary: "The ways to sign in", result: loginOptionsSchema },
      loginOptions,
    ),
  ];
}
