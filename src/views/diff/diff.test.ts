import { describe, expect, test } from "vitest";
import { parseYaml } from "../../model/index.ts";
import { diffMarkdown } from "./markdown.ts";
import { diffText } from "./text.ts";
import { styleOf } from "../text.ts";

const now = Date.parse("2026-03-10T12:00:00Z");
const object = (more = {}) => ({
  group: "apps",
  kind: "Deployment",
  namespace: "shop",
  name: "web",
  version: "v1",
  status: "OutOfSync",
  requiresPruning: false,
  action: "update",
  applyMode: "client",
  fields: [],
  ...more,
});
const field = (label, reason, more = {}) => ({ path: `/${label.replaceAll(".", "/")}`, label, reason, ...more });
const reportOf = (resources, more = {}) => ({
  application: "shop",
  revision: "4f2a1c9".padEnd(40, "0"),
  status: "OutOfSync",
  resources,
  warnings: [],
  ...more,
});
const text = (resources, { explain = false, width, color = false, ...more } = {}) =>
  diffText(reportOf(resources, more), styleOf({ width, color }), { explain, now, target: "-f app.yaml" });
const ofField = (one, options = {}, more = {}) => text([object({ fields: [one], ...more })], options);

const entry = { group: "apps", kind: "Deployment", name: "web" };
const drift = field("spec.paused", "drifted", {
  desired: false,
  lastApplied: false,
  live: true,
  manager: "kubectl-edit",
  managerTime: "2026-03-03T09:00:00Z",
  ignoreEntry: { ...entry, jsonPointers: ["/spec/paused"] },
});

describe("the plain diff", () => {
  test("lists each object and field, then the counts and the next step", () => {
    const image = field("spec.containers[web].image", "changed", { desired: "web:2", live: "web:1" });
    expect(
      text([
        object({ name: "old", action: "prune", requiresPruning: true }),
        object({ name: "api", action: "create", origin: "api.yaml:1" }),
        object({ name: "same", action: "none", status: "Synced" }),
        object({ fields: [image, drift], origin: "web.yaml:1" }),
      ]),
    ).toBe(`Values read live → Git. Add --explain for each cause and its fix.

~ Deployment shop/web  web.yaml:1
    changed  spec.containers[web].image: web:1 → web:2
    drifted  spec.paused: true → false  (by kubectl-edit)

+ Deployment shop/api  will be created  api.yaml:1
- Deployment shop/old  has left Git: --prune deletes it

shop is OutOfSync at 4f2a1c9: 1 to update, 1 to create, 1 to prune, 1 in sync.
Next: tercet sync -f app.yaml --prune
`);
  });

  test("is one line when all is in sync", () => {
    expect(text([object({ action: "none", status: "Synced" })], { status: "Synced" })).toBe(
      "shop is Synced at 4f2a1c9: 1 in sync.\n",
    );
  });

  test.each([
    [8, "8", '8 → "8"'],
    ["a", "a ", 'a → "a "'],
    ["", "true", '"" → "true"'],
    ["a", "a\n", 'a → "a\\n"'],
    ["ab", "a\u200bb", 'ab → "a\\u200bb"'],
    [9007199254740993n, 1, "9007199254740993 → 1"],
  ])("tells %o from %o", (live, desired, shown) => {
    expect(ofField(field("a", "changed", { live, desired }))).toContain(`a: ${shown}\n`);
  });

  test("shows only the changed lines of a text, and a change of line ends", () => {
    const lines = Array.from({ length: 50 }, (_, index) => `line ${index + 1}\n`).join("");
    const shown = ofField(field("a", "changed", { live: lines, desired: lines.replace("line 20\n", "line 20\r\n") }));
    expect(shown).toMatch(/@ line 18\n +line 18\n +line 19\n +- line 20\n +\+ line 20\\r\n +line 21\n +line 22\n\n/);
  });

  test("cuts a long line around its change", () => {
    const [live, desired] = ["OLD", "NEW"].map((word) => `${"x".repeat(500)}${word}${"y".repeat(500)}`);
    const shown = ofField(field("a", "changed", { live, desired }), { width: 80 });
    expect(shown).toMatch(/- …x+OLDy+…\n +\+ …x+NEWy+…/);
    expect(Math.max(...shown.split("\n").map((line) => line.length))).toBeLessThanOrEqual(80);
  });

  test("bounds a text that was rewritten whole", () => {
    const [live, desired] = ["a", "b"].map((word) => Array.from({ length: 5000 }, (_, n) => word + n).join("\n"));
    expect(ofField(field("a", "changed", { live, desired }))).toContain("… and 9960 more lines");
  });

  test("puts what blocks a sync first, and does not suggest one", () => {
    const refused = object({ name: "db", message: "The server refuses this change: immutable." });
    const shown = text([object({ action: "create" }), refused]);
    expect(shown).toMatch(/^! Deployment shop\/db {2}a sync will fail\n {4}The server refuses/);
    expect(shown).not.toContain("tercet sync");
    const unknown = object({ status: "Unknown", action: "none", message: "forbidden" });
    expect(text([refused, unknown])).toMatch(/^\? .*cannot be compared\n {4}forbidden[^]*shop is Unknown/);
  });

  test("names the verdicts that are unconfirmed, also of objects in sync", () => {
    const shown = text([object({ status: "Synced", action: "none", unconfirmed: "no dry run" })]);
    expect(shown).toContain("could not confirm 1 verdict (Deployment shop/web): no dry run.");
  });

  test("does not send the user into a fight with an autoscaler", () => {
    expect(ofField({ ...drift, detail: "autoscaled" })).toContain("Next: remove replicas from Git");
  });

  test("has colour only when asked", () => {
    expect(ofField(drift, { color: true })).toContain("\u001b[31mtrue\u001b[39m");
    expect(ofField(drift)).not.toContain("\u001b");
  });
});

