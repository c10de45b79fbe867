import { expect, test } from "vitest";
import { ANNOTATION } from "../../model/index.ts";
import { ApplicationRecord } from "./record.ts";

/** What a record makes of these versions of a generated Application, in this order. */
function afterSeeing(versions) {
  const store = new Map();
  const record = new ApplicationRecord({ applications: store }, "argocd/shop", "1", new AbortController().signal);
  const states = versions.map(([resourceVersion, state]) => {
    const annotations = state && { [ANNOTATION.state]: state };
    const metadata = { uid: "1", resourceVersion, annotations, ownerReferences: [{ kind: "ApplicationSet" }] };
    store.set("argocd/shop", { metadata });
    return record.current.metadata.annotations?.[ANNOTATION.state];
  });
  return { state: states.at(-1), warnings: record.warningsUnder({ data: {} }).map(({ type }) => type) };
}

test("a state that is removed is kept, with a warning", () => {
  expect(afterSeeing([["9", "new"], ["10"]])).toEqual({ state: "new", warnings: ["ApplicationSetWarning"] });
});

test("a version from before the state was written gives no warning", () => {
  expect(afterSeeing([["10", "new"], ["9"]])).toEqual({ state: "new", warnings: [] });
});

test("an earlier state that comes late is not the one that is kept", () => {
  expect(afterSeeing([["10", "new"], ["9", "old"], ["11"]]).state).toBe("new");
});
