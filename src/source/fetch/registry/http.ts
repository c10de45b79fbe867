import {
  displayUrl,
  isCertificateFailure,
  type Limits,
  messageOf,
  overLimit,
  TercetError,
} from "../../../model/index.ts";
import { type Reply, send } from "../access/http.ts";
import { accessFrom, authorizationOf, locationOf, type RepositoryAccess, withoutSecrets } from "../access/index.ts";

export interface HttpContext {
  readonly access: RepositoryAccess;
  readonly limits: Limits;
  readonly signal: AbortSignal;
}

/** `authorization` goes only to the origin of the first URL. */
export type Headers = { readonly authorization?: string | undefined; readonly accept?: string };

/** The server answered a TLS handshake in plain text. */
export class NoTls extends TercetError {}

const MOST_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** A query may hold a token. */
export const shown = (url: string): string => displayUrl(url).replace(/\?.*/s, "");

function parseHttpUrl(text: string, base?: URL): URL {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined;
  if (url?.protocol === "https:" || url?.protocol === "http:") return url;
  throw new TercetError(`${JSON.stringify(shown(text))} is not an https:// or http:// URL.`);
}

/** Fetches a URL and follows redirects, within the limits. A reply of any status is returned. */
export async function httpGet(address: string, headers: Headers, connection: HttpContext): Promise<Reply> {
  const { access, limits } = connection;
  const first = parseHttpUrl(address);
  const authorization = headers.authorization ?? authorizationOf(locationOf(first.href)?.login ?? {});
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const deadline = setTimeout(abort, limits.fetchSeconds * 1000);
  connection.signal.addEventListener("abort", abort);
  if (connection.signal.aborted) abort();
  try {
    for (let [url, hops] = [first, 0]; hops <= MOST_REDIRECTS; hops++) {
      const reply = await send(url, accessFrom(first.href, access, url.href), {
        method: "GET",
        headers: {
          "user-agent": "tercet",
          ...headers,
          authorization: url.origin === first.origin ? authorization : undefined,
        },
        headersTimeout: limits.requestSeconds * 1000,
        bodyTimeout: limits.requestSeconds * 1000,
        signal: stop.signal,
        maxBytes: limits.archiveBytes,
        tooLarge: () => overLimit(`${shown(url.href)}: the download's size`, limits, "archiveBytes"),
      });
      const { location } = reply.headers;
      if (!REDIRECTS.has(reply.status) || typeof location !== "string") return reply;
      url = parseHttpUrl(location, url);
    }
    throw new TercetError(`${shown(address)} redirects more than ${MOST_REDIRECTS} times. Check the URL.`);
  } catch (error) {
    if (error instanceof TercetError) throw error;
    if (connection.signal.aborted) throw new TercetError(`The download of ${shown(address)} was stopped.`);
    if (stop.signal.aborted) throw overLimit(`The time to fetch ${shown(address)}`, limits, "fetchSeconds");
    const { code = "" } = error as NodeJS.ErrnoException;
    if (/^ERR_SSL_(?:WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG)$/.test(code)) {
      throw new NoTls(
        `Cannot fetch ${shown(address)}: the server does not speak HTTPS. Use http://, or for a registry set insecureOCIForceHttp in its Secret.`,
      );
    }
    if (/^UND_ERR_(?:HEADERS|BODY)_TIMEOUT$/.test(code))
      throw overLimit(`${shown(address)}: the server's silence`, limits, "requestSeconds");
    const cause = withoutSecrets(messageOf(error instanceof AggregateError ? error.errors[0] : error), access);
    throw new TercetError(
      `Cannot fetch ${shown(address)}: ${cause}.`,
      isCertificateFailure(cause)
        ? { code: "no-access", fix: "Add its CA to argocd-tls-certs-cm." }
        : { code: "repository-silent", fix: "Check the URL and the server." },
    );
  } finally {
    clearTimeout(deadline);
    connection.signal.removeEventListener("abort", abort);
  }
}

/** The body of a successful reply. */
export function bodyOf({ url, status, body }: Reply): Buffer {
  if (status === 200) return body;
  throw new TercetError(
    `Cannot fetch ${shown(url)}: the server answered ${status}.`,
    status === 401 || status === 403
      ? { code: "no-access", fix: "Add or correct its credentials." }
      : { fix: "Check the URL and the name." },
  );
}
