import { createPrivateKey } from "node:crypto";
import { readFile } from "node:fs/promises";
import { SignJWT } from "jose";
import { LRUCache } from "lru-cache";
import {
  displayUrl,
  hashJson,
  messageOf,
  stringAt,
  TercetError,
  tryParseJson,
  valueAt,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { isLoopback, remembered } from "../../../platform/index.ts";
import { send } from "./http.ts";
import { accessFrom, type CloudLogin, type RepositoryAccess, withoutSecrets } from "./lookup.ts";

type Login = Pick<RepositoryAccess, "username" | "password" | "bearerToken">;
type Granted = { readonly login: Login; readonly until: number };
type Form = Readonly<Record<string, string>>;

const TIMEOUT_MS = 30_000;
const LARGEST_REPLY = 1024 * 1024;
const AZURE_AUTHORITY = "https://login.microsoftonline.com";
/** Azure DevOps, by its id in Microsoft Entra. */
const DEVOPS_SCOPE = "499b84ac-1321-427f-aa17-267ca6975798/.default";
/** The user name with which Azure's registries take a token as the password. */
const NO_USER = "00000000-0000-0000-0000-000000000000";

const logins = new LRUCache<string, Promise<Granted>>({ max: 1000 });

/** Turns a cloud's credentials into a token for one repository. */
class Exchange {
  /** Half of a token's life, so that one fetched with outlives the fetch. */
  until = Infinity;
  readonly #url: string;
  readonly #access: RepositoryAccess;

  constructor(url: string, access: RepositoryAccess) {
    this.#url = url;
    this.#access = access;
  }

  async login(cloud: CloudLogin, use: "git" | "registry"): Promise<Login> {
    this.#checkEncrypted(this.#url, "its URL");
    if (cloud.kind === "google") {
      const { email, token } = await this.#google(cloud.key);
      return { username: use === "git" ? email : "oauth2accesstoken", password: token };
    }
    if (use === "git") return { bearerToken: await this.#azure(cloud, DEVOPS_SCOPE) };
    const resource = process.env.AZURE_ARM_TOKEN_RESOURCE || "https://management.core.windows.net";
    const { origin, host } = new URL(this.#url);
    const form = {
      grant_type: "access_token",
      service: host,
      access_token: await this.#azure(cloud, `${resource}/.default`),
    };
    // At the registry itself, since a challenge could name another host.
    return { username: NO_USER, password: await this.#post(`${origin}/oauth2/exchange`, form, "refresh_token") };
  }

  /** The other types of Google's credential files name files and programs of this machine. */
  async #google(text: string): Promise<{ email: string; token: string }> {
    const key = tryParseJson(text);
    const email = stringAt(key, "client_email");
    if (stringAt(key, "type") !== "service_account" || !email)
      return this.#refuse(
        "gcpServiceAccountKey is not a service account's key.",
        "Give the JSON file that Google made.",
      );
    const endpoint = stringAt(key, "token_uri") || "https://oauth2.googleapis.com/token";
    // Google's clock may be behind ours.
    const iat = Math.floor(Date.now() / 1000) - 60;
    const scope = "https://www.googleapis.com/auth/cloud-platform";
    const sign = async (): Promise<string> =>
      new SignJWT({ iss: email, scope, aud: endpoint, iat, exp: iat + 600 })
        .setProtectedHeader({ alg: "RS256", typ: "JWT", kid: stringAt(key, "private_key_id") })
        .sign(createPrivateKey(stringAt(key, "private_key") ?? ""));
    const assertion = await sign().catch(() =>
      this.#refuse("the private_key in gcpServiceAccountKey cannot sign.", "Give the JSON file that Google made."),
    );
    const form = { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion };
    return { email, token: await this.#post(endpoint, form) };
  }

  async #azure(cloud: Exclude<CloudLogin, { kind: "google" }>, scope: string): Promise<string> {
    const { authority, tenantId, form } =
      cloud.kind === "azure-workload"
        ? await this.#podIdentity()
        : { ...cloud, form: { client_id: cloud.clientId, client_secret: cloud.clientSecret } };
    const endpoint = `${withoutFinalSlashes(authority || AZURE_AUTHORITY)}/${encodeURIComponent(tenantId)}/oauth2/v2.0/token`;
    return this.#post(endpoint, { grant_type: "client_credentials", scope, ...form });
  }

  /** What Azure's webhook gives a pod. No Secret has a say in where this token goes. */
  async #podIdentity(): Promise<{ authority?: string; tenantId: string; form: Form }> {
    const fix = "Label Tercet's pod azure.workload.identity/use, and annotate its service account with the client id.";
    const variable = (name: string): string =>
      process.env[name] || this.#refuse(`useAzureWorkloadIdentity needs the variable ${name}.`, fix);
    const [clientId, tenantId] = [variable("AZURE_CLIENT_ID"), variable("AZURE_TENANT_ID")];
    const assertion = await readFile(variable("AZURE_FEDERATED_TOKEN_FILE"), "utf8").catch(() =>
      this.#refuse("the file in AZURE_FEDERATED_TOKEN_FILE cannot be read.", fix),
    );
    const form = {
      client_id: clientId,
      client_assertion_type: "urn:ietf:params:oauth:client-assertion-type:jwt-bearer",
      client_assertion: assertion.trim(),
    };
    return { authority: process.env.AZURE_AUTHORITY_HOST, tenantId, form };
  }

  async #post(endpoint: string, form: Form, field = "access_token"): Promise<string> {
    const [target, signal] = [this.#checkEncrypted(endpoint, "the token service"), AbortSignal.timeout(TIMEOUT_MS)];
    const { status, body } = await send(target, accessFrom(this.#url, this.#access, endpoint), {
      method: "POST",
      headers: { "content-type": "application/x-www-form-urlencoded", "user-agent": "tercet" },
      body: new URLSearchParams(form).toString(),
      signal,
      maxBytes: LARGEST_REPLY,
      tooLarge: () => new Error("its answer is too large"),
    }).catch((error: unknown) => {
      if (error instanceof TercetError) throw error;
      const cause = signal.aborted ? "it did not answer in time" : withoutSecrets(messageOf(error), this.#access);
      return this.#refuse(`${target.origin} cannot be reached: ${cause}.`, "Check the network.");
    });
    const reply = tryParseJson(body.toString());
    const token = stringAt(reply, field);
    if (status !== 200 || !token) {
      // Only the code, since a description may quote what was sent.
      const code = /^[a-z]+_[a-z_]{1,30}$/.exec(stringAt(reply, "error") ?? "")?.[0];
      const answer = `${target.origin} gave no token: it answered ${status}${code ? ` (${code})` : ""}.`;
      return this.#refuse(answer, "Check the credentials, and that they have not expired.");
    }
    this.until = Math.min(this.until, Date.now() + (Number(valueAt(reply, "expires_in") ?? 3600) || 0) * 500);
    return token;
  }

  /** A cloud's token opens far more than one repository. */
  #checkEncrypted(address: string, what: string): URL {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (url && (url.protocol === "https:" || (url.protocol === "http:" && isLoopback(url)))) return url;
    return this.#refuse(`a cloud's credentials travel only over HTTPS, and ${what} is not HTTPS.`, "Use https://.");
  }

  #refuse(problem: string, fix: string): never {
    const { secretNames } = this.#access;
    const secret = secretNames.length > 0 ? `Secret ${secretNames.join(" and ")}: ` : "";
    throw new TercetError(`${displayUrl(this.#url)}: ${secret}${problem}`, { fix, code: "no-access" });
  }
}

/** The user name and password, or the bearer token, that a cloud's credentials stand for at an HTTP URL. */
export async function cloudLogin(
  url: string,
  cloud: CloudLogin,
  access: RepositoryAccess,
  use: "git" | "registry",
): Promise<Login> {
  const key = hashJson([cloud, use, new URL(url).origin]);
  const known = await logins.get(key);
  if (known && Date.now() < known.until) return known.login;
  if (known) logins.delete(key);
  const exchange = new Exchange(url, access);
  const logIn = async (): Promise<Granted> => ({
    login: await exchange.login(cloud, use),
    until: exchange.until,
  });
  return (await remembered<Granted>(logins, key, logIn)).login;
}
