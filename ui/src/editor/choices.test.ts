import { expect, test } from "vitest";
import { asKind, byVersion, isWhole, registeredAs } from "./choices.ts";

test("versions come highest first", () => {
  expect(byVersion(["1.2.0", "1.10.0-rc.1", "v1.9.0", "1.10.0"])).toEqual(["1.10.0", "1.10.0-rc.1", "v1.9.0", "1.2.0"]);
});

test("a source of the other kind keeps what the form does not know", () => {
  const others = { repoURL: "https://example.com", helm: { releaseName: "web" } };
  expect(asKind({ ...others, path: "web", targetRevision: "main" }, "Helm chart")).toEqual({
    ...others,
    chart: "",
    targetRevision: "",
  });
});

test("a half-typed URL or revision is not asked about", () => {
  const items = [{ repo: "https://example.com/shop.git" }];
  expect(["https://example.com/shop", "https://example.com/sho"].map((url) => registeredAs(url, items))).toEqual([
    items[0],
    undefined,
  ]);
  expect(["mai", "main", "HEAD"].map((revision) => isWhole(revision, { branches: ["main"] }))).toEqual([
    false,
    true,
    true,
  ]);
});
