import { createHash } from "node:crypto";
import { type Json, objectsAt, stringAt, stringsAt, TercetError, tryParseJson, valueAt } from "../../../model/index.ts";
import { isLoopback } from "../../../platform/index.ts";
import { withCloudToken } from "../access/cloud-token.ts";
import type { Reply } from "../access/http.ts";
import { accessFrom, authorizationOf, type RepositoryAccess, sameOrigin } from "../access/index.ts";
import type { Archive } from "../archive-snapshot.ts";
import { bodyOf, type HttpContext, httpGet, NoTls, shown } from "./http.ts";

/** Where the API of an OCI registry starts. */
const apiRootOf = (host: string, access: RepositoryAccess): string =>
  `${access.insecureOCIForceHttp ? "http" : "https"}://${host === "docker.io" ? "registry-1.docker.io" : host}/v2/`;

/** A challenge from where a redirect led is not the registry's, and must not draw its credentials. */
const asksForLogin = (reply: Reply, root: string): boolean => reply.status === 401 && sameOrigin(reply.url, root);

/** The service that a challenge names, to turn credentials into a token. Nothing where they are sent as they are. */
function tokenServiceOf({ headers }: Reply, access: RepositoryAccess): URL | undefined {
  const challenge = String(headers["www-authenticate"]);
  const field = (name: string): string => new RegExp(`\\b${name}="([^"]*)"`).exec(challenge)?.[1] ?? "";
  const hasToken = authorizationOf(access)?.startsWith("Bearer ");
  if (!/^Bearer /i.test(challenge) || hasToken || !URL.canParse(field("realm"))) return undefined;
  const service = new URL(field("realm"));
  service.searchParams.set("service", field("service"));
  return service;
}

/** Sends a registry's credentials to its token service. `name` stands for the registry in errors. */
async function askForToken(service: URL, root: string, name: string, connection: HttpContext): Promise<Reply> {
  const { access } = connection;
  if (service.protocol !== "https:" && !access.insecureOCIForceHttp) {
    throw new TercetError(
      `${name} asks for a login at ${shown(service.href)}, which is not HTTPS. Fix the registry's settings.`,
    );
  }
  const headers = { authorization: authorizationOf(access) };
  return httpGet(service.href, headers, { ...connection, access: accessFrom(root, access, service.href) });
}

export const DIGEST = /^sha256:[\da-f]{64}$/;
const TAG = /^\w[\w.+-]{0,127}$/;

const MANIFEST_TYPES =
  "application/vnd.oci.image.manifest.v1+json, application/vnd.docker.distribution.manifest.v2+json";
const CHART_LAYERS = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
const CONTENT_LAYERS = [
  ...CHART_LAYERS,
  "application/vnd.oci.image.layer.v1.tar",
  "application/vnd.oci.image.layer.v1.tar+gzip",
];

const MOST_TAG_PAGES = 1000;

const digestOf = (content: Buffer): string => `sha256:${createHash("sha256").update(content).digest("hex")}`;

/** The URL may be a mere prefix of repositories, so this logs in to the registry and asks for none of them. */
export async function checkRegistry(url: string, stored: HttpContext): Promise<void> {
  const host = url.replace(/^\w+:\/\/|\/.*/g, "");
  const root = apiRootOf(host, stored.access);
  const access = await withCloudToken(root, stored.access, "registry");
  const [connection, authorization] = [{ ...stored, access }, authorizationOf(access)];
  const reply = await httpGet(root, {}, connection);
  if (!asksForLogin(reply, root)) return void bodyOf(reply);
  const service = tokenServiceOf(reply, access);
  if (!service) bodyOf(await httpGet(root, { authorization }, connection));
  else if (authorization) bodyOf(await askForToken(service, root, host, connection));
}

/** One repository of an OCI registry, such as `registry.example.com/charts/web`. */
export class OciRepository {
  readonly #name: string;
  readonly #host: string;
  readonly #path: string;
  #connection: HttpContext;
  #authorization: string | undefined;

