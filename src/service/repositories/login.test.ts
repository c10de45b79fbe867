import { expect, test } from "vitest";
import { loginChange } from "./login.ts";

const after = (stored, login) => JSON.parse(JSON.stringify({ ...stored, ...loginChange(stored, login) }));
const others = { proxy: "http://proxy.example", tlsClientCertData: "pem", later: "a key of a later version" };

test.each([
  [{ username: "ada", password: "old" }, { password: "new" }, { username: "ada", password: "new" }],
  [{ username: "ada", password: "old" }, { bearerToken: "new" }, { bearerToken: "new" }],
  [{ username: "token", password: "x-oauth-basic" }, { password: "new" }, { password: "new" }],
  [
    { githubAppID: "1", githubAppPrivateKey: "old" },
    { username: "ci", password: "new" },
    { username: "ci", password: "new" },
  ],
])("a new login replaces the old one, and nothing else: %j", (stored, login, expected) => {
  expect(after({ ...others, ...stored }, login)).toEqual({ ...others, ...expected });
});

test("an empty login is refused, since it would only erase the stored one", () => {
  expect(() => loginChange({ password: "old" }, { username: "ada", password: "" })).toThrow("Give a password");
});
