import { expect, test } from "vitest";
import { repositoryOf } from "./repositories/connection.ts";
import { lifeOf, tokensOf } from "./tokens.ts";

const login = { way: "Password", typed: { username: "ada", password: "word", sshPrivateKey: "key" } };

test.each([
  ["Git", " git@example.com:shop.git ", { repo: "git@example.com:shop.git", type: "git", sshPrivateKey: "key" }],
  [
    "Helm",
    "https://example.com",
    { repo: "https://example.com", type: "helm", name: "charts", username: "ada", password: "word" },
  ],
  [
    "Helm",
    "oci://example.com/a",
    { repo: "example.com/a", type: "helm", name: "charts", enableOCI: true, username: "ada", password: "word" },
  ],
])("a %s repository at %s is sent with only what its dialog shows", (type, url, expected) => {
  expect(repositoryOf({ type, url, name: "charts", project: "" }, login)).toEqual(expected);
});

test("a role's tokens are listed once each, from the spec and the status", () => {
  const [a, b] = [
    { id: "a", iat: 1 },
    { id: "b", iat: 2, exp: 3 },
  ];
  const project = {
    spec: { roles: [{ name: "ci", jwtTokens: [a] }] },
    status: { jwtTokensByRole: { ci: { items: [a, b] } } },
  };
  expect(tokensOf(project, "ci").map((token) => [token.id, lifeOf(token, 4000)])).toEqual([
    ["a", expect.stringContaining("never expires")],
    ["b", expect.stringContaining("expired")],
  ]);
});
