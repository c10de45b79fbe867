import type { Server } from "node:http";
import Provider from "oidc-provider";

/** Follows redirects and submits oidc-provider's forms as a browser does, with one jar for all of loopback. */
export function formBrowser(login: string) {
  const jar = new Map<string, string>();

  async function request(url: URL | string, init: { method?: string; body?: URLSearchParams; headers?: object } = {}) {
    const cookie = [...jar].map((pair) => pair.join("=")).join("; ");
    const response = await fetch(url, { redirect: "manual", ...init, headers: { cookie, ...init.headers } });
    for (const line of response.headers.getSetCookie()) jar.set(...line.split(";")[0].split(/=(.*)/, 2));
    return response;
  }

  /** Goes on until a page without a form, or an address for which `isEnd` holds. */
  async function visit(start: string, isEnd = (_url: URL) => false) {
    let [url, form] = [new URL(start), undefined];
    while (!isEnd(url)) {
      // A CLI's callback listens on IPv4 only, and a browser would try both.
      const response = await request(
        url.href.replace("//localhost:", "//127.0.0.1:"),
        form && { method: "POST", body: form },
      );
      const [page, location] = [await response.text(), response.headers.get("location")];
      const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
      if (!prompt && !location) return { url: url.href, status: response.status, page };
      form = prompt && new URLSearchParams({ prompt, login, password: "any" });
      if (!prompt) url = new URL(location, url);
    }
    return { url: url.href };
  }

  return { jar, request, visit };
}

/** Serves oidc-provider under the issuer's path, whatever address the requests arrive at. */
export function serveProvider(server: Server, issuer: string, configuration: object) {
  const provider = new Provider(issuer, configuration);
  const { host, pathname, protocol } = new URL(issuer);
  const handle = provider.callback();
  Object.defineProperty(provider.app.request, "protocol", { value: protocol.slice(0, -1) });
  server.on("request", (request, response) => {
    Object.assign(request.headers, { host });
    Object.assign(request, { originalUrl: request.url, url: request.url.slice(pathname.replace(/\/$/, "").length) });
    void handle(request, response);
  });
  return provider;
}
