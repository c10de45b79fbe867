import { gvkOf, type KubeObject, matchesGlob } from "../model/index.ts";
import { firstOf, observed, when, whileTrue } from "./checks.ts";
import { conditionsOf, type Health, notTrue } from "./conditions.ts";

const TYPES = ["Ready", "Available", "Reconciling", "Stalled", "Degraded"];

// Many controllers say Ready=False while all goes well, so that alone must not fail a sync.
const rule = firstOf(
  observed,
  whileTrue({ Stalled: "Degraded", Degraded: "Degraded", Reconciling: "Progressing" }),
  when([notTrue("Ready"), "Progressing"]),
  whileTrue({ Ready: "Healthy", Available: "Healthy" }),
);

/** Health by the conditions that most controllers write, for a kind that one of the globs asks it for. */
export function usualHealth(object: KubeObject, globs: readonly string[]): Health | undefined {
  const { group, kind } = gvkOf(object);
  const name = `${group}/${kind}`;
  // A wildcard also covers kinds that never get a status, and a wave would wait for those for ever.
  const reports = conditionsOf(object).some(({ type }) => TYPES.includes(type));
  return globs.includes(name) || (reports && globs.some((glob) => matchesGlob(glob, name))) ? rule(object) : undefined;
}
