import { expect, test } from "vitest";
import { localFilesViolation, signaturePolicyFor } from "./signatures.ts";

const rule = (mode: string, ...urls: string[]) => ({ repos: urls.map((url) => ({ url })), gpg: { mode, keys: ["K"] } });
const project = (...policies: object[]) => ({ name: "team", spec: { sourceIntegrity: { git: { policies } } } });
const SHOP = "https://host/team/shop.git";

test.each([
  [[rule("head", "*")], SHOP, "head"],
  [[rule("strict", "https://host/*")], SHOP, "strict"],
  [[rule("none", "*")], SHOP, undefined],
  [[rule("head", "https://other/*")], SHOP, undefined],
  [[rule("head", "*", "!*/shop.git")], SHOP, undefined],
  [[rule("head", "!https://other/*")], SHOP, undefined],
  [[rule("head", "*", `!${SHOP}`), rule("strict", SHOP)], SHOP, "strict"],
  [[rule("head", SHOP)], "https://HOST:443/team/shop/", "head"],
  [[rule("head", "https://host/team/*.git")], "https://me:pw@host/team/shop", "head"],
])("%j asks of %s the mode %s", (policies, url, mode) => {
  expect(signaturePolicyFor(project(...policies), url)?.mode).toBe(mode);
});

test.each([
  [[rule("head", "*"), rule("none", SHOP)], SHOP, "several signature policies"],
  [[rule("Strict", "*")], SHOP, 'unknown mode "Strict"'],
  [[rule("head", "*", "!https://host/open/*")], "https://host/open/../team/shop.git", "may lead elsewhere"],
])("%j is refused for %s", (policies, url, message) => {
  expect(() => signaturePolicyFor(project(...policies), url)).toThrow(message);
});

test("signatureKeys binds every repository, unless sourceIntegrity takes its place", () => {
  const spec = { signatureKeys: [{ keyID: "OLD" }] };
  expect(signaturePolicyFor({ name: "team", spec }, SHOP)).toEqual({ project: "team", mode: "head", keys: ["OLD"] });
  const both = { name: "team", spec: { ...spec, ...project(rule("strict", "*")).spec } };
  expect(signaturePolicyFor(both, SHOP)?.keys).toEqual(["K"]);
});

test("local manifests may stand in for a chart, but not for a repository that must be signed", () => {
  const team = project(rule("head", "*"));
  expect(localFilesViolation(team, [{ repoURL: SHOP }])).toContain("demands signed commits");
  expect(localFilesViolation(team, [{ repoURL: "https://charts", chart: "web" }])).toBeUndefined();
});
