import { expect, test } from "vitest";
import { withOwner } from "../../appset/index.ts";
import { homeFrom } from "../../home/index.ts";
import { schemaOfCrd } from "../../model/index.ts";
import { planFor } from "./plan.ts";

const struct = (properties: object) => ({ type: "object", properties });
const set = { metadata: { name: "s", namespace: "argocd", uid: "s1" }, spec: {} };
const home = homeFrom("argocd", [], [], [{ metadata: { name: "default" } }]);
const app = (name: string, syncPolicy = {}) => ({
  metadata: { name, namespace: "argocd" },
  spec: { project: "default", destination: { name: "in-cluster" }, syncPolicy },
});

test.each([
  ["prune", undefined, 0],
  ["enabled", { enabled: false }, 1],
])("automation stays off under a CRD whose automated has only %s", async (field, automated, updates) => {
  const spec = struct({ syncPolicy: struct({ automated: struct({ [field]: { type: "boolean" } }) }) });
  const crd = { spec: { versions: [{ name: "v1alpha1", schema: { openAPIV3Schema: struct({ spec }) } }] } };
  const services = {
    local: { server: "", schemaOf: async () => schemaOfCrd(crd, "v1alpha1") },
    applications: { all: () => [withOwner(set, app("there"))] },
  };
  const applications = ["new", "there"].map((name) => ({
    application: app(name, { automated: { enabled: false } }),
    origins: [],
  }));
  const { create, update } = await planFor(services, home, set, { applications });
  expect([create[0].application.spec.syncPolicy.automated, update.length]).toEqual([automated, updates]);
});
