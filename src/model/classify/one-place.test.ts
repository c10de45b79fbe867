import { readdirSync, readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";

const ROOT = new URL("../../../", import.meta.url);
const MAY_READ_TEXT = /^src\/model\/(?:classify|stored)\//;
/** Two values of a type, and the start of a file. */
const NO_MESSAGES = ['"went back"', '"restricts nothing"', '"version https://git-lfs."'];
const SEARCHES = [
  "includes",
  "startsWith",
  "endsWith",
  "indexOf",
  "lastIndexOf",
  "split",
  "replace",
  "replaceAll",
  "match",
  "RegExp",
];

function isSearchedFor(literal: ts.Node): boolean {
  const { parent } = literal;
  if (ts.isBinaryExpression(parent)) return /^[=!]==$/.test(parent.operatorToken.getText());
  if (!ts.isCallExpression(parent) && !ts.isNewExpression(parent)) return false;
  return (
    parent.arguments?.[0] === literal &&
    SEARCHES.includes(parent.expression.getLastToken()?.getText() ?? parent.expression.getText())
  );
}

/** The phrases that a file searches for. It cannot see a single word, or a phrase that comes from a constant. */
function phrasesIn(path: string, text: string): string[] {
  const found: string[] = [];
  const visit = (node: ts.Node): void => {
    const isText = ts.isStringLiteralLike(node) || ts.isTemplateExpression(node);
    const isPattern = ts.isRegularExpressionLiteral(node) || (isText && isSearchedFor(node));
    if (isPattern && !NO_MESSAGES.includes(node.getText()) && /[a-z]{2} [a-z]{2}/.test(node.getText()))
      found.push(`${path}: ${node.getText()}`);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(path, text, ts.ScriptTarget.Latest, true));
  return found;
}

test("the search finds a phrase that is matched, and not one that is written", () => {
  const text =
    'm.includes("not pruned"); /is held/.test(m); m === "to be run"; say("not pruned"); m.replace(x, "was not")';
  expect(phrasesIn("a.ts", text)).toEqual(['a.ts: "not pruned"', "a.ts: /is held/", 'a.ts: "to be run"']);
});

test("only the classifier and the stored forms match the words of a message", () => {
  const paths = ["src/", "ui/src/"]
    .flatMap((folder) =>
      readdirSync(new URL(folder, ROOT), { recursive: true, encoding: "utf8" }).map((file) => folder + file),
    )
    .filter((path) => /(?<!\.test)\.tsx?$/.test(path) && !MAY_READ_TEXT.test(path));
  expect(paths.length).toBeGreaterThan(100);
  expect(paths.flatMap((path) => phrasesIn(path, readFileSync(new URL(path, ROOT), "utf8")))).toEqual([]);
});
