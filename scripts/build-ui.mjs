// Builds the web UI with Vite, unless the very same sources have been built before.
import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { join, resolve } from "node:path";

const CACHE = resolve("node_modules/.cache/tercet-ui");
const KEPT_MS = 24 * 3600_000;

/** The UI takes only types from src/, so nothing there changes its bundle. */
function sourceHash() {
  const paths = readdirSync("ui", { recursive: true }).map((path) => join("ui", path));
  const sources = paths.filter((path) => !path.endsWith(".test.ts") && statSync(path).isFile()).sort();
  const hash = createHash("sha256");
  for (const path of [...sources, "package-lock.json", "scripts/build-ui.mjs"])
    hash.update(`${path}\0`).update(readFileSync(path));
  return hash.digest("hex").slice(0, 16);
}

async function bundle(outDir) {
  // A test runner's NODE_ENV would give React's development build.
  process.env.NODE_ENV = "production";
  const { build } = await import("vite");
  await build({
    root: "ui",
    base: "./",
    configFile: false,
    logLevel: "warn",
    build: {
      outDir,
      emptyOutDir: true,
      target: ["chrome123", "firefox128", "safari18"],
      reportCompressedSize: false,
      // React's libraries mark their modules for servers that render, and this one does not.
      rolldownOptions: { onwarn: (warning, warn) => warning.code !== "MODULE_LEVEL_DIRECTIVE" && warn(warning) },
      license: { fileName: "licenses.md" },
    },
  });
}

function forgetOldBuilds() {
  for (const path of readdirSync(CACHE).map((name) => join(CACHE, name))) {
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now());
    if (age > KEPT_MS) rmSync(path, { recursive: true, force: true });
  }
}

export async function buildUi(folder) {
  const built = join(CACHE, sourceHash());
  if (!existsSync(built)) {
    mkdirSync(CACHE, { recursive: true });
    forgetOldBuilds();
    const fresh = mkdtempSync(`${built}-`);
    try {
      await bundle(fresh);
      // Another build may have finished the same work meanwhile.
      if (!existsSync(built)) renameSync(fresh, built);
    } finally {
      rmSync(fresh, { recursive: true, force: true });
    }
  }
  // A temporary folder is private, and its copy must not be.
  mkdirSync(folder, { recursive: true });
  cpSync(built, folder, { recursive: true });
}
