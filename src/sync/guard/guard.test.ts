import { describe, expect, test } from "vitest";
import { guard } from "./guard.ts";

const tracking = { method: "annotation", labelKey: "app.kubernetes.io/instance", installationId: undefined };
const OPTIONS = "argocd.argoproj.io/sync-options";

function object(kind, name, { owner = "shop", annotations = {}, ...more } = {}) {
  const namespace = ["Namespace", "PersistentVolume"].includes(kind) ? undefined : "prod";
  const id = owner && { "argocd.argoproj.io/tracking-id": `${owner}:/${kind}:prod/${name}` };
  return { apiVersion: "v1", kind, metadata: { name, namespace, annotations: { ...id, ...annotations } }, ...more };
}
const config = object("ConfigMap", "config");
const claim = (more = {}) => object("PersistentVolumeClaim", "data", { status: { phase: "Bound" }, ...more });
const namespace = object("Namespace", "prod");
const idOf = ({ kind, metadata }) => `/${kind}:${metadata.namespace ?? ""}/${metadata.name}`;
const about = (live, value) => new Map([[idOf(live), value]]);
const answer = (live, deletion, facts = {}) =>
  guard(live, { instance: "shop", tracking, syncOptions: [], ...facts }, deletion);

describe.each(["prune", "cascade"])("a %s", (deletion) => {
  test("takes an object of the application's own", () => {
    expect(answer(config, deletion)).toEqual({ kind: "none" });
  });

  test.for([
    ["another application's", object("ConfigMap", "config", { owner: "blog" })],
    ["nobody's", object("ConfigMap", "config", { owner: null })],
    [
      "another installation's",
      object("ConfigMap", "config", { annotations: { "argocd.argoproj.io/installation-id": "b" } }),
    ],
  ])("spares what is %s", ([, live]) => {
    expect(answer(live, deletion)).toMatchObject({ kind: "keep", cause: "owner" });
  });

  test("goes by the tracking id under the label method too", () => {
    const taken = object("ConfigMap", "config", { owner: "blog" });
    Object.assign(taken.metadata, {
      labels: { [tracking.labelKey]: "shop" },
      managedFields: [{ manager: "argocd-controller" }],
    });
    expect(answer(taken, deletion, { tracking: { ...tracking, method: "label" } })).toMatchObject({ cause: "owner" });
  });

  test("hands over what another application declares, and asks where that cannot be told", () => {
    const claimed = (kind) => answer(config, deletion, { claims: about(config, [{ application: "blog", kind }]) });
    expect(claimed("declares")).toMatchObject({
      kind: "keep",
      cause: "handover",
      why: expect.stringContaining("blog"),
    });
    expect(claimed("unknown")).toMatchObject({ kind: "hold", binds: "everyone" });
  });

  test("spares a Namespace for what it holds, or may hold", () => {
    const holding = (objects, unlisted = []) =>
      answer(namespace, deletion, { contents: about(namespace, { objects, unlisted }) });
    const kept = object("Secret", "key", { owner: null, annotations: { "helm.sh/resource-policy": "keep" } });
    expect(holding([config, object("Secret", "loose", { owner: null })])).toEqual({ kind: "none" });
    expect(holding([object("Secret", "theirs", { owner: "blog" })])).toMatchObject({
      kind: "keep",
      why: expect.stringContaining("blog"),
    });
    expect(holding([kept])).toMatchObject({ kind: "keep", why: expect.stringContaining("Secret prod/key") });
    expect(holding([], ["persistentvolumeclaims"])).toMatchObject({ kind: "hold", binds: "everyone" });
  });

  test("leaves undone what the project forbids", () => {
    expect(answer(config, deletion, { forbidden: () => "not here" })).toEqual({
      kind: "keep",
      cause: "forbidden",
      why: "not here",
    });
  });
});

describe("stored data", () => {
  const inNamespace = { contents: about(namespace, { objects: [claim({ owner: null })], unlisted: [] }) };

  test.for([
    ["a Bound claim", claim(), {}],
    ["a volume", object("PersistentVolume", "disk"), {}],
    ["a Namespace with a Bound claim", namespace, inNamespace],
  ])("in %s holds automation's prune, unless Prune=true says otherwise, and no cascade", ([, live, facts]) => {
    expect(answer(live, "prune", facts)).toMatchObject({ kind: "hold", binds: "automation" });
    expect(answer(live, "prune", { ...facts, syncOptions: ["Prune=true"] })).toEqual({ kind: "none" });
    expect(answer(live, "cascade", facts)).toEqual({ kind: "none" });
  });

  test("is not in a claim that is Pending", () => {
    expect(answer(claim({ status: { phase: "Pending" } }), "prune")).toEqual({ kind: "none" });
  });

  test.for(["replace", "replace-asked", "hook-end"])("holds a %s too", (deletion) => {
    expect(answer(claim(), deletion)).toMatchObject({ kind: "hold" });
  });
});

describe("a prune", () => {
  const key = (kind, name) => ({ group: "", kind, namespace: "", name });

  test("is blocked by a slip that may have caused it, and by no other", () => {
    const after = (objects) => answer(config, "prune", { slips: [{ message: "b.YAML is not read.", objects }] });
    expect(after([key("ConfigMap", "config")])).toMatchObject({
      cause: "slip",
      why: expect.stringContaining("b.YAML"),
    });
    expect(after(undefined)).toMatchObject({ cause: "slip" });
    expect(after([key("ConfigMap", "other")])).toEqual({ kind: "none" });
  });

  test("is blocked where Git has the object under a misspelt kind", () => {
    expect(answer(config, "prune", { unserved: [key("Configmap", "config")] })).toMatchObject({ cause: "slip" });
    expect(answer(config, "prune", { unserved: [key("Certificate", "config")] })).toEqual({ kind: "none" });
  });

  test("follows the rollout that stops using the object", () => {
    const workload = { group: "apps", kind: "Deployment", namespace: "prod", name: "web" };
    const used = (by) => answer(config, "prune", { uses: about(config, [{ workload, by }]) });
    expect(used("template")).toEqual({ kind: "none", after: [workload] });
    expect(used("pod")).toMatchObject({ kind: "keep", cause: "rollout" });
  });

  test("waits for a confirmation once a source renders nothing", () => {
    expect(answer(config, "prune", { emptiedSource: "the source 2" })).toMatchObject({
      kind: "hold",
      binds: "automation",
    });
  });
});

describe.each(["hook-start", "hook-end", "replace"])("a %s", (deletion) => {
  const hook = (more = {}, options = {}) =>
    object("ConfigMap", "config", { annotations: { "argocd.argoproj.io/hook": "PreSync", ...more }, ...options });

  test("takes what has no mark", () => {
    expect(answer(hook(), deletion)).toEqual({ kind: "none" });
  });

  test.for([{ [OPTIONS]: "Delete=false" }, { [OPTIONS]: "Prune=confirm" }, { "helm.sh/resource-policy": "keep" }])(
    "spares %j",
    (mark) => {
      expect(answer(hook(mark), deletion)).toMatchObject({ kind: "keep", cause: "mark" });
    },
  );

  test("spares a Namespace, and what its owner still declares", () => {
    const theirs = hook({}, { owner: "blog" });
    expect(answer(namespace, deletion)).toMatchObject({ kind: "keep" });
    expect(
      answer(theirs, deletion, { claims: about(theirs, [{ application: "blog", kind: "declares" }]) }),
    ).toMatchObject({ cause: "owner" });
    expect(answer(theirs, deletion)).toEqual({ kind: "none" });
  });
});
