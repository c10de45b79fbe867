// Installs Tercet as `tercet install` does, or uses the one that is there, and starts it on standby.
import type { Finding } from "../../../api/index.ts";
import { type JsonObject, jsonEqual, type KubeObject, objectsAt, stringAt, stringsAt } from "../../../model/index.ts";
import { CONTROLLER_NAME, controllerManifests, defaultImage, PART_OF_LABEL } from "../../install/manifests.ts";
import { argoSidecars, sidecarsOf, withSidecars } from "../../install/sidecars.ts";
import { accountOf, type Found, inRoles, named, type Part, partsOf, podOf, replicasOf, tercetIn } from "../found.ts";
import { targetOf } from "../record.ts";
import { blocker, change, type Contribution, create, note, type Step, titleOf } from "../steps.ts";
import { type Carried, carriedFrom } from "./pod.ts";

export interface TercetChoices {
  readonly image?: string;
  readonly replicas?: number;
}

export interface TercetPlan extends Contribution {
  /** As it is, or as it will be created. */
  readonly deployment: KubeObject;
  /** Gives it pods, which must wait for its rights and settings. */
  readonly start: readonly Step[];
}

const [STANDBY, READ_ONLY] = ["--standby", "--read-only"];

const containerOf = (deployment: KubeObject): JsonObject => {
  const containers = objectsAt(podOf(deployment), "containers");
  return containers.find(({ name }) => name === CONTROLLER_NAME) ?? containers[0] ?? {};
};

function argumentsOf(deployment: KubeObject, carried: readonly string[]): string[] {
  const flagOf = (word: string): string | undefined => word.split("=")[0];
  const own = stringsAt(containerOf(deployment), "args").filter((word) => word !== READ_ONLY);
  return [...own, ...[STANDBY, ...carried].filter((word) => !own.map(flagOf).includes(flagOf(word)))];
}

function startStep(deployment: KubeObject, carried: Carried, { image, replicas }: Required<TercetChoices>): Step {
  const { name = CONTROLLER_NAME } = containerOf(deployment);
  const { env, volumeMounts, pod, podLabels: labels } = carried;
  const container = {
    name,
    image,
    args: argumentsOf(deployment, carried.args),
    env: [...env],
    volumeMounts: [...volumeMounts],
  };
  const { apiVersion, kind, metadata } = deployment;
  const taken = [
    ...carried.args,
    ...env.map((each) => stringAt(each, "name")),
    ...volumeMounts.map((each) => stringAt(each, "mountPath")),
  ];
  const list = [...taken, ...Object.keys(pod).filter((field) => field !== "volumes")].join(", ");
  // Left on standby after an undo, it would begin to write the next time that Argo CD's controller is stopped.
  const wasReadOnly = stringsAt(containerOf(deployment), "args").includes(READ_ONLY);
  const containers = objectsAt(podOf(deployment), "containers");
  return {
    kind: "apply",
    says: `Scale ${titleOf(deployment)} to ${replicas}, with ${image} and ${STANDBY}${list && `. From Argo CD's pods: ${list}`}`,
    object: {
      apiVersion,
      kind,
      metadata: { name: metadata.name, namespace: metadata.namespace },
      spec: { replicas, template: { metadata: { labels }, spec: { ...pod, containers: [container] } } },
    },
    restore: { spec: { replicas: replicasOf(deployment), ...(wasReadOnly && { template: { spec: { containers } } }) } },
  };
}

function identityPlan(found: Found, deployment: KubeObject, { accountAnnotations }: Carried): Contribution {
  const keys = Object.keys(accountAnnotations);
  if (keys.length === 0) return { steps: [], findings: [] };
  const [{ namespace }, name] = [found.home, accountOf(deployment)];
  const annotations = named(found, "ServiceAccount", name)?.metadata.annotations ?? {};
  const steps = change(
    `Give ServiceAccount ${name} the cloud identity of Argo CD's: ${keys.join(", ")}`,
    { apiVersion: "v1", kind: "ServiceAccount", namespace, name },
    { metadata: { annotations } },
    { metadata: { annotations: { ...accountAnnotations, ...annotations } } },
  );
  const advice = note(
    "Argo CD logs in to a cloud as its service account, and Tercet has another.",
    `Before the move, let that role trust system:serviceaccount:${namespace}:${name} too, and put the cloud's login program into Tercet's image.`,
  );
  return { steps, findings: steps.length > 0 ? [advice] : [] };
}

export function tercetPlan(found: Found, controller: Part, choices: TercetChoices): TercetPlan {
  const [{ namespace }, parts, installed] = [found.home, partsOf(found), tercetIn(found)];
  const sidecars = argoSidecars(inRoles(parts, "repo").map(({ workload }) => workload));
  // The Deployment comes last, so with it the rest is there.
  const manifests = installed
    ? []
    : withSidecars(controllerManifests({ namespace, image: choices.image, replicas: 0 }), sidecars);
  const deployment = installed ?? (manifests.find(({ kind }) => kind === "Deployment") as KubeObject);
  const liveOf = (object: KubeObject): KubeObject | undefined =>
    [...found.objects, ...found.bindings].find((each) => jsonEqual(targetOf(each), targetOf(object)));
  const creations = manifests
    .filter((object) => !liveOf(object))
    .map((object) =>
      create(object, object === deployment && sidecars ? `with the plugin sidecars ${sidecars.names.join(", ")}` : ""),
    );
  const findings: Finding[] = manifests
    .flatMap((object) => liveOf(object) ?? [])
    .filter(({ metadata }) => metadata.labels?.[PART_OF_LABEL] !== "tercet")
    .map((live) =>
      blocker(`${titleOf(live)} exists, and lacks the label ${PART_OF_LABEL}=tercet.`, "Delete or rename it."),
    );

  const lacking = sidecars?.names.filter((name) => !sidecarsOf(deployment)?.names.includes(name)) ?? [];
  if (lacking.length > 0) {
    const message = `${titleOf(deployment)} is installed without the plugin sidecars ${lacking.join(", ")}.`;
    findings.push(
      blocker(message, 'Add them, with "tercet install --plugins --replicas 0" or in the values of its chart.'),
    );
  }
  const image = choices.image ?? stringAt(containerOf(deployment), "image") ?? defaultImage();
  if (image === defaultImage())
    findings.push(
      note(`No image is published, so your nodes must hold ${image}.`, "Otherwise name yours with --image."),
    );

  const isRedundant = inRoles(parts, "controller", "server").some(({ workload }) => replicasOf(workload) > 1);
  const replicas = choices.replicas ?? (replicasOf(deployment) || (isRedundant ? 2 : 1));
  const carried = carriedFrom(found, controller);
  const identity = identityPlan(found, deployment, carried);
  const isStarted =
    replicas === replicasOf(deployment) &&
    image === containerOf(deployment).image &&
    found.record?.changes.some(({ object }) => jsonEqual(object, targetOf(deployment))) &&
    stringsAt(containerOf(deployment), "args").includes(STANDBY);
  return {
    deployment,
    steps: [...creations, ...identity.steps],
    start: isStarted ? [] : [startStep(deployment, carried, { image, replicas })],
    findings: [...findings, ...identity.findings, ...carried.findings],
  };
}
