import { readFileSync } from "node:fs";

const read = (path) => readFileSync(new URL(`../src/${path}`, import.meta.url), "utf8");

/** The library's declarations as one file that imports nothing: the shared types stand in place of their import. */
export const libraryTypes = () =>
  read("library/public.d.ts").replace(/^import type [^;]*;\n/m, () => `\n${read("model/public.ts")}`);
