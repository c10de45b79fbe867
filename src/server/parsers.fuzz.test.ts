import fc from "fast-check";
import { Hono } from "hono";
import { expect } from "vitest";
import { holds, soup, withstands } from "../../test/support/fuzz.ts";
import { localPath } from "./auth/sign-on/routes.ts";
import { tokenOf } from "./http/cookies.ts";
import { fieldFilter } from "./rest/fields.ts";

const FIELDS = ["a", "b", "__proto__", ".", ",", "-"];
withstands("field selections", (text) => fieldFilter(text)({ a: [{ b: 1 }] }), FIELDS, [["", "a.", ""]]);

const name = fc.constantFrom("a", "b", "constructor");
const { tree } = fc.letrec((tie) => ({
  tree: fc.dictionary(name, fc.oneof({ maxDepth: 2 }, fc.constant(1), tie("tree"))),
}));
const leaves = (value, path = "") =>
  value === 1 ? [path] : Object.entries(value).flatMap(([key, item]) => leaves(item, `${path}${key}.`));

holds(
  "a selection keeps the fields below its paths, and its inverse the others",
  fc.property(
    tree,
    fc.array(fc.array(name, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 3 }),
    (reply, steps) => {
      const paths = steps.map((each) => each.join("."));
      // A path that goes on below a value says nothing of it.
      const judged = (value) => leaves(value).filter((leaf) => !paths.some((path) => path.startsWith(leaf)));
      const isNamed = (leaf) => paths.some((path) => leaf.startsWith(`${path}.`));
      expect(judged(fieldFilter(paths.join())(reply))).toEqual(judged(reply).filter(isNamed));
      expect(judged(fieldFilter(`-${paths.join()}`)(reply))).toEqual(judged(reply).filter((leaf) => !isNamed(leaf)));
    },
  ),
);

holds(
  "the way back from a login never leaves this server",
  fc.property(
    soup(
      ["https:", "other.test", "local.invalid", "http://local.invalid", "blob:", "..", "%2f", ..."/\\.@?#\t".split("")],
      6,
    ),
    (wanted) => {
      expect(new URL(localPath(wanted), "https://tercet.test/auth/callback").origin).toBe("https://tercet.test");
    },
  ),
  2000,
);

const app = new Hono().get("/", (context) => context.text(tokenOf(context) ?? "none"));
const other = fc.string({ unit: fc.constantFrom(...'a=%", '.split(""), "argocd.token2=", "__proto__=") });

holds(
  "the session's cookie is found among any others",
  fc.asyncProperty(fc.array(other, { maxLength: 2 }), other, async (before, after) => {
    const cookie = [...before, "argocd.token=a.b.c", after].join("; ");
    expect(await (await app.request("/", { headers: { cookie } })).text()).toBe("a.b.c");
  }),
  100,
);
