import { expect, test } from "vitest";
import { maskIn, maskUrls, scrubber } from "./masks.ts";

test.each([
  ["https://ci:hunter2@git.example/a.git", "https://<hidden>@git.example/a.git"],
  ["https://ghp_token@git.example/a.git", "https://<hidden>@git.example/a.git"],
  ["https://ci:hun/ter2@git.example/a.git", "https://<hidden>@git.example/a.git"],
  ["https://me@corp.example:hunter2@git.example", "https://<hidden>@git.example"],
  ["redis://:hunter2@cache:6379/0", "redis://<hidden>@cache:6379/0"],
  ["amqp://a:one@x/,amqp://b:two@y/", "amqp://<hidden>@x/,amqp://<hidden>@y/"],
  [
    "jdbc:postgresql://db/shop?user=a&password=hunter2&ssl=1",
    "jdbc:postgresql://db/shop?user=a&password=<hidden>&ssl=1",
  ],
  ['{"u":"https://h/?a=1\\u0026token=hunter2"}', '{"u":"https://h/?a=1\\u0026token=<hidden>"}'],
  ['{"u":"mysql://a:hun\\u0026ter@db"}', '{"u":"mysql://<hidden>@db"}'],
])("%s is masked", (text, shown) => {
  expect([maskUrls(text), maskUrls(shown)]).toEqual([shown, shown]);
  expect(maskIn({ list: [shown] })).toBe("list[0]");
});

test.each([
  "ssh://git@git.example:22/a.git",
  "postgres://shop@db/shop",
  "postgres://shop:$(PASSWORD)@db/shop",
  "https://registry.example:8443/@scope/name",
  "https://[::1]:8443/a@b",
  "oci://registry.example/shop:1.0@sha256:abc",
  "docker://nginx:1.27@sha256:abc",
  "https://git.example/a.git?ref=main",
])("%s has no secret", (text) => {
  expect(maskUrls(text)).toBe(text);
});

test("a short value is hidden as a word of its own, and a long one anywhere", () => {
  const scrub = scrubber(["4711", "web", "hunter2", "1", "true"]);
  expect(scrub("pin=4711. 147110 xhunter2x pod web-x: 1 of 1, true")).toBe(
    "pin=<hidden>. 147110 x<hidden>x pod web-x: 1 of 1, true",
  );
});
