import { expect, test } from "vitest";
import { adding, isRevoked, revocationOf } from "./tokens.ts";

const ended = (secret, ...times: number[]) =>
  times.map((issuedAt) => isRevoked(secret, { tokenId: `t${issuedAt}`, issuedAt }));

test("a flood of logouts brings no ended session back", () => {
  let secret = {};
  for (const iat of [20, 10, 40, 50, 60]) secret = { ...secret, ...revocationOf(secret, { id: `t${iat}`, iat }, 3) };
  expect(ended(secret, 10, 20, 40, 50, 60)).toEqual([true, true, true, true, true]);
  expect(ended(secret, 30, 70)).toEqual([false, false]);
});

test("an id is taken even within the same second, but not by the same write when it is tried again", () => {
  const token = { id: "ci", iat: 1 };
  const add = adding(token, "role");
  expect(add(add([]))).toEqual([token]);
  expect(() => adding({ ...token }, "role")([token])).toThrow('already has a token "ci"');
});
