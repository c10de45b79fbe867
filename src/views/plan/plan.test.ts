import fc from "fast-check";
import { expect, test } from "vitest";
import { planMarkdown } from "./markdown.ts";
import { planText } from "./text.ts";
import { styleOf } from "../text.ts";

const object = (name, action, desired = "new") => ({
  group: "",
  version: "v1",
  kind: "ConfigMap",
  namespace: "shop",
  name,
  status: "OutOfSync",
  action,
  fields: action === "update" ? [{ path: "/data/a", label: "data.a", reason: "changed", live: "old", desired }] : [],
});
const app = (name, fields) => ({
  name,
  namespace: "argocd",
  change: "changed",
  automatic: true,
  sync: "It would sync by itself.",
  changes: [],
  drift: [],
  hooks: [],
  warnings: [],
  ...fields,
});
const plan = (applications, branch = "topic", warnings = []) => ({
  base: { branch: "main", revision: "a".repeat(40) },
  head: { name: branch, revision: "b".repeat(40), behind: 0 },
  applications,
  unaffected: 0,
  warnings,
});
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test("a plan of any size fits a comment, keeps its deletions, and says what it left out", () => {
  const busy = times(150, (n) => app(`app-${n}`, { changes: times(12, (m) => object(`object-${m}`, "update")) }));
  const markdown = planMarkdown(plan([...busy, app("zoo", { changes: [object("precious", "prune")] })]));
  expect(markdown.length).toBeLessThan(60_001);
  expect(markdown).toContain("- ConfigMap shop/precious would be deleted");
  expect(markdown).toContain("1 to delete, 1800 to change");
  const shown = markdown.match(/^#### /gm).length;
  expect(markdown).toContain(
    `**Left out to fit a comment:** ${151 - shown} applications (${(151 - shown) * 12} to change)`,
  );
});

/** The text outside code fences, by CommonMark's rule that only a run at least as long closes one. */
function outsideFences(markdown) {
  let open = 0;
  const lines = markdown.split(/\r\n|\r|\n/).filter((line) => {
    const [, run = "", rest] = /^ {0,3}(`{3,})(.*)/.exec(line) ?? [];
    if (open === 0) return !(open = run.length);
    if (run.length >= open && rest.trim() === "") open = 0;
    return false;
  });
  expect(open).toBe(0);
  return lines.join("\n");
}

test("no user's text formats, links, mentions or overflows", () => {
  const piece = fc.constantFrom(
    "```",
    "````",
    "\n",
    "\r",
    "</details>",
    "</code>",
    "@team",
    "|",
    "[a](b)",
    "\u001b[2J",
    "`".repeat(3000),
    "&".repeat(500),
  );
  const text = fc.array(piece, { minLength: 1, maxLength: 6 }).map((pieces) => `MARK${pieces.join("")}`);
  fc.assert(
    fc.property(text, (hostile) => {
      const changes = [{ ...object(hostile, "update", hostile), message: hostile }];
      const hooks = [{ kind: "Job", name: hostile, phase: "PreSync" }];
      const each = app(hostile, {
        parent: hostile,
        sync: hostile,
        error: hostile,
        changes,
        drift: changes,
        hooks,
        warnings: [hostile],
      });
      const whole = plan(
        [each, each, each],
        hostile,
        times(20, () => hostile),
      );
      const markdown = planMarkdown(whole);
      expect(markdown.length).toBeLessThan(60_001);
      expect(outsideFences(markdown).replace(/<code>[\w ,./:&#;-]*<\/code>/g, "")).not.toContain("MARK");
      expect(markdown + planText(whole, styleOf())).not.toContain("\u001b");
    }),
    { seed: 1, numRuns: 25 },
  );
});
