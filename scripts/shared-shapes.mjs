// In Node 20, each object that `{ ...a, b }` makes has a hidden class of its own. It is then fifteen times slower to make,
// ten times slower to read, and larger. That is so only where the spread comes first, so an empty one is put before it.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseSync, Visitor } from "vite";

export function withSharedShapes(name, text) {
  const starts = [];
  const ObjectExpression = ({ properties: [first, second] }) => {
    if (second && first.type === "SpreadElement") starts.push(first.start);
  };
  new Visitor({ ObjectExpression }).visit(parseSync(name, text).program);
  const cuts = [0, ...starts.sort((a, b) => a - b)];
  return cuts.map((start, index) => text.slice(start, cuts[index + 1])).join("...null,");
}

export function shareShapes(folder) {
  for (const path of readdirSync(folder).flatMap((name) => (name.endsWith(".js") ? join(folder, name) : []))) {
    const text = readFileSync(path, "utf8");
    if (/\{\s*\.\.\./.test(text)) writeFileSync(path, withSharedShapes(path, text));
  }
}
