import { LRUCache } from "lru-cache";
import * as z from "zod";
import {
  displayUrl,
  hashJson,
  messageOf,
  TercetError,
  tryParseJson,
  withoutFinalSlashes,
} from "../../../model/index.ts";
import { remembered } from "../../../platform/index.ts";
import { send } from "./http.ts";
import { accessFrom, type GitHubApp, type RepositoryAccess, withoutSecrets } from "./lookup.ts";

const TIMEOUT_MS = 30_000;
const LARGEST_REPLY = 1024 * 1024;

// A token lasts an hour, and one fetched with must outlive the fetch.
const tokens = new LRUCache<string, Promise<string>>({ max: 1000, ttl: 40 * 60_000 });

async function exchange(url: string, app: GitHubApp, access: RepositoryAccess): Promise<string> {
  const refuse = (problem: string): never => {
    const secret = access.secretNames.length ? ` in Secret ${access.secretNames.join(" and ")}` : "";
    throw new TercetError(`${displayUrl(url)}: GitHub App ${app.id}${secret}: ${problem}`);
  };
  const base = withoutFinalSlashes(app.baseUrl ?? "https://api.github.com");
  if (!/^https?:/.test(base) || !URL.canParse(base)) refuse("githubAppEnterpriseBaseUrl is not an HTTP URL.");
  // Loaded on first use, so that no command starts slower for it.
  const { appJwt } = await import("./app-jwt.ts");
  const jwt = await appJwt(app).catch(() => refuse("githubAppPrivateKey is not a private key in PEM form."));
  const headers = { authorization: `Bearer ${jwt}`, accept: "application/vnd.github+json", "user-agent": "tercet" };

  async function call<T>(method: "GET" | "POST", path: string, reply: z.ZodType<T>): Promise<T> {
    const [target, signal] = [new URL(base + path), AbortSignal.timeout(TIMEOUT_MS)];
    const tooLarge = (): Error => new Error("its answer is too large");
    const request = { method, headers, signal, maxBytes: LARGEST_REPLY, tooLarge };
    const { status, body } = await send(target, accessFrom(url, access, base), request).catch((error: unknown) => {
      if (error instanceof TercetError) throw error;
      const cause = signal.aborted ? "it did not answer in time" : withoutSecrets(messageOf(error), access);
      throw new TercetError(`${target.origin} cannot be reached: ${cause}.`);
    });
    if (status >= 300) {
      refuse(
        `GitHub answered ${method} ${path} with ${status}. Check the app's id and key, and that it is installed on the repository.`,
      );
    }
    const { success, data } = reply.safeParse(tryParseJson(body.toString()));
    return success
      ? data
      : refuse(`the answer to ${method} ${path} is not GitHub's. Check githubAppEnterpriseBaseUrl.`);
  }

  const repository = new URL(url).pathname.replace(/(?:\.git)?\/?$/, "");
  // An ApplicationSet that lists an organization's repositories names none of them.
  const kind = repository.lastIndexOf("/") === 0 ? "orgs" : "repos";
  const installation =
    app.installationId ?? (await call("GET", `/${kind}${repository}/installation`, z.object({ id: z.int() }))).id;
  const path = `/app/installations/${encodeURIComponent(installation)}/access_tokens`;
  return (await call("POST", path, z.object({ token: z.string().min(1) }))).token;
}

/** The same access, with a GitHub App exchanged for the password that it stands for. */
export async function withAppToken(url: string, access: RepositoryAccess): Promise<RepositoryAccess> {
  const app = access.githubApp;
  if (!app || access.password || access.bearerToken) return access;
  const password = await remembered<string>(tokens, hashJson([app, app.installationId ?? url]), () =>
    exchange(url, app, access),
  );
  return { ...access, username: "x-access-token", password };
}
