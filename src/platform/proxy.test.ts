import { expect, test } from "vitest";
import { proxyFor } from "./proxy.ts";

const HTTPS_PROXY = "proxy.test:3128";
const GO = { rules: "go" } as const;

test.each([
  ["https://api.corp.test", "", false],
  ["https://api.corp.test", "*", true],
  ["https://api.corp.test", "other.test, CORP.test", true],
  ["https://api.corp.test", ".corp.test", true],
  ["https://api.corp.test", "*.corp.test", true],
  ["https://corp.test", ".corp.test", false],
  ["https://notcorp.test", "corp.test", false],
  ["https://corp.test", "corp.test:443", true],
  ["https://corp.test:6443", "corp.test:443", false],
  ["https://10.96.0.1", "10.0.0.0/8", true],
  ["https://10.96.0.1", "10.96.0.1:443", true],
  ["https://10.96.0.1", "96.0.1,10.97.0.0/16,10.0.0.0/99", false],
  ["https://[fd00::1]:6443", "fd00::/8", true],
  ["https://[fd00::1]:6443", "[fd00::1]:6443", true],
  ["https://[fd00::1]:6443", "fd00:0::1", true],
  ["https://localhost:6443", "", true],
])("%s with NO_PROXY=%j goes direct: %s", (server, NO_PROXY, direct) => {
  const proxy = proxyFor(new URL(server), GO, { HTTPS_PROXY, NO_PROXY });
  expect(proxy?.origin).toBe(direct ? undefined : `http://${HTTPS_PROXY}`);
});

test("proxy-url wins over the environment, whose variable goes by the server's scheme", () => {
  const env = { https_proxy: HTTPS_PROXY, no_proxy: "exempt.test" };
  expect(proxyFor(new URL("https://exempt.test"), { ...GO, proxy: "socks5://own.test" }, env)?.host).toBe("own.test");
  expect(proxyFor(new URL("https://exempt.test"), GO, env)).toBeUndefined();
  expect(proxyFor(new URL("https://api.test"), GO, env)?.host).toBe(HTTPS_PROXY);
  expect(proxyFor(new URL("http://api.test"), GO, env)).toBeUndefined();
});

test.each([
  ["https://corp.test", ".corp.test", true],
  ["https://charts.corp.test", "other.test *.corp.test", true],
  ["https://notcorp.test", ".corp.test", false],
  ["https://10.96.0.1", "10.0.0.0/8", true],
  ["https://localhost", "", false],
])("the repository %s with its own proxy and noProxy %j goes direct: %s", (server, noProxy, direct) => {
  const proxy = proxyFor(new URL(server), { proxy: HTTPS_PROXY, noProxy, rules: "curl" }, { NO_PROXY: "*" });
  expect(proxy?.origin).toBe(direct ? undefined : `http://${HTTPS_PROXY}`);
});
