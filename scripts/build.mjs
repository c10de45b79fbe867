// Bundles the CLI, the library, side entries (workers, helper processes) and the web UI into dist/, or $TERCET_DIST.
import { chmodSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { buildUi } from "./build-ui.mjs";
import { libraryTypes } from "./library-types.mjs";
import { licenses } from "./licenses.mjs";
import { narrowIndexes } from "./narrow-indexes.mjs";
import { shareShapes } from "./shared-shapes.mjs";

const outdir = process.env.TERCET_DIST ?? "dist";
const sideEntries = readdirSync("src", { recursive: true })
  .filter((path) => path.endsWith(".entry.ts"))
  .map((path) => [basename(path, ".ts"), join("src", path)]);

rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: { tercet: "src/cli/main.ts", library: "src/library/index.ts", ...Object.fromEntries(sideEntries) },
  outdir,
  bundle: true,
  splitting: true,
  plugins: [narrowIndexes, licenses],
  format: "esm",
  platform: "node",
  target: "node20.19",
  // V8 keeps all source text, at two bytes a character once a comment holds more than Latin-1. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  // These load WebAssembly files that lie beside them.
  external: ["jq-wasm", "wasmoon"],
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
  logLevel: "warning",
});
shareShapes(outdir);
chmodSync(join(outdir, "tercet.js"), 0o755);
writeFileSync(join(outdir, "library.d.ts"), libraryTypes());
await buildUi(join(outdir, "ui"));
