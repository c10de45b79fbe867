import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { commandReference } from "../scripts/commands.ts";
import { settingsReference } from "../scripts/settings.ts";
import { createProgram } from "../src/cli/program.ts";
import { packagePath } from "../src/platform/index.ts";

const pagesIn = (folder) =>
  readdirSync(packagePath(folder)).flatMap((name) => (name.endsWith(".md") ? join(folder, name) : []));
const pages = [...pagesIn("."), ...pagesIn("docs")];
const read = (path) => readFileSync(packagePath(path), "utf8");

const FENCED = /^ *```.*?^ *```/gms;
const INLINE = /`[^`]+`/g;
const linksIn = (page) =>
  (
    read(page)
      .replace(FENCED, "")
      .replace(INLINE, "")
      .match(/(?<=\]\()[^)\s]+/g) ?? []
  ).filter((link) => !/^[a-z]+:/.test(link));

/** As GitHub makes them. */
const anchorsOf = (page) =>
  (
    read(page)
      .replace(FENCED, "")
      .match(/(?<=^#+ ).+/gm) ?? []
  ).map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

test("every relative link leads to a file, and to a heading in it", () => {
  const resolves = (page, link) => {
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return existsSync(packagePath(target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
  };
  const links = pages.flatMap((page) => linksIn(page).map((link) => [page, link]));
  expect(links).toContainEqual(["README.md", "LICENSE"]);
  expect(links.filter(([page, link]) => !resolves(page, link))).toEqual([]);
});

test("the README leads to every page", () => {
  const linked = linksIn("README.md").map((link) => link.split("#")[0]);
  const missing = pagesIn("docs").filter((page) => !linked.includes(page));
  expect(missing, "Add these pages to the README's table").toEqual([]);
});

test("the manual stays within 30 pages and 36,000 words, table markup aside", () => {
  const manual = pagesIn("docs").map(read);
  const words = manual.join("\n").replaceAll("|", " ").replace(/-{2,}/g, "").match(/\S+/g) ?? [];
  expect(manual.length, "Merge pages that are one topic").toBeLessThanOrEqual(30);
  expect(words.length, "Cut what another page or --help already says").toBeLessThanOrEqual(36_000);
});

test("the command reference is current", () => {
  const isCurrent = read("docs/commands.md") === commandReference();
  expect(isCurrent, 'docs/commands.md is out of date. Run "npm run generate:commands"').toBe(true);
});

test("the settings reference is current", () => {
  const isCurrent = read("docs/settings.md") === settingsReference();
  expect(isCurrent, 'docs/settings.md is out of date. Run "npm run generate:settings"').toBe(true);
});

test("every command and flag that a page shows exists", () => {
  const program = createProgram();
  const exists = (line) => {
    const words = line.split(/ +/).slice(1);
    let command = program;
    while (command?.commands.length && /^[a-z-]+$/.test(words[0] ?? "") && !words[0].startsWith("-")) {
      const name = words.shift();
      command = command.commands.find((each) => each.name() === name);
    }
    const known = ["--help", ...(command?.options ?? []).flatMap(({ short, long }) => [short, long])];
    return command && words.every((word) => !/^--?[a-z]/i.test(word) || known.includes(word.split("=")[0]));
  };
  const shown = pages.flatMap((page) => {
    const code = [...(read(page).match(FENCED) ?? []), ...(read(page).replace(FENCED, "").match(INLINE) ?? [])];
    const lines = code.join("\n").match(/(?<=^ *|[`(]|[$|&:] )tercet [a-z](?:(?! {2})[^\n`|&#)])*/gm) ?? [];
    return lines.map((line) => [page, line.trim()]);
  });
  expect(shown).toContainEqual(["docs/tutorial.md", "tercet install --crds-only"]);
  expect(shown.filter(([, line]) => !exists(line))).toEqual([]);
});

test("every path of the repository that a page names exists", () => {
  // The last column of a guard's row names its tests, without their ending.
  const guardTests = /(?<=^\| \*\*.* \| )`.+(?= \|$)/gm;
  const tests = (read("docs/guards.md").match(guardTests) ?? [])
    .flatMap((cell) => cell.match(INLINE) ?? [])
    .map((name) => ["docs/guards.md", `${name.includes("src/") ? "" : "test/"}${name.slice(1, -1)}.test.ts`]);
  const pathsIn = (page) =>
    read(page)
      .replace(guardTests, "")
      .match(/(?<=[` ])(?:src|test|ui|scripts|bench)\/[\w./-]*(?=[`\s])/g) ?? [];
  const named = pages.flatMap((page) => pathsIn(page).map((path) => [page, path]));
  expect(tests).toContainEqual(["docs/guards.md", "test/sync/crash.test.ts"]);
  expect(named).toContainEqual(["docs/architecture.md", "test/support/"]);
  expect([...tests, ...named].filter(([, path]) => !existsSync(packagePath(path)))).toEqual([]);
});
