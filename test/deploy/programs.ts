import { ensurePrograms } from "../../src/platform/index.ts";
import { ensureFromApt } from "../support/apt.ts";

export const ensureActionlint = () =>
  ensurePrograms([{ name: "actionlint", package: "actionlint", version: "1.7.12" }], console.error);

/** Older distributions have it in the server's package. */
export const ensurePromtool = () => ensureFromApt("promtool", ["promtool", "prometheus"]);
