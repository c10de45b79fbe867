import { describe, expect, test } from "vitest";
import { Clash, LIMITS, roleNamed, windowLike, withChanges, withNew, without } from "./edit.ts";
import { changesOf, LIMIT_INPUTS, roleInputs, shownAs } from "./forms.ts";

const night = { kind: "deny", schedule: "0 22 * * *", duration: "8h" };
const noon = { kind: "allow", schedule: "0 12 * * *", duration: "1h" };

describe("saving", () => {
  test("keeps a colleague's change of another field, and what no form knows", () => {
    const seen = { description: "old", sourceRepos: ["a"] };
    const now = { ...seen, sourceRepos: ["b"], orphanedResources: { warn: true } };
    expect(withChanges(now, LIMITS, seen, { description: "new" })).toEqual({ ...now, description: "new" });
  });

  test("refuses to replace a change of the same field until that has been seen", () => {
    const save = (seen, mine) =>
      withChanges({ description: "theirs" }, LIMITS, { description: seen }, { description: mine });
    expect(() => save("old", "mine")).toThrow(Clash);
    expect(save("old", "theirs")).toEqual({ description: "theirs" });
    expect(save("theirs", "mine")).toEqual({ description: "mine" });
  });

  test("finds a window that has moved or got its zone, and no other in its place", () => {
    const now = { syncWindows: [noon, { ...night, timeZone: "UTC" }] };
    expect(withChanges(now, windowLike(night), night, { duration: "9h" }).syncWindows).toEqual([
      noon,
      { ...night, timeZone: "UTC", duration: "9h" },
    ]);
    expect(without(now, windowLike(night), night)).toEqual({ syncWindows: [noon] });
    expect(() => without({ syncWindows: [noon] }, windowLike(night), night)).toThrow("changed or removed");
  });

  test("neither replaces a role by a new one, nor removes one that has changed", () => {
    const now = { roles: [{ name: "ci", groups: ["team"] }] };
    expect(() => withNew(now, roleNamed("ci"), { name: "ci" }, "that role")).toThrow("has that role already");
    expect(() => without(now, roleNamed("ci"), { name: "ci" })).toThrow("changed or removed");
  });
});

describe("what is typed", () => {
  test("is no change where it says what was there", () => {
    const typed = { description: " a ", sourceRepos: "x\n\n", destinations: [{}] };
    expect(changesOf(LIMIT_INPUTS, { description: "a", sourceRepos: ["x"] }, typed)).toStrictEqual({});
  });

  test("allows no namespaced kind once the last is removed, and any only when told so", () => {
    const start = { namespaceResourceWhitelist: [{ group: "", kind: "Service" }] };
    for (const namespaceResourceWhitelist of [[], undefined])
      expect(changesOf(LIMIT_INPUTS, start, { namespaceResourceWhitelist })).toStrictEqual({
        namespaceResourceWhitelist,
      });
  });

  test("keeps the core group, and drops a destination's empty fields", () => {
    const typed = { clusterResourceWhitelist: [{ kind: "Namespace" }], destinations: [{ server: "", name: "prod" }] };
    expect(changesOf(LIMIT_INPUTS, {}, typed)).toEqual({
      clusterResourceWhitelist: [{ group: "", kind: "Namespace" }],
      destinations: [{ name: "prod" }],
    });
  });

  test("leaves a role's other rules as they are spelt", () => {
    const inputs = roleInputs("shop", "ci");
    const policies = ["p, proj:shop:ci, logs, get, shop/*, allow", "p,proj:shop:ci,applications,get,shop/*,allow"];
    const typed = `${shownAs(inputs[1], policies) as string}\napplications, sync, shop/*, allow`;
    expect(changesOf(inputs, { policies }, { policies: typed })).toEqual({
      policies: [...policies, "p, proj:shop:ci, applications, sync, shop/*, allow"],
    });
  });
});
