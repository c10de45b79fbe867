// scripts/check-image.sh runs this. It is no part of "npm test".
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/image/*.check.ts"],
    globalSetup: "test/support/global-setup.ts",
    reporters: "verbose",
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
