import { expect, test } from "vitest";
import type { Application, SetMember } from "../api/types.ts";
import { EXAMPLE, prospectsOf, setIn, tallyOf } from "./preview.ts";
import { doomedOf, membersMatching, rolloutOf, setOf } from "./view.ts";

const member = (name: string, more: Partial<SetMember> = {}): SetMember => ({
  name,
  sync: "Synced",
  health: "Healthy",
  cascades: true,
  dropped: false,
  origins: [],
  ...more,
});
const turn = (name: string, step: number, status: string) => member(name, { rollout: { step, status, message: "" } });
const generated = (name: string, path = ".") => ({ metadata: { name }, spec: { source: { path } } }) as Application;

test("the first step that is not Healthy is the current one, and what no step selects is set apart", () => {
  const steps = [{ selector: "a" }, { selector: "b", maxUpdate: "10%" }, { selector: "" }];
  const applications = [
    turn("a", 1, "Healthy"),
    turn("b", 2, "Progressing"),
    turn("c", 3, "Waiting"),
    turn("d", -1, "Waiting"),
  ];
  expect(rolloutOf({ steps, applications }).map(({ state, rule, members }) => [state, rule, members[0]?.name])).toEqual(
    [
      ["done", "a", "a"],
      ["current", "b, at most 10% at once", "b"],
      ["waiting", "every application", "c"],
      ["outside", "the set does not sync these", "d"],
    ],
  );
  expect(rolloutOf({ steps, applications: [member("a")] })[0]?.state).toBe("waiting");
  expect(rolloutOf({ steps: [], applications })).toEqual([]);
});

test("a held deletion says whose objects go too", () => {
  const applications = [member("a"), member("b", { cascades: false }), member("c")];
  expect(doomedOf({ applications, heldDeletion: { question: "", applications: ["a", "b"] } })).toEqual([
    "a, with its objects",
    "b, but its objects stay",
  ]);
});

test("what is dropped or has a problem comes first, and a search finds an origin", () => {
  const origins = [{ generator: "git", field: "", item: "apps/web" }];
  const members = [member("a", { origins }), member("b", { problem: "No." }), member("c", { dropped: true })];
  expect(["", "apps/web"].map((search) => membersMatching(search, members).map(({ name }) => name))).toEqual([
    ["c", "b", "a"],
    ["a"],
  ]);
});

test("an application's set is its owner of that kind", () => {
  const owned = (kind: string) => ({
    metadata: { name: "a", namespace: "team", ownerReferences: [{ kind, name: "all" }] },
  });
  expect(["ApplicationSet", "Other"].map((kind) => setOf(owned(kind)))).toEqual([
    { namespace: "team", name: "all" },
    undefined,
  ]);
});

test("a preview compares with the Applications that there are, and with what the stored set generates", () => {
  const prospects = prospectsOf({
    members: ["same", "moved", "gone"],
    before: [generated("same"), generated("moved"), generated("gone")],
    after: [generated("same"), generated("moved", "next"), generated("more")],
  });
  expect(prospects.map(({ name }) => name)).toEqual(["gone", "more", "moved", "same"]);
  expect(prospects[2]?.changes).toEqual(['spec.source.path: "." → "next"']);
  expect([tallyOf(prospects), tallyOf([])]).toEqual(["1 dropped, 1 new, 1 changed, 1 kept", "It generates nothing"]);
});

test("a pasted set may have a BOM, CRLF and a last ---, but no second document or repeated key", () => {
  expect(setIn(`\uFEFF${EXAMPLE.replaceAll("\n", "\r\n")}---\r\n`)).toEqual(setIn(EXAMPLE));
  for (const text of ["", "kind: Application", `${EXAMPLE}---\n${EXAMPLE}`])
    expect(() => setIn(text)).toThrow("one manifest");
  expect(() => setIn(`${EXAMPLE}spec: {}`)).toThrow("duplicated");
});
