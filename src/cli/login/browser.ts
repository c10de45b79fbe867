import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer, type Server as Listener, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import * as oidc from "openid-client";
import { type Json, messageOf, stringifyJson, TercetError } from "../../model/index.ts";
import type { Http } from "../client/http.ts";
import type { Server, SignOn } from "../client/login.ts";
import { causeOf, providerOf } from "../client/sign-on.ts";
import { note } from "../output/terminal.ts";

const DEFAULT_SCOPES = ["openid", "profile", "email", "groups"];
const CALLBACK = "/auth/callback";

/** The part of `GET /api/v1/settings` that is about single sign-on. */
interface Settings {
  readonly url?: string;
  readonly dexConfig?: object;
  readonly oidcConfig?: {
    readonly issuer?: string;
    readonly clientID?: string;
    readonly cliClientID?: string;
    readonly scopes?: readonly string[];
    readonly idTokenClaims?: Json;
  };
}

function clientIn({ url, dexConfig, oidcConfig }: Settings, server: Server): SignOn & { scopes: readonly string[] } {
  const { issuer = "", clientID = "", cliClientID, scopes = DEFAULT_SCOPES } = oidcConfig ?? {};
  if (URL.canParse(issuer)) {
    const behindServer = new URL(issuer).origin === new URL(server.url).origin;
    return { issuer, clientId: cliClientID || clientID, behindServer, scopes };
  }
  if (oidcConfig || !dexConfig || !url)
    throw new TercetError(`${server.url} has no single sign-on. Set oidc.config in argocd-cm, or give --username.`);
  const dex = { issuer: `${url}/api/dex`, clientId: "argo-cd-cli", behindServer: true };
  return { ...dex, scopes: [...DEFAULT_SCOPES, "federated:id"] };
}

async function listenOn(port: number): Promise<Listener> {
  const listener = createServer();
  try {
    await once(listener.listen(port, "127.0.0.1"), "listening");
    return listener;
  } catch (error) {
    throw new TercetError(
      `Cannot wait for the browser on port ${port}: ${messageOf(error)}. Free it, or give --sso-port one that the provider allows.`,
    );
  }
}

/** Any page can send a browser to this port, so only a request with this login's state counts. */
const returned = (listener: Listener, callback: string, state: string): Promise<[URL, ServerResponse]> =>
  new Promise((resolve) => {
    listener.on("request", ({ url = "" }, response) => {
      const given = URL.canParse(url, callback) ? new URL(url, callback) : undefined;
      if (given?.pathname === CALLBACK && given.searchParams.get("state") === state)
        resolve([new URL(given.search, callback), response]);
      else response.writeHead(404).end();
    });
  });

/** Where there is no browser, the printed address serves. */
function launchBrowser(url: URL): void {
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  spawn(opener, [url.href], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}

const tell = (response: ServerResponse, text: string): Promise<unknown> =>
  new Promise((resolve) => {
    if (response.destroyed) resolve(undefined);
    response.once("close", resolve).setHeader("content-type", "text/plain").end(`${text}\n`);
  });

/** Gets an ID token by a code with PKCE, which the user's browser brings back to loopback. */
export async function signOn(
  http: Http,
  { port, launch }: { port: number; launch: boolean },
): Promise<Pick<Server, "token" | "renewal">> {
  const settings = await http.call<Settings>("GET", "/api/v1/settings");
  const { scopes, ...client } = clientIn(settings, http.server);
  const provider = await providerOf(http.server, client).catch((error: unknown) => {
    throw new TercetError(`Cannot ask the provider ${client.issuer}: ${causeOf(error)}.`);
  });
  const offline = provider.serverMetadata().scopes_supported?.includes("offline_access") ?? true;
  const claims = settings.oidcConfig?.idTokenClaims;
  const [state, nonce, verifier] = [oidc.randomState(), oidc.randomNonce(), oidc.randomPKCECodeVerifier()];
  const challenge = await oidc.calculatePKCECodeChallenge(verifier);
  const listener = await listenOn(port);
  try {
    // Providers have this very name registered, for argocd.
    const callback = `http://localhost:${(listener.address() as AddressInfo).port}${CALLBACK}`;
    const url = oidc.buildAuthorizationUrl(provider, {
      redirect_uri: callback,
      scope: [...new Set(["openid", ...scopes, ...(offline ? ["offline_access"] : [])])].join(" "),
      // Google gives a refresh token for this, and knows no such scope.
      access_type: "offline",
      ...(claims && { claims: stringifyJson({ id_token: claims }) }),
      state,
      nonce,
      code_challenge: challenge,
      code_challenge_method: "S256",
    });
    note(`Sign in at ${url.href}`);
    if (launch) launchBrowser(url);
    const [reached, response] = await returned(listener, callback, state);
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
    const reply = await oidc.authorizationCodeGrant(provider, reached, checks).catch(async (error: unknown) => {
      await tell(response, "Signing in failed. The terminal has the cause.");
      throw new TercetError(`The provider did not sign you in (${causeOf(error)}).`);
    });
    await tell(response, "You can close this page, and go back to the terminal.");
    const { id_token: token, refresh_token: refreshToken } = reply;
    return { token, renewal: refreshToken ? { ...client, refreshToken } : undefined };
  } finally {
    listener.close().closeAllConnections();
  }
}
