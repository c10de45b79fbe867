import { expect, test } from "vitest";
import { planFamily } from "./family.ts";

const app = (name, path = "old") => ({ metadata: { name, namespace: "argocd" }, spec: { source: { path } } });
const by = (name) => ({ name, automatic: true });
const fates = async (roots, childrenOf) =>
  (
    await planFamily(
      roots.map((root) => ({ before: root, after: root })),
      async (subject) => {
        const fate = `${(subject.after ?? subject.before).metadata.name} ${subject.after?.spec.source.path ?? "removed"}`;
        return { fate, children: childrenOf[fate] ?? [] };
      },
    )
  ).map(({ fate }) => fate);

test("what a child said under its old spec is forgotten", async () => {
  const childrenOf = {
    "root old": [{ before: app("mid"), after: app("mid", "new"), parent: by("root") }],
    "mid old": [{ before: app("leaf"), parent: by("mid") }],
    "mid new": [{ after: app("fresh"), parent: by("mid") }],
  };
  expect(await fates([app("leaf"), app("mid"), app("root")], childrenOf)).toEqual([
    "leaf old",
    "mid new",
    "root old",
    "fresh old",
  ]);
});

test("a root that removes itself stays removed, and takes its children along", async () => {
  const childrenOf = {
    "root old": [{ before: app("root"), parent: by("root") }],
    "root removed": [{ before: app("leaf"), parent: by("root") }],
  };
  expect(await fates([app("root")], childrenOf)).toEqual(["root removed", "leaf removed"]);
});

test("applications that keep changing each other end in an error", async () => {
  const childrenOf = { "a old": [{ before: app("a"), after: app("a", "new"), parent: by("a") }] };
  await expect(fates([app("a")], childrenOf)).rejects.toThrow("keep changing each other");
});
