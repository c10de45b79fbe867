import { type Limits, TercetError } from "../../model/index.ts";
import type { RepositoryAccess } from "./access/index.ts";
import { GitStore } from "./git/index.ts";
import { fetchIndex } from "./registry/chart-repository.ts";
import { type HttpContext, shown } from "./registry/http.ts";
import { checkRegistry } from "./registry/oci.ts";
import { isOci } from "./registry/registries.ts";

async function checkChartRepository(url: string, connection: HttpContext): Promise<void> {
  if (/\bentries"?\s*:/.test(await fetchIndex(url, connection))) return;
  throw new TercetError(`${shown(url)}/index.yaml is not a chart repository's index. Check the URL.`);
}

/** Throws unless a repository answers, and takes these credentials. */
export async function checkAccess(
  url: string,
  access: RepositoryAccess,
  limits: Limits,
  allowLocalRepos: boolean,
): Promise<void> {
  if (access.type === "helm" || access.type === "oci") {
    const connection = { access, limits, signal: new AbortController().signal };
    return isOci({ url, access }) ? checkRegistry(url, connection) : checkChartRepository(url, connection);
  }
  // The controller has none of the user's own credentials, so they must not make the check pass.
  const store = new GitStore({ allowLocalRepos, ambientCredentials: false });
  const repository = store.open(url, access, limits);
  await repository.check().finally(() => store.close());
}
