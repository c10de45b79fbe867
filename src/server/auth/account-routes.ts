import { RequestRefused } from "../../api/index.ts";
import { setting, stringAt } from "../../model/index.ts";
import { denied } from "../../service/index.ts";
import { route, type Route, type RouteRequest } from "../rest/route.ts";
import { type Account, accountNames, accountOf, changeTokens, passwordKeys } from "./accounts.ts";
import type { Directory } from "./directory.ts";
import type { PasswordCheck } from "./password-check.ts";
import { adding, requestedToken, sign } from "./tokens.ts";

const shown = ({ name, enabled, capabilities, tokens }: Account): object => ({
  name,
  enabled,
  capabilities,
  tokens: tokens.map(({ id, iat, exp }) => ({ id, issuedAt: iat, expiresAt: exp })),
});

const isOwn = ({ identity }: RouteRequest, name: string): boolean =>
  identity?.kind === "account" && identity.subject === name;

const NAMESPACED = ["applications", "applicationsets", "logs", "exec"];
const RESOURCES = [
  ...NAMESPACED,
  ..."projects clusters repositories write-repositories certificates gpgkeys accounts extensions".split(" "),
];
const ACTIONS = "get create update delete sync rollback override action invoke".split(" ");

function requireOneOf(what: string, given: string, known: readonly string[]): void {
  if (!known.includes(given))
    throw new RequestRefused("invalid", `There is no ${what} "${given}". Ask for one of ${known.join(", ")}.`);
}

export function accountRoutes(directory: Directory, checkPassword: PasswordCheck): Route[] {
  /** Everyone may see and change their own account. */
  function permitted(request: RouteRequest, action: string, name = request.params.name ?? ""): Account {
    if (!isOwn(request, name) && !request.caller.may("accounts", action, name)) throw denied();
    const account = accountOf(directory, name);
    if (!account)
      throw new RequestRefused(
        "missing",
        `There is no account "${name}". Accounts are the accounts.NAME keys of argocd-cm.`,
      );
    return account;
  }

  async function createToken(request: RouteRequest): Promise<{ token: string }> {
    const { name, capabilities } = permitted(request, "update");
    if (!capabilities.includes("apiKey"))
      throw new RequestRefused(
        "invalid",
        `The account "${name}" lacks the capability apiKey. Add it to accounts.${name} in argocd-cm.`,
      );
    const token = requestedToken(request.json);
    await changeTokens(directory, name, adding(token, "account"));
    return { token: await sign(directory, { sub: `${name}:apiKey` }, token) };
  }

  async function deleteToken(request: RouteRequest): Promise<object> {
    const { name, tokens } = permitted(request, "update");
    const { id: wanted } = request.params;
    if (!tokens.some(({ id }) => id === wanted))
      throw new RequestRefused("missing", `The account has no token "${wanted}".`);
    await changeTokens(directory, name, (latest) => latest.filter(({ id }) => id !== wanted));
    return {};
  }

  async function changePassword(request: RouteRequest): Promise<object> {
    const { json, identity, address } = request;
    const { name } = permitted(request, "update", stringAt(json, "name") || (identity?.subject ?? ""));
    // A stolen token alone must not be enough to take an account over.
    if (identity?.kind !== "account") throw denied();
    await checkPassword(identity.subject, stringAt(json, "currentPassword") ?? "", address).catch((error: unknown) => {
      // The session is sound, and a client that hears otherwise logs its user out.
      if (!(error instanceof RequestRefused && error.reason === "unauthenticated")) throw error;
      throw new RequestRefused("invalid", `The current password does not match. ${error.message}`);
    });
    const [password, pattern] = [stringAt(json, "newPassword") ?? "", setting(directory.settings, "passwordPattern")];
    const { RE2JS } = await import("re2js");
    if (!RE2JS.compile(pattern).matcher(password).find())
      throw new RequestRefused("invalid", `The new password must match ${pattern}.`);
    const keys = await passwordKeys(name, password);
    await directory.changeSecret(() => keys);
    return {};
  }

  const list = (request: RouteRequest): object => ({
    items: accountNames(directory.settings)
      .filter((name) => isOwn(request, name) || request.caller.may("accounts", "get", name))
      .map((name) => shown(permitted(request, "get", name))),
  });

  function canI({ caller, backend, params: { resource = "", action = "", object = "" } }: RouteRequest): object {
    requireOneOf("resource", resource, RESOURCES);
    requireOneOf("action", action.replace(/\/.*/s, ""), ACTIONS);
    // The policy names what lies in the home namespace without it.
    const [project, namespace, name, more] = object.split("/");
    const isAtHome = NAMESPACED.includes(resource) && namespace === backend.namespace && name && more === undefined;
    const allowed = caller.may(resource, action, isAtHome ? `${project}/${name}` : object);
    return { value: (action === "get" || !directory.cluster.readOnly) && allowed ? "yes" : "no" };
  }

  return [
    route("GET /api/v1/account", {}, list),
    route("GET /api/v1/account/can-i/:resource/:action/:object{.+}", {}, canI),
    route("PUT /api/v1/account/password", {}, changePassword),
    route("GET /api/v1/account/:name", {}, (request) => shown(permitted(request, "get"))),
    route("POST /api/v1/account/:name/token", {}, createToken),
    route("DELETE /api/v1/account/:name/token/:id", {}, deleteToken),
  ];
}