describe("the explanation", () => {
  const explain = true;

  test("gives the three states, the cause, the writer, the effect and the fix", () => {
    expect(ofField(drift, { explain, width: 90 })).toContain(`
  spec.paused  drifted
    Git           Last applied    Live
    false         false           true
    Why   Git is the same as at the last sync. It was changed in the cluster.
    Who   kubectl-edit, which last wrote to this object 7 days ago (2026-03-03T09:00:00Z).
    Sync  Sets it back to Git's value.
    Fix   Sync to undo the drift.`);
  });

  test("stacks the states where they do not fit", () => {
    const long = { ...drift, desired: "a".repeat(25), lastApplied: "a".repeat(25) };
    expect(ofField(long, { explain, width: 50 })).toMatch(/Git {11}a+\n +Last applied {2}a+\n +Live {10}true/);
  });

  test("gives one entry to paste for all of an object's drift", () => {
    const other = {
      ...drift,
      label: "b",
      ignoreEntry: { ...entry, jqPathExpressions: ['.a[] | select(.n == "b: c")'] },
    };
    const shown = text([object({ fields: [drift, other] })], { explain, width: 40 });
    expect(parseYaml(/^ +ignoreDifferences:\n(?: .*\n)+/m.exec(shown)[0], "pasted")).toEqual({
      ignoreDifferences: [{ ...drift.ignoreEntry, ...other.ignoreEntry }],
    });
  });

  test("claims no more than a server-side apply records", () => {
    const server = { applyMode: "server" };
    const drifted = ofField({ ...drift, lastApplied: undefined }, { explain }, server);
    expect(drifted).toMatch(/false +\(not recorded\) +true[^]*Git may have changed it as well/);
    expect(ofField(field("a", "added", { desired: 1 }), { explain }, server)).toContain("or it was deleted");
  });

  test("lists what is no difference after what is, and the defaults by name alone", () => {
    const fields = [
      field("spec.dnsPolicy", "defaulted", { live: "ClusterFirst" }),
      field("spec.schedulerName", "defaulted", { live: "default" }),
      field("metadata.labels.team", "foreign", { live: "a", manager: "kubectl-label" }),
      field("spec.x", "ignored", { live: 2, desired: 1, rule: "ignoreDifferences[0]" }),
      drift,
    ];
    expect(text([object({ fields })], { explain })).toMatch(
      /drifted[^]*Not differences[^]*team: a {2}by kubectl-label\n.*Git has 1; rule: ignoreDifferences\[0\]\n +defaulted {2}dnsPolicy, schedulerName\n/,
    );
  });
});

test("no control character of a user's reaches any format", () => {
  const bad = "x\u001b[2J\u009b\u0007\r\u202ey";
  const values = { desired: bad, live: `${bad}\n${bad}`, lastApplied: { [bad]: bad }, manager: bad, rule: bad };
  const fields = ["drifted", "foreign", "ignored", "defaulted"].map((reason) =>
    field(bad, reason, { ...values, ignoreEntry: { kind: bad, jsonPointers: [bad] } }),
  );
  const resources = [object({ name: bad, origin: bad, message: bad, unconfirmed: bad, manifest: { bad }, fields })];
  const report = reportOf(resources, { application: bad, revision: bad, warnings: [{ type: "A", message: bad }] });
  for (const explain of [false, true]) {
    const shown = diffText(report, styleOf(), { explain, now, target: bad }) + diffMarkdown(report, { explain, now });
    expect(shown.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

describe("Markdown", () => {
  test("keeps users' text from closing a fence or a tag", () => {
    const fields = [field("a", "added", { desired: "````\n</details>\n" })];
    const shown = diffMarkdown(reportOf([object({ name: "</code><b>*@all", fields })]), { now });
    expect(shown).toContain("<code>Deployment shop/&#60;/code&#62;&#60;b&#62;&#42;&#64;all</code>");
    expect(shown).toContain("`````diff\n@@ a: added @@\n+ ````\n+ </details>\n`````\n");
  });

  test("fits a comment, says what it cut, and keeps the deletions", () => {
    const fields = Array.from({ length: 300 }, (_, n) => field(`f${n}`, "added", { desired: "v".repeat(100) }));
    const many = Array.from({ length: 50 }, (_, n) => object({ name: `o${n}`, fields }));
    const warnings = Array.from({ length: 2000 }, () => ({ type: "A", message: "w".repeat(100) }));
    const report = reportOf([...many, object({ name: "db", action: "prune" })], { warnings });
    const shown = diffMarkdown(report, { explain: true, now });
    expect(shown.length).toBeLessThan(65_536);
    expect(shown).toMatch(/shop\/db<\/code> has left Git[^]*more lines[^]*Cut to fit a comment.*\d+ more objects/);
    expect(shown.match(/<details/g)).toHaveLength(shown.match(/<\/details>/g).length);
  });
});
