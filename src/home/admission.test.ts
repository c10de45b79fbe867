import { expect, test } from "vitest";
import { admit } from "./admission.ts";
import { homeFrom } from "./home.ts";

const application = {
  metadata: { name: "shop", namespace: "argocd" },
  spec: {
    project: "team",
    source: { repoURL: "https://git.example.invalid/shop", path: "." },
    destination: { name: "in-cluster", namespace: "shop" },
  },
};

function refusals(rules, keys) {
  const spec = { sourceRepos: ["*"], destinations: [{ server: "*", namespace: "shop" }], ...rules };
  const { forbidden } = admit(homeFrom("argocd", [], []), {
    application,
    project: { name: "team", spec },
    connectedTo: "https://127.0.0.1:6443",
  });
  return keys.map(([kind, namespace, name]) => forbidden({ group: "", kind, namespace, name }) !== undefined);
}

test("an allowed object does not let in the next one of another kind or namespace", () => {
  const keys = [
    ["ConfigMap", "shop", "a"],
    ["Secret", "shop", "a"],
    ["ConfigMap", "shop", "b"],
    ["ConfigMap", "bank", "b"],
  ];
  expect(refusals({ namespaceResourceBlacklist: [{ group: "", kind: "Secret" }] }, keys)).toEqual([
    false,
    true,
    false,
    true,
  ]);
});

test("a rule that names objects is asked for each of them", () => {
  const keys = [
    ["Namespace", "", "team-a"],
    ["Namespace", "", "kube-system"],
  ];
  expect(refusals({ clusterResourceWhitelist: [{ group: "", kind: "Namespace", name: "team-*" }] }, keys)).toEqual([
    false,
    true,
  ]);
});
