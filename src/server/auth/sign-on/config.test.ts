import { expect, test } from "vitest";
import { signOnName } from "./config.ts";

test.each([
  ["name: Company # since March\nissuer: https://id.example.com", "Company"],
  ['{"name": "Company"}', "Company"],
  ["issuer: https://id.example.com", "single sign-on"],
  ["name: [", "single sign-on"],
  [undefined, undefined],
])("the sign-in page calls %j %j", (config, name) => expect(signOnName({ "oidc.config": config })).toBe(name));
