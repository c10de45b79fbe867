import type { LoginOptions, UserInfo } from "../../api/index.ts";
import { stringAt } from "../../model/index.ts";
import type { Route, RouteRequest } from "../rest/route.ts";
import { accountNames, accountOf, mayLogIn } from "./accounts.ts";
import type { Authenticator } from "./authenticator.ts";
import type { PasswordCheck } from "./password-check.ts";
import { signOnName } from "./sign-on-config.ts";
import { newToken, revoke, sessionSeconds, sign } from "./tokens.ts";

export function sessionRoutes(authenticator: Authenticator, checkPassword: PasswordCheck): Route[] {
  const { directory } = authenticator;

  async function logIn({ body, client }: RouteRequest): Promise<{ token: string }> {
    const { name } = await checkPassword(
      stringAt(body, "username") ?? "",
      stringAt(body, "password") ?? "",
      client.address,
    );
    const token = await sign(directory, { sub: `${name}:login` }, newToken(sessionSeconds(directory)));
    client.setSession(token);
    return { token };
  }

  async function logOut({ client }: RouteRequest): Promise<{ token: string }> {
    if (client.identity) await revoke(directory, client.identity);
    client.setSession(undefined);
    return { token: "" };
  }

  const userInfo = ({ client: { identity } }: RouteRequest): UserInfo =>
    identity
      ? {
          loggedIn: true,
          username: identity.name,
          iss: identity.issuer,
          groups: identity.groups.length ? identity.groups : undefined,
        }
      : {};

  function loginOptions(): LoginOptions {
    return {
      password: accountNames(directory.settings).some((name) => mayLogIn(accountOf(directory, name))),
      singleSignOn: signOnName(directory.settings),
      anonymous: authenticator.anonymous,
      readOnly: directory.cluster.readOnly || undefined,
    };
  }

  return [
    { method: "POST", path: "/api/v1/session", public: true, safe: true, reply: logIn },
    { method: "DELETE", path: "/api/v1/session", public: true, safe: true, reply: logOut },
    { method: "GET", path: "/api/v1/session/userinfo", public: true, reply: userInfo },
    { method: "GET", path: "/api/tercet/v1/login", public: true, reply: loginOptions },
  ];
}
