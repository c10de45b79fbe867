import { relative } from "node:path";
import type { Plugin } from "vitest/config";

const TAG = "?for=";

/**
 * The files of one worker share their modules, so that src/ loads once. But a helper in test/ keeps state and hooks for
 * one file, such as its cluster user. So each test file imports the helpers under ids of its own.
 */
export function helpersPerFile(root: string): Plugin {
  return {
    name: "helpers-per-file",
    enforce: "pre",
    async resolveId(source, importer = "") {
      const [path = "", inherited] = importer.split(TAG);
      const owner = inherited ?? (path.endsWith(".test.ts") && relative(root, path).replace(/\W/g, "_"));
      if (!owner || !source.startsWith(".")) return undefined;
      const resolved = await this.resolve(source, path);
      return resolved && relative(root, resolved.id).startsWith("test/") ? resolved.id + TAG + owner : resolved;
    },
  };
}