  constructor(url: string, connection: HttpContext) {
    const [, host, path] = /^(?:oci:\/\/)?([\w.:[\]-]+)\/((?:\w[\w.-]*\/)*\w[\w.-]*)\/*$/.exec(url) ?? [];
    if (!host || !path)
      throw new TercetError(
        `${JSON.stringify(shown(url))} is not an OCI repository. Write oci://host/name, with no tag.`,
      );
    this.#name = `oci://${host}/${path}`;
    this.#host = host;
    this.#path = path;
    this.#connection = connection;
  }

  get #base(): string {
    return `${apiRootOf(this.#host, this.#connection.access)}${this.#path}/`;
  }

  /** With `_` read as `+`, which a tag cannot hold. */
  async versions(): Promise<string[]> {
    const versions: string[] = [];
    let page: string | undefined = "tags/list";
    for (let pages = 0; page; pages++) {
      if (pages > MOST_TAG_PAGES)
        throw new TercetError(`${this.#name} has over ${MOST_TAG_PAGES} pages of tags. Use an exact version.`);
      const reply: Reply = await this.#get(page);
      for (const tag of stringsAt(this.#json(reply), "tags")) versions.push(tag.replaceAll("_", "+"));
      const query = /\?([^>]*)>;\s*rel="?next/.exec(String(reply.headers.link))?.[1];
      page = query && `tags/list?${query}`;
    }
    return versions;
  }

  async digest(tag: string): Promise<string> {
    return digestOf(bodyOf(await this.#manifest(tag)));
  }

  async annotations(reference: string): Promise<Json | undefined> {
    return valueAt(this.#json(await this.#manifest(reference)), "annotations");
  }

  /** The one content layer of a tag or digest. */
  async content(reference: string): Promise<Archive> {
    const manifest = await this.#manifest(reference);
    if (DIGEST.test(reference)) this.#verify(bodyOf(manifest), reference);
    const layers = objectsAt(this.#json(manifest), "layers").filter((layer) =>
      CONTENT_LAYERS.includes(stringAt(layer, "mediaType") ?? ""),
    );
    const digest = stringAt(layers[0], "digest") ?? "";
    if (layers.length !== 1 || !DIGEST.test(digest)) {
      throw new TercetError(
        `${this.#name} at ${reference} has ${layers.length} content layers. It needs exactly one, of a type among ${CONTENT_LAYERS.join(", ")}.`,
      );
    }
    const bytes = bodyOf(await this.#get(`blobs/${digest}`));
    this.#verify(bytes, digest);
    return { bytes, isChart: CHART_LAYERS.includes(stringAt(layers[0], "mediaType") ?? "") };
  }

  async #manifest(reference: string): Promise<Reply> {
    const reply =
      DIGEST.test(reference) || TAG.test(reference)
        ? await this.#get(`manifests/${reference.replaceAll("+", "_")}`)
        : undefined;
    if (reply && reply.status !== 404) return reply;
    throw new TercetError(
      `${this.#name} has no version ${JSON.stringify(reference)}. Check the name and targetRevision.`,
    );
  }

  #verify(content: Buffer, digest: string): void {
    if (digestOf(content) !== digest)
      throw new TercetError(`${this.#name}: the registry sent other content than ${digest}. Push it again.`);
  }

  #json(reply: Reply): Json {
    const json = tryParseJson(bodyOf(reply).toString());
    if (json !== undefined) return json;
    throw new TercetError(`${shown(reply.url)} does not answer as an OCI registry does. Check the URL.`);
  }

  async #get(path: string): Promise<Reply> {
    const send = (): Promise<Reply> =>
      httpGet(this.#base + path, { accept: MANIFEST_TYPES, authorization: this.#authorization }, this.#connection);
    const reply = await send().catch((error: unknown) => {
      // As with Helm 3 and Docker, a registry on this machine needs no TLS.
      if (!(error instanceof NoTls) || !isLoopback(new URL(this.#base))) throw error;
      this.#connection = { ...this.#connection, access: { ...this.#connection.access, insecureOCIForceHttp: true } };
      return send();
    });
    if (!asksForLogin(reply, this.#base)) return reply;
    this.#authorization = await this.#logIn(reply);
    return send();
  }

  async #logIn(challenge: Reply): Promise<string | undefined> {
    const access = await withCloudToken(this.#base, this.#connection.access, "registry");
    const service = tokenServiceOf(challenge, access);
    if (!service) return authorizationOf(access);
    service.searchParams.set("scope", `repository:${this.#path}:pull`);
    const grant = this.#json(await askForToken(service, this.#base, this.#name, { ...this.#connection, access }));
    return `Bearer ${stringAt(grant, "token") ?? stringAt(grant, "access_token")}`;
  }
}
