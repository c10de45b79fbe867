import { describe, expect, test } from "vitest";
import { answer, hostContext, mockHost, tokenRef } from "../../../../test/support/hosts.ts";
import { pullRequestParameters } from "../index.ts";
import { RateLimited } from "./errors.ts";
import { pauseAfter } from "./rate-limit.ts";

const PULLS = "/api/v3/repos/acme/shop/pulls";
const pull = (number) => ({ number, title: "T", head: { ref: "work", sha: "a".repeat(40) }, base: { ref: "main" } });
const next = (page, origin = "https://elsewhere.example.test") => ({ link: `<${origin}/x?page=${page}>; rel="next"` });
const numbers = async (api, context = hostContext(), more = {}) =>
  (await pullRequestParameters({ github: { api, owner: "acme", repo: "shop", tokenRef }, ...more }, context)).map(
    ({ number }) => Number(number),
  );

describe("a list", () => {
  test("is read from its own server, wherever its links point", async () => {
    const other = await mockHost({});
    const { api } = await mockHost({
      [PULLS]: ({ query }) => (query.page ? [pull(2)] : answer(200, [pull(1)], next(2, other.api))),
    });
    expect([await numbers(api), other.requests]).toEqual([[1, 2], []]);
  });

  test("loses no item when another is closed between two pages", async () => {
    let open = [1, 2, 3, 4];
    const { api } = await mockHost({
      [PULLS]: ({ query }) => {
        if (!query.page) return answer(200, open.slice(0, 2).map(pull), next(2));
        open = [2, 3, 4];
        return open.slice(2).map(pull);
      },
    });
    expect(await numbers(api)).toEqual(expect.arrayContaining([2, 3, 4]));
  });

  test.each([
    ["fails", answer(502), "answered 502"],
    ["is not found", answer(404), "answered 404"],
    ["is a web page", "<h1>Back soon</h1>", "it is not JSON"],
    ["is cut off", '[{"number":2', "it is not JSON"],
    ["is a map", {}, "wrong shape (its top level"],
    ["lacks a field", [{ ...pull(2), head: {} }], "wrong shape (0.head.ref"],
    ["points to itself", answer(200, [pull(2)], next(2)), "its pages repeat"],
  ])("whose second page %s is an error, also where a missing repository is none", async (_, second, message) => {
    const { api } = await mockHost({ [PULLS]: ({ query }) => (query.page ? second : answer(200, [pull(1)], next(2))) });
    await expect(numbers(api, hostContext(), { continueOnRepoNotFoundError: true })).rejects.toThrow(message);
  });

  test("of a missing repository is empty only on request", async () => {
    const { api } = await mockHost({});
    await expect(numbers(api)).rejects.toThrow("answered 404");
    expect(await numbers(api, hostContext(), { continueOnRepoNotFoundError: true })).toEqual([]);
  });

  test.each(["404 page not found", "<h1>Not Found</h1>", ""])(
    "is not empty for a proxy's 404 with %j",
    async (body) => {
      const { api } = await mockHost({ [PULLS]: answer(404, body) });
      await expect(numbers(api, hostContext(), { continueOnRepoNotFoundError: true })).rejects.toThrow("answered 404");
    },
  );

  test.each([
    [{ hostPages: 3 }, "tercet.limits.hostPages"],
    [{ fileBytes: 50 }, "tercet.limits.fileBytes"],
    [{ nesting: 2 }, "tercet.limits.nesting"],
  ])("without an end stops at %j", async (limits, message) => {
    const { api } = await mockHost({
      [PULLS]: ({ query: { page = 1 } }) => answer(200, [pull(Number(page))], next(Number(page) + 1)),
    });
    await expect(numbers(api, hostContext({ limits }))).rejects.toThrow(message);
  });
});

test("a redirect is followed on the same server only", async () => {
  const other = await mockHost({ "/moved": [] });
  const routes = { [PULLS]: answer(301, {}, { location: "/moved" }), "/moved": [pull(1)] };
  const { api } = await mockHost(routes);
  expect(await numbers(api)).toEqual([1]);
  routes[PULLS] = answer(301, {}, { location: `${other.api}/moved` });
  await expect(numbers(api)).rejects.toThrow("redirects to another server");
  expect(other.requests).toEqual([]);
});

test.each([200, 401, 404, 500])("an error does not quote a %i that echoes the token", async (status) => {
  const context = hostContext();
  const { api } = await mockHost({ [PULLS]: ({ headers }) => answer(status, { message: headers.authorization }) });
  const error = await numbers(api.replace("//", `//me:${context.token}@`), context).catch((thrown) => thrown);
  expect(error.message).toContain(PULLS);
  expect(error.stack + JSON.stringify(error)).not.toContain(context.token);
});

test("a silent host is given up on", async () => {
  const { api } = await mockHost({ [PULLS]: () => new Promise(() => {}) });
  await expect(numbers(api, hostContext({ limits: { requestSeconds: 0.05 } }))).rejects.toThrow(
    "did not answer within",
  );
});

describe("rate limits", () => {
  const now = Date.parse("2030-01-01T00:00:00Z");
  const at = (seconds) => new Date(now + seconds * 1000).toUTCString();
  test.each([
    [429, { "retry-after": "30" }, 30],
    [503, { "retry-after": at(90) }, 90],
    [403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${now / 1000 + 600}` }, 600],
    [200, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": `${now / 1000 + 600}`, date: at(500) }, 100],
    [429, { "ratelimit-reset": "45" }, 45],
    [429, { "retry-after": "99999999" }, 3600],
    [403, { "x-ratelimit-remaining": "7", "x-ratelimit-reset": `${now / 1000 + 600}` }, undefined],
    [429, { "retry-after": "soon" }, undefined],
  ])("%i with %j is a pause of %s s", (status, headers, seconds) =>
    expect(pauseAfter({ status, headers }, now)).toBe(seconds && seconds * 1000),
  );

  test("a short pause is waited out", async () => {
    const replies = [answer(429, {}, { "retry-after": "0.02" }), [pull(1)]];
    const { api } = await mockHost({ [PULLS]: () => replies.shift() });
    expect(await numbers(api)).toEqual([1]);
  });

  test("a long one fails at once, and stops the requests with that token only", async () => {
    const context = hostContext();
    const { api, requests } = await mockHost({
      [PULLS]: ({ headers }) =>
        headers.authorization.includes(context.token) ? answer(403, {}, { "retry-after": "3000" }) : [pull(1)],
    });
    for (const _ of [1, 2]) await expect(numbers(api, context)).rejects.toBeInstanceOf(RateLimited);
    expect(requests).toHaveLength(1);
    expect(await numbers(api)).toEqual([1]);
  });

  test.each([
    [99, "v1"],
    [100, undefined],
  ])("a last page of %i is asked for again with the ETag %s, and only with its own token", async (length, etag) => {
    const pulls = Array.from({ length }, (_, index) => pull(index));
    const { api, requests } = await mockHost({
      [PULLS]: ({ headers }) =>
        headers["if-none-match"] ? answer(304, "", { etag: "v1" }) : answer(200, pulls, { etag: "v1" }),
    });
    const context = hostContext();
    for (const each of [context, context, hostContext()]) expect(await numbers(api, each)).toHaveLength(length);
    expect(requests.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, etag, undefined]);
  });
});
