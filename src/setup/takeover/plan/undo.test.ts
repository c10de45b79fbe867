import { expect, test } from "vitest";
import { argoInstall } from "../../../../test/support/argo-install.ts";
import { application } from "../../../../test/support/manifests.ts";
import { ANNOTATION, readSettings, withState, writeFreeze } from "../../../model/index.ts";
import { controllerManifests } from "../../install/manifests.ts";
import { inRoles, partsOf } from "../found.ts";
import { FREEZER } from "../verdicts.ts";
import { tercetPlan } from "./tercet.ts";
import { planUndo } from "./undo.ts";

const namespace = "argocd";
const home = { namespace, settings: readSettings({}), repositories: {} };
const stopped = argoInstall(namespace).map((each) =>
  each.spec?.template ? { ...each, spec: { ...each.spec, replicas: 0 } } : each,
);
const verdict = { sync: "Synced", health: "Healthy", revisions: ["moved"], syncedAt: "", work: [] };
const record = { changes: [], checked: true, verdicts: { "argocd/shop": verdict } };
const moved = { home, applications: [], sets: [], objects: stopped, bindings: [], record };

const blockersWith = (more, choices) =>
  planUndo({ ...moved, ...more }, choices)
    .findings.filter(({ severity }) => severity === "blocker")
    .map(({ message }) => message);

const frozenBy = (by) => ({
  annotations: { [ANNOTATION.freeze]: writeFreeze({ by, reason: "a reason", since: "2026-01-01T00:00:00Z" }) },
});
const shop = (automated, metadata = {}) =>
  application(
    "shop",
    { repoURL: "https://git.example.invalid", syncPolicy: { automated } },
    { namespace, ...metadata },
  );
const pruningAt = (revision) => ({
  ...shop({ prune: true }, frozenBy(FREEZER)),
  status: {
    sync: { status: "OutOfSync", revision },
    resources: [{ kind: "ConfigMap", namespace: "shop", name: "old", status: "OutOfSync", requiresPruning: true }],
  },
});
const ofSet = { ownerReferences: [{ kind: "ApplicationSet", name: "fleet" }] };
const held = { fingerprint: "f", message: "", restored: { revisions: ["good"] } };

test.each([
  ["automated, and at rest", shop({ prune: true }), undefined],
  ["frozen, with nothing to sync it", shop(undefined, frozenBy("ann")), undefined],
  ["frozen and automated", shop({}, frozenBy("ann")), "is frozen"],
  ["frozen, and a set's to change or delete", shop(undefined, { ...frozenBy("ann"), ...ofSet }), "is frozen"],
  ["rolled back", withState(shop({}), { held }), "is rolled back"],
  ["held by the move, at the commit that Argo CD knows", pruningAt("moved"), undefined],
  ["held by the move, with a prune from a later commit", pruningAt("later"), "would prune ConfigMap shop/old"],
])("going back with an application that is %s", (_, each, danger) => {
  expect(blockersWith({ applications: [each] })).toEqual(danger ? [expect.stringContaining(danger)] : []);
});

test("a set's deletion that waits for a confirmation stops the way back, unless that is forced", () => {
  const sets = [{ metadata: { name: "fleet" }, status: { conditions: [{ type: "DeletionHeld", status: "True" }] } }];
  expect(blockersWith({ sets })).toEqual([expect.stringContaining("ApplicationSet fleet waits")]);
  expect(blockersWith({ sets }, { force: true })).toEqual([]);
});

test("a Tercet that was read-only is so again after an undo", () => {
  const deployment = controllerManifests({ namespace }).find(({ kind }) => kind === "Deployment");
  deployment.spec.template.spec.containers[0].args.push("--read-only");
  const found = { ...moved, objects: [...stopped, deployment], record: undefined };
  const [{ object, restore }] = tercetPlan(found, inRoles(partsOf(found), "controller")[0], {}).start;
  const modeOf = ({ spec }) => spec.template.spec.containers[0].args.filter((each) => /standby|read-only/.test(each));
  expect([modeOf(object), modeOf(restore)]).toEqual([["--standby"], ["--read-only"]]);
});
