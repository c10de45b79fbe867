import { TercetError } from "../../../model/index.ts";
import type { Reply } from "../access/http.ts";
import { accessFrom, authorizationOf, type RepositoryAccess, sameOrigin } from "../access/index.ts";
import { type HttpContext, httpGet, shown } from "./http.ts";

/** Where the API of an OCI registry starts. */
export const apiRootOf = (host: string, access: RepositoryAccess): string =>
  `${access.insecureOCIForceHttp ? "http" : "https"}://${host === "docker.io" ? "registry-1.docker.io" : host}/v2/`;

/** A challenge from where a redirect led is not the registry's, and must not draw its credentials. */
export const asksForLogin = (reply: Reply, root: string): boolean =>
  reply.status === 401 && sameOrigin(reply.url, root);

/** The service that a challenge names, to turn credentials into a token. Nothing where they are sent as they are. */
export function tokenServiceOf({ headers }: Reply, access: RepositoryAccess): URL | undefined {
  const challenge = String(headers["www-authenticate"]);
  const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? "";
  const hasToken = authorizationOf(access)?.startsWith("Bearer ");
  if (!/^Bearer /i.test(challenge) || hasToken || !URL.canParse(field("realm"))) return undefined;
  const service = new URL(field("realm"));
  service.searchParams.set("service", field("service"));
  return service;
}

/** Sends a registry's credentials to its token service. `name` stands for the registry in errors. */
export async function askForToken(service: URL, root: string, name: string, connection: HttpContext): Promise<Reply> {
  const { access } = connection;
  if (service.protocol !== "https:" && !access.insecureOCIForceHttp) {
    throw new TercetError(
      `${name} asks for a login at ${shown(service.href)}, which is not HTTPS. Fix the registry's settings.`,
    );
  }
  const headers = { authorization: authorizationOf(access) };
  return httpGet(service.href, headers, { ...connection, access: accessFrom(root, access, service.href) });
}
