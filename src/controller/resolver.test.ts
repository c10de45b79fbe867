import { expect, test } from "vitest";
import { Resolver } from "./resolver.ts";

const spec = { source: { repoURL: "https://git.example.invalid/shop" } };
const before = { metadata: {}, spec };
const asking = { metadata: { annotations: { "argocd.argoproj.io/refresh": "normal" } }, spec };

test("a refresh request is answered though a sync has just asked Git with an older Application", async () => {
  let answered;
  const nextAnswer = () => new Promise((resolve) => (answered = resolve));
  const resolver = new Resolver({ render: async () => ({ revisions: ["new"] }) }, () => answered());
  resolver.want({ notBefore: 1 });
  resolver.onRefreshRequest();
  resolver.onSync(before, ["old"], 0);
  await nextAnswer();
  expect(resolver.current(asking).answers).toBeUndefined();
  await nextAnswer();
  expect(resolver.current(asking)).toMatchObject({ answers: "normal ", revisions: ["new"] });
});
