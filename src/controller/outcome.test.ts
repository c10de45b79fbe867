import { expect, test } from "vitest";
import { stateOf, withState } from "../model/index.ts";
import { inputsOf } from "./inputs.ts";
import { outcomeOf } from "./outcome.ts";

const spec = {
  project: "default",
  source: { repoURL: "https://git.example.invalid/shop", path: "." },
  destination: { name: "in-cluster" },
  syncPolicy: { automated: { prune: true } },
};
const owing = withState(
  { metadata: { name: "shop", namespace: "argocd" }, spec },
  { deployed: "same", deferred: "same" },
);
const findings = {
  revisions: ["abc"],
  sourceTypes: ["Directory"],
  fingerprint: "same",
  status: "Synced",
  health: { status: "Healthy" },
  summary: {},
  inventory: {},
  resources: [],
  conditions: [],
  pending: [],
  heldPrunes: [],
  emptySources: [],
  deleteHooks: [],
};

function after(application, found) {
  const seen = { ...findings, ...found };
  const pass = { inputs: inputsOf(application), spec, seen, specWarnings: [], heals: new Map(), now: 0 };
  return outcomeOf(application, { ...pass, operationId: "one", find: () => undefined, neighbours: () => [] });
}

test.for([{ provisional: true }, { status: "Unknown" }])("a prune stays owed after a comparison with %j", (found) => {
  const key = { group: "", kind: "ConfigMap", namespace: "shop", name: "old" };
  const { plan } = after(after(owing, found).application, { pending: [{ key, prune: true, drifted: [] }] });
  expect(plan).toMatchObject({ operation: { sync: { prune: true, resources: [{ name: "old" }] } } });
});

test("nothing is owed after a comparison that sees everything and finds nothing to do", () => {
  expect(stateOf(after(owing, {}).application).deferred).toBeUndefined();
});
