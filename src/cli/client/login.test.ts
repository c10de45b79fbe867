import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { serverFor } from "./login.ts";

const flags = { namespace: "argocd" };

beforeEach(() => {
  for (const name of ["ARGOCD_SERVER", "ARGOCD_AUTH_TOKEN", "ARGOCD_OPTS"]) vi.stubEnv(name, "");
  vi.stubEnv("XDG_CONFIG_HOME", import.meta.dirname);
});
afterEach(() => void vi.unstubAllEnvs());

test("ARGOCD_OPTS names the server and the token, or the kubeconfig", () => {
  vi.stubEnv(
    "ARGOCD_OPTS",
    `--grpc-web --header "A: b --core" --server=cd.example.invalid --auth-token 't' --insecure`,
  );
  expect(serverFor(flags)).toMatchObject({ url: "https://cd.example.invalid", token: "t", insecure: true });
  vi.stubEnv("ARGOCD_OPTS", "--core");
  vi.stubEnv("ARGOCD_SERVER", "cd.example.invalid");
  expect(serverFor(flags)).toBeUndefined();
});

test("a saved login of either version opens, and is renewed only in place of its own token", () => {
  const folder = mkdtempSync(join(tmpdir(), "tercet-login-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  vi.stubEnv("XDG_CONFIG_HOME", folder);
  mkdirSync(join(folder, "tercet"));
  const login = { url: "https://cd.example.invalid", token: "t", insecure: true };
  const save = (more: object) =>
    writeFileSync(join(folder, "tercet/login.json"), JSON.stringify({ ...login, ...more }));
  save({ version: 1 });
  expect(serverFor(flags)).toEqual(login);
  const renewal = { refreshToken: "r" };
  save({ version: 2, renewal });
  expect(serverFor(flags)).toEqual({ ...login, renewal });
  expect(serverFor({ ...flags, authToken: "own" })).toEqual({ ...login, token: "own" });
  expect(serverFor({ ...flags, server: "other.example.invalid" })).toEqual({ url: "https://other.example.invalid" });
  save({ version: 3 });
  expect(() => serverFor(flags)).toThrow("newer Tercet");
});

test("a flag that would be passed over is refused", () => {
  expect(() => serverFor({ ...flags, authToken: "t" })).toThrow("--server");
  expect(() => serverFor({ namespace: "team", server: "cd.example.invalid" })).toThrow("-N");
});
