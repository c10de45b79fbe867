import { type Limits, TercetError } from "../../model/index.ts";
import { authorizationOf, type RepositoryAccess } from "./access/index.ts";
import { GitStore } from "./git/index.ts";
import { fetchIndex } from "./registry/chart-repository.ts";
import { bodyOf, type HttpContext, httpGet, shown } from "./registry/http.ts";
import { apiRootOf, askForToken, asksForLogin, tokenServiceOf } from "./registry/login.ts";
import { isOci } from "./registry/registries.ts";

async function checkGit(url: string, { access, limits }: HttpContext, allowLocalRepos: boolean): Promise<void> {
  // The controller has none of the user's own credentials, so they must not make the check pass.
  const store = new GitStore({ allowLocalRepos, ambientCredentials: false });
  await store
    .open(url, access, limits)
    .check()
    .finally(() => store.close());
}

async function checkChartRepository(url: string, connection: HttpContext): Promise<void> {
  if (/\bentries"?\s*:/.test(await fetchIndex(url, connection))) return;
  throw new TercetError(`${shown(url)}/index.yaml is not a chart repository's index. Check the URL.`);
}

/** The URL may be a mere prefix of repositories, so this logs in to the registry and asks for none of them. */
async function checkRegistry(url: string, connection: HttpContext): Promise<void> {
  const { access } = connection;
  const host = url.replace(/^\w+:\/\/|\/.*/g, "");
  const [root, authorization] = [apiRootOf(host, access), authorizationOf(access)];
  const reply = await httpGet(root, {}, connection);
  if (!asksForLogin(reply, root)) return void bodyOf(reply);
  const service = tokenServiceOf(reply, access);
  if (!service) bodyOf(await httpGet(root, { authorization }, connection));
  else if (authorization) bodyOf(await askForToken(service, root, host, connection));
}

/** Throws unless a repository answers, and takes these credentials. */
export function checkAccess(
  url: string,
  access: RepositoryAccess,
  limits: Limits,
  allowLocalRepos: boolean,
): Promise<void> {
  const connection = { access, limits, signal: new AbortController().signal };
  if (access.type !== "helm" && access.type !== "oci") return checkGit(url, connection, allowLocalRepos);
  return isOci({ url, access }) ? checkRegistry(url, connection) : checkChartRepository(url, connection);
}
