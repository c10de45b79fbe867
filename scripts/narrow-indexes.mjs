// esbuild puts a module in the shared chunk as soon as an index.ts leads to it, so every command and worker would load
// zod through the index.ts of model, and `serve` the takeover through that of setup. This plugin shows each importer
// such a file without the exports that it does not import.
import { readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";

const INDEX = /[\\/](model|api|views|setup|service)[\\/]index\.ts$/;
const EXPORTS = /^export (?:\{([^}]*)\}|\*) from "([^"]+)";$/gm;
const IMPORTED = /\{[^{}]*\}(?= from ")/g;
const DECLARED = /(?<=^export (?:async )?(?:const|class|function\*?) )\w+|(?<=^export (?:const )?[[{])[^\]}]*/gm;

/** The names of the values that a module exports. */
const exportsOf = (path) => readFileSync(path, "utf8").match(DECLARED)?.join() ?? "";

export const narrowIndexes = {
  name: "narrow-indexes",
  setup(build) {
    build.onResolve({ filter: INDEX }, ({ path, resolveDir, importer }) => ({
      path: join(resolveDir, path),
      suffix: `?${relative(".", importer)}`,
      pluginData: { importer },
    }));
    build.onLoad({ filter: INDEX }, ({ path, pluginData }) => {
      const words = new Set(readFileSync(pluginData.importer, "utf8").match(IMPORTED)?.join().match(/\w+/g));
      const isNamed = (list) => list.match(/\w+/g)?.some((name) => name !== "type" && words.has(name));
      const contents = readFileSync(path, "utf8").replace(EXPORTS, (line, list, from) =>
        isNamed(list ?? exportsOf(join(dirname(path), from))) ? line : "",
      );
      return { contents, loader: "ts" };
    });
  },
};
