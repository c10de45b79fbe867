import { expect, test } from "vitest";
import { sameRepository } from "../../source/index.ts";
import { checkDraft, draftApplication } from "./draft.ts";

const checkout = { root: "/r", path: "apps/Web_Shop/deploy", branch: "topic", remote: "git@git.example.com:a/b.git" };
const draft = (flags = {}, typed = {}) =>
  draftApplication(
    undefined,
    { file: "-", namespace: "argocd", ...flags },
    checkout,
    async (_question, suggested, flag) => typed[flag] ?? suggested,
  );

test("answers replace what the checkout suggests, and flags are not asked for", async () => {
  const typed = { "--revision": "main", "--sync-policy": "Y", "--path": "never asked" };
  expect((await draft({ path: "mail/k8s" }, typed)).spec).toEqual({
    project: "default",
    source: { repoURL: checkout.remote, targetRevision: "main", path: "mail/k8s" },
    destination: { server: "https://kubernetes.default.svc", namespace: "mail" },
    syncPolicy: { automated: {} },
  });
  expect((await draft()).metadata.name).toBe("web-shop");
});

test("the checkout's branch and folder are suggested only for its own repository", async () => {
  expect((await draft({ repo: "https://git.example.com/a/b" })).spec.source.targetRevision).toBe("topic");
  expect(await draft({ repo: "https://git.example.com/a/other.git" })).toMatchObject({
    metadata: { name: "other" },
    spec: { source: { targetRevision: "HEAD", path: "." } },
  });
});

test.each([
  [{ repo: "https://me:token@git.example.com/a" }, "holds credentials"],
  [{ repo: "not a url" }, "is not a Git URL"],
  [{ path: "../x" }, "leaves the repository"],
  [{ destNamespace: "A.b" }, "not a valid namespace"],
  [{ values: ["v.yaml"], directoryRecurse: true }, "one tool"],
])("%j is refused", async (flags, message) => {
  await expect(draft(flags).then(checkDraft)).rejects.toThrow(message);
});

test.each([
  ["ssh://git@git.example.com:2222/A/b.git", true],
  ["https://token@git.example.com/a/b/", true],
  ["git@git.example.com:a/b", true],
  ["https://git.example.com:8443/a/b", false],
  ["https://git.example.com/a/b2", false],
  ["https://other.example.com/a/b", false],
])("whether %s is the same repository", (url, same) => {
  expect(sameRepository(url, "https://git.example.com/a/b.git")).toBe(same);
});
