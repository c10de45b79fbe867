import { expect, test } from "vitest";
import { outsideUrl, signOnId, signOnName } from "./config.ts";

test.each([
  ["name: Company # since March\nissuer: https://id.example.com", "Company"],
  ['{"name": "Company"}', "Company"],
  ["issuer: https://id.example.com", "single sign-on"],
  ["name: [", "single sign-on"],
  [undefined, undefined],
])("the sign-in page calls %j %j", (config, name) => expect(signOnName({ "oidc.config": config })).toBe(name));

const DEX = { url: "https://cd.example.com", "dex.config": "connectors: [{ name: GitHub }]" };
const idOf = (settings) => signOnId(settings, (value) => value);

test.each([
  [DEX, "GitHub"],
  [{ ...DEX, "dex.config": "connectors: [{ name: a }, { name: b }]" }, "single sign-on"],
  [{ ...DEX, "oidc.config": "name: Company" }, "Company"],
  [{ ...DEX, url: undefined }, undefined],
  [{ ...DEX, "dex.config": "{}" }, undefined],
  [{ ...DEX, "dex.config": "[" }, undefined],
])("with Dex, %j offers %j", (settings, name) => {
  expect([signOnName(settings), idOf(settings) !== ""]).toEqual([name, name !== undefined]);
});

test("an oidc.config that cannot be read does not fall back to Dex", () => {
  expect(idOf({ ...DEX, "oidc.config": "[" })).toBe("");
});

test("sessions with the token's groups end when the userinfo endpoint takes over", () => {
  const withMore = (more: string) => idOf({ "oidc.config": `issuer: a\nclientID: b\n${more}` });
  expect(withMore("enableUserInfoGroups: true")).toBe(withMore(""));
  expect(withMore("enableUserInfoGroups: true\nuserInfoPath: /me")).not.toBe(withMore(""));
});

test.each([
  ["b.example.com", "https://b.example.com/cd"],
  ["stranger.example.com", "https://a.example.com"],
])("a sign-on at %s returns to %s", (host, url) => {
  expect(outsideUrl({ url: "https://a.example.com/", additionalUrls: "- https://b.example.com/cd" }, host)).toBe(url);
});
