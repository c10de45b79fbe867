import { defineConfig } from "vitest/config";
import { helpersPerFile } from "./test/support/helpers-per-file.ts";
import { Sequencer } from "./test/support/sequencer.ts";

export default defineConfig({
  plugins: [helpersPerFile(import.meta.dirname)],
  test: {
    // Twice as many as CI has cores, since many tests wait for the cluster.
    maxWorkers: 4,
    sequence: { sequencer: Sequencer },
    // Loading and warming up src/ takes longer than most files do. The plugin and the set-up file keep them apart.
    isolate: false,
    setupFiles: "test/support/each-file.ts",
    // Transforming the source takes longer than most test files do.
    experimental: { fsModuleCache: true },
    projects: [
      {
        extends: true,
        test: { name: "unit", include: ["{src,ui}/**/*.test.ts"], testTimeout: 60_000 },
      },
      {
        extends: true,
        test: {
          name: "system",
          include: ["test/**/*.test.ts"],
          globalSetup: "test/support/global-setup.ts",
          testTimeout: 180_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
});
