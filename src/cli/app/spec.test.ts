import { expect, test } from "vitest";
import { specWith } from "./spec.ts";

const source = { repoURL: "https://git.example.invalid/shop", path: "chart" };
const spec = { project: "default", source, destination: { server: "https://one.invalid", namespace: "shop" } };

test("with no flags, a spec stays as it is", () => {
  const full = { ...spec, syncPolicy: { automated: { enabled: false, prune: true }, syncOptions: ["Prune=false"] } };
  expect(specWith(full, {})).toEqual(full);
  expect(specWith(spec, {})).toEqual(spec);
});

test("parameters, images and options replace those of their own name", () => {
  const helm = {
    parameters: [
      { name: "a", value: "1" },
      { name: "b", value: "1" },
    ],
  };
  expect(
    specWith({ ...spec, source: { ...source, helm } }, { helmSetString: [["b", "2"]] }).source.helm.parameters,
  ).toEqual([
    { name: "a", value: "1" },
    { name: "b", value: "2", forceString: true },
  ]);
  const kustomize = { images: ["localhost:5000/web:1", "db=db:1"] };
  expect(
    specWith({ ...spec, source: { ...source, kustomize } }, { kustomizeImage: ["localhost:5000/web:2"] }).source
      .kustomize.images,
  ).toEqual(["localhost:5000/web:2", "db=db:1"]);
  const syncPolicy = { syncOptions: ["Prune=false", "Replace=true", "Validate=false"] };
  expect(
    specWith({ ...spec, syncPolicy }, { syncOption: ["Prune=confirm", "!Replace=true"] }).syncPolicy.syncOptions,
  ).toEqual(["Prune=confirm", "Validate=false"]);
});

test("automation is switched as a whole, and its parts need it", () => {
  const automated = specWith(spec, { syncPolicy: "auto", selfHeal: true });
  expect(automated.syncPolicy).toEqual({ automated: { selfHeal: true } });
  expect(specWith(automated, { syncPolicy: "none" }).syncPolicy).toBeUndefined();
  expect(() => specWith(spec, { autoPrune: true })).toThrow(/--sync-policy automated/);
});

test("a destination's name takes the place of its address", () => {
  expect(specWith(spec, { destName: "two" }).destination).toEqual({ name: "two", namespace: "shop" });
});

test("one of several sources must be picked", () => {
  const several = { ...spec, source: undefined, sources: [source, source] };
  expect(() => specWith(several, { revision: "v2" })).toThrow(/--source-position, from 1 to 2/);
  expect(specWith(several, { revision: "v2", sourcePosition: 2 }).sources).toEqual([
    source,
    { ...source, targetRevision: "v2" },
  ]);
  expect(specWith(several, { project: "shop" }).project).toBe("shop");
});
