import { expect, test } from "vitest";
import { unmetDependency } from "./dependencies.ts";

const app = (name: string, dependsOn = "", [sync, health, revision] = ["Synced", "Healthy", "a"]) => ({
  metadata: { name, namespace: "argocd", annotations: { "tercet.dev/depends-on": dependsOn } },
  spec: { source: { repoURL: "https://git.example.invalid/all", path: name } },
  status: { sync: { status: sync, revision }, health: { status: health } },
});
const unmet = (subject, ...others) =>
  unmetDependency(subject, (key) => others.find(({ metadata }) => `argocd/${metadata.name}` === key), ["a"]);

test("every dependency must exist, be Synced and Healthy, and have seen the same commit", () => {
  const web = app("web", "db, cache");
  expect(unmet(web, app("db"), app("cache"))).toBeUndefined();
  expect(unmet(web, app("db")).message).toMatch(/cache, which does not exist/);
  expect(unmet(web, app("db", "", ["Synced", "Degraded", "a"])).message).toMatch(/db, which is Synced and Degraded/);
  expect(unmet(web, app("db", "", ["Synced", "Healthy", "older"])).behind).toBe("argocd/db");
});

test("a cycle is named to those in it, and to no other", () => {
  const [a, b, c] = [app("a", "b"), app("b", "c"), app("c", "a")];
  expect(unmet(a, b, c)).toMatchObject({ cycle: true, message: expect.stringContaining("a -> b -> c -> a") });
  expect(unmet(app("web", "a"), a, b, c)).toBeUndefined();
});
