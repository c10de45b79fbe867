// Points Argo CD's Services at Tercet's pods, so that addresses, ingresses and certificates stay as they are.
import {
  type Json,
  type JsonObject,
  type KubeObject,
  numberAt,
  objectAt,
  objectsAt,
  selectorTest,
  setting,
} from "../../../model/index.ts";
import { METRICS_PORT, PORT } from "../../install/manifests.ts";
import { type Found, ofKind, type Part, partsOf, podLabelsOf, podOf } from "../found.ts";
import { targetOf } from "../record.ts";
import { blocker, change, type Contribution, note, titleOf } from "../steps.ts";
import { carriedSettings } from "./settings.ts";
import { flagValues } from "./variables.ts";

/** A port of one of Argo CD's parts, and Tercet's port for the same callers. */
export interface Door {
  readonly part: Part;
  readonly port: number;
  readonly tercet: number;
}

const portFlag = (part: Part, flag: string, usual: number): number =>
  Number(/\d+$/.exec(flagValues(part, flag).at(-1) ?? "")?.[0] ?? usual);

const isPlain = (found: Found): boolean =>
  setting({ ...found.home.settings.data, ...carriedSettings(found) }, "server.insecure");

export const doorsOf = (found: Found): Door[] =>
  partsOf(found).flatMap((part) => {
    if (part.role === "server") return { part, port: portFlag(part, "port", 8080), tercet: PORT };
    if (part.role === "controller") return { part, port: portFlag(part, "metrics-port", 8082), tercet: METRICS_PORT };
    // The sets' webhooks come in plain HTTP, which Tercet otherwise redirects.
    return part.role === "sets" && isPlain(found)
      ? { part, port: portFlag(part, "webhook-addr", 7000), tercet: PORT }
      : [];
  });

/** The number of a port that may be given by its name. */
export function portNumber(workload: KubeObject, port: Json | undefined): number | undefined {
  if (typeof port === "number") return port;
  const all = objectsAt(podOf(workload), "containers").flatMap((each) => objectsAt(each, "ports"));
  return numberAt(
    all.find(({ name }) => name !== undefined && name === port),
    "containerPort",
  );
}

function selects(service: KubeObject, { workload }: Part): boolean {
  const matchLabels = objectAt(service, "spec", "selector") as Record<string, string>;
  return Object.keys(matchLabels).length > 0 && selectorTest({ matchLabels })(podLabelsOf(workload));
}

const targetPortOf = (port: JsonObject): Json | undefined => port.targetPort ?? port.port;

/** A proxy in the server's pod may be all that keeps strangers out. */
function behindSidecar(service: KubeObject, part: Part): boolean {
  const own = [portFlag(part, "port", 8080), portFlag(part, "metrics-port", 8083)];
  const isOwn = (port: JsonObject): boolean => own.includes(portNumber(part.workload, targetPortOf(port)) ?? 0);
  return objectsAt(podOf(part.workload), "containers").length > 1 && !objectsAt(service, "spec", "ports").every(isOwn);
}

export function servicesPlan(found: Found, deployment: KubeObject): Contribution {
  const [services, doors] = [ofKind(found, "Service"), doorsOf(found)];
  const selector = objectAt(deployment, "spec", "selector", "matchLabels");
  const steps = services.flatMap((service) => {
    const ports = objectsAt(service, "spec", "ports");
    const doorOf = (port: JsonObject): Door | undefined =>
      doors.find(
        (door) => selects(service, door.part) && portNumber(door.part.workload, targetPortOf(port)) === door.port,
      );
    if (!ports.some(doorOf)) return [];
    // The other ports of these parts serve metrics.
    const moved = ports.map((port) => ({ ...port, targetPort: doorOf(port)?.tercet ?? METRICS_PORT }));
    const before = { spec: { selector: objectAt(service, "spec", "selector"), ports } };
    return change(`Point ${titleOf(service)} at Tercet`, targetOf(service), before, {
      spec: { selector, ports: moved },
    });
  });
  const proxied = partsOf(found)
    .filter(({ role }) => role === "server")
    .flatMap((part) => services.filter((each) => selects(each, part) && behindSidecar(each, part)))
    .map((service) =>
      blocker(
        `${titleOf(service)} leads to a sidecar of Argo CD's server, which Tercet's pod lacks.`,
        "Run that proxy in a Deployment of its own, in front of the Service.",
      ),
    );
  const hooked = partsOf(found)
    .filter(({ role }) => role === "sets" && !isPlain(found))
    .flatMap((part) => services.filter((each) => selects(each, part)))
    .map((service) =>
      note(
        `${titleOf(service)} is not moved: it takes webhooks in plain HTTP, and Tercet speaks TLS.`,
        "If a Git host calls it, give that host the server's /api/webhook, which also serves the sets.",
      ),
    );
  return { steps, findings: [...proxied, ...hooked] };
}
