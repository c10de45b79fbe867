// NetworkPolicies name Argo CD's pods by their labels. New ones let the same traffic reach and leave Tercet's.
import {
  canonicalJson,
  type JsonObject,
  type KubeObject,
  numberAt,
  objectAt,
  objectsAt,
  selectorTest,
  stringsAt,
} from "../../../model/index.ts";
import { METRICS_PORT, OWN_LABELS, PORT } from "../../install/manifests.ts";
import { type Found, inRoles, named, ofKind, partsOf, podLabelsOf } from "../found.ts";
import { type Contribution, create, note, type Step } from "../steps.ts";
import { type Door, doorsOf, portNumber } from "./services.ts";

const DEX_PORT = 5556;

/** The rules that hold for a workload's pods. Nothing where no policy isolates them, so that all may pass. */
function rulesFor(found: Found, workload: KubeObject, way: "Ingress" | "Egress"): JsonObject[] | undefined {
  const policies = ofKind(found, "NetworkPolicy").filter(
    (policy) =>
      stringsAt(policy, "spec", "policyTypes").includes(way) &&
      selectorTest(objectAt(policy, "spec", "podSelector"))(podLabelsOf(workload)),
  );
  return policies.length > 0 ? policies.flatMap((policy) => objectsAt(policy, "spec", way.toLowerCase())) : undefined;
}

function admits(rule: JsonObject, { part, port }: Door): boolean {
  const ports = objectsAt(rule, "ports");
  const covers = (entry: JsonObject): boolean => {
    const first = portNumber(part.workload, entry.port) ?? Number.NaN;
    const isInRange = first <= port && port <= (numberAt(entry, "endPort") ?? first);
    return (entry.protocol ?? "TCP") === "TCP" && (entry.port === undefined || isInRange);
  };
  return ports.length === 0 || ports.some(covers);
}

const distinct = (rules: readonly JsonObject[]): JsonObject[] => [
  ...new Map(rules.map((rule) => [canonicalJson(rule), rule])).values(),
];

function ingressOf(found: Found, deployment: KubeObject): JsonObject[] | undefined {
  const doors = doorsOf(found).map((door) => ({ door, rules: rulesFor(found, door.part.workload, "Ingress") }));
  if (!rulesFor(found, deployment, "Ingress") && !doors.some(({ rules }) => rules)) return undefined;
  return distinct(
    [PORT, METRICS_PORT].flatMap((port) => {
      // Whoever may only call the sets' webhook must not gain the API, so that door does not count.
      const [first] = doors
        .filter(({ door }) => door.tercet === port && door.part.role !== "sets")
        .map(({ door, rules = [{}] }) => rules.filter((rule) => admits(rule, door)));
      return (first ?? []).map(({ from }) => ({
        ...(from !== undefined && { from }),
        ports: [{ protocol: "TCP", port }],
      }));
    }),
  );
}

export function policiesPlan(found: Found, deployment: KubeObject): Contribution {
  const parts = partsOf(found);
  const podSelector = objectAt(deployment, "spec", "selector");
  const policy = (name: string, spec: JsonObject, why: string): Step[] => {
    const metadata = { name, namespace: found.home.namespace, labels: OWN_LABELS };
    const object = { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata, spec };
    return named(found, "NetworkPolicy", name) ? [] : [create(object, why)];
  };
  const ingress = ingressOf(found, deployment);
  const ways = inRoles(parts, "controller", "repo", "server", "sets", "notifications").map(({ workload }) =>
    rulesFor(found, workload, "Egress"),
  );
  const isOpen = ways.includes(undefined);
  const egress = isOpen
    ? rulesFor(found, deployment, "Egress") && [{}]
    : distinct(ways.flatMap((rules) => rules ?? []));
  const [dex] = inRoles(parts, "dex").filter(({ workload }) => rulesFor(found, workload, "Ingress"));
  const toDex = dex && {
    podSelector: objectAt(dex.workload, "spec", "selector"),
    policyTypes: ["Ingress"],
    ingress: [{ from: [{ podSelector }], ports: [{ protocol: "TCP", port: DEX_PORT }] }],
  };
  const loosened = note(
    "NetworkPolicies limit where some of Argo CD's pods may connect, but not all. Tercet does the work of all, so it may connect anywhere.",
    "Write a policy for its pods after the move.",
  );
  return {
    steps: [
      ...(ingress
        ? policy(
            "tercet-like-argo-cd",
            { podSelector, policyTypes: ["Ingress"], ingress },
            "to admit whom Argo CD admits",
          )
        : []),
      ...(egress
        ? policy(
            "tercet-egress-like-argo-cd",
            { podSelector, policyTypes: ["Egress"], egress },
            "to reach what Argo CD reaches",
          )
        : []),
      ...(toDex ? policy("tercet-to-dex", toDex, "to let Tercet reach Dex") : []),
    ],
    findings: isOpen && ways.some(Boolean) ? [loosened] : [],
  };
}
