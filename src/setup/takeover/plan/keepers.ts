// Whatever would put Argo CD's objects back: an Application, the operator, Helm, Flux or an autoscaler.
import type { Finding } from "../../../api/index.ts";
import { selects } from "../../../diff/index.ts";
import {
  ANNOTATION,
  annotationOf,
  type Application,
  gvkOf,
  IN_CLUSTER,
  instanceName,
  isObject,
  type JsonObject,
  keyId,
  keyOfStatus,
  type KubeObject,
  numberAt,
  type ObjectKey,
  optionValue,
  stringAt,
  toPointer,
  toYaml,
  trackedBy,
  trackingOf,
} from "../../../model/index.ts";
import { type Found, named, ofKind, replicasOf } from "../found.ts";
import { type Change, type Target, targetOf } from "../record.ts";
import { blocker, change, note, type Step, titleOf } from "../steps.ts";
import { destinationOf } from "../verdicts.ts";

const RESPECT = "RespectIgnoreDifferences";

const keyOfTarget = ({ namespace, name, ...type }: Target): ObjectKey => ({ ...gvkOf(type), namespace, name });

/** The applications that have an object of the home namespace in Git. */
export function deployersOf(found: Found, target: Target): Application[] {
  const [id, live] = [keyId(keyOfTarget(target)), named(found, target.kind, target.name)];
  const marked = live && trackedBy(live, trackingOf(found.home.settings));
  // An application may deploy another cluster's Argo CD under the same names.
  const isHere = (each: Application): boolean =>
    instanceName(each, found.home.namespace) === marked ||
    destinationOf(each, found.home)?.server === IN_CLUSTER.server;
  return found.applications.filter(
    (each) => each.status?.resources?.some((resource) => keyId(keyOfStatus(resource)) === id) && isHere(each),
  );
}

/** Whether an ignore rule of the application covers that field. */
export const ignores = ({ spec }: Application, key: ObjectKey, pointer: string): boolean =>
  (spec.ignoreDifferences ?? []).some(
    (rule) =>
      selects(rule, key) &&
      [
        ...(rule.jsonPointers ?? []),
        ...(rule.jqPathExpressions ?? []).map((path) => path.trim().replaceAll(".", "/")),
      ].some((ignored) => `${pointer}/`.startsWith(`${ignored}/`)),
  );

/** The fields that had a value before. One that the move adds is not Git's, and a sync leaves it. */
function pointersOf(restore: JsonObject): string[] {
  const fields = Object.entries(restore).flatMap(([top, inner]) =>
    Object.entries(isObject(inner) ? inner : {}).map(([field, value]) => ({ path: [top, field], value })),
  );
  return fields
    .filter(({ path, value }) => value !== null && path[0] !== "metadata")
    .map(({ path }) => toPointer(path));
}

/**
 * An application that deploys Argo CD must ignore what the move changes. Git then needs no commit between the move and
 * the way back, and never says 0 replicas, which would make a controller stop itself.
 */
export function commitsNeeded(found: Found, changes: readonly Change[], when: string): Finding[] {
  const wanted = changes.flatMap(({ object, restore = {} }) =>
    deployersOf(found, object).map((application) => ({
      application,
      key: keyOfTarget(object),
      pointers: pointersOf(restore),
    })),
  );
  return [
    ...new Set(wanted.filter(({ pointers }) => pointers.length > 0).map(({ application }) => application)),
  ].flatMap((application) => {
    const ignoreDifferences = wanted
      .filter((each) => each.application === application)
      .flatMap(({ key, pointers }) => {
        const jsonPointers = pointers.filter((pointer) => !ignores(application, key, pointer));
        const { group, kind, name } = key;
        return jsonPointers.length > 0 ? { ...(group && { group }), kind, name, jsonPointers } : [];
      });
    const respects = optionValue(application.spec.syncPolicy?.syncOptions ?? [], RESPECT) === "true";
    if (respects && ignoreDifferences.length === 0) return [];
    const spec = {
      ...(ignoreDifferences.length > 0 && { ignoreDifferences }),
      ...(!respects && { syncPolicy: { syncOptions: [`${RESPECT}=true`] } }),
    };
    return blocker(
      `The Application ${application.metadata.name} deploys objects that this changes, and a sync would put them back.`,
      `${when}, commit these additions to that Application's manifest, and see that the Application in the cluster has them. They change no object, and can stay. Do not set replicas to 0 in Git.`,
      { snippet: toYaml({ spec }) },
    );
  });
}

export const operatorOf = ({ metadata }: KubeObject): string | undefined =>
  metadata.ownerReferences?.find(({ kind }) => kind === "ArgoCD")?.name;

/** It has no way to pause for one instance. Told to drop a part, it deletes that part's Service and roles. */
function operatorFindings({ operators }: Found, instance: string): Finding[] {
  const danger = `Argo CD's operator runs this instance, as the ArgoCD ${instance}, and would start its controllers again.`;
  const running = operators?.filter((each) => replicasOf(each) > 0);
  if (!running)
    return [
      blocker(danger, "Use credentials that may list Deployments in all namespaces, to show that it is stopped."),
    ];
  const stopped = note(
    `The ArgoCD ${instance} owns argocd-cm, argocd-secret and the Services, so deleting it deletes them.`,
    "Leave its operator stopped until you go back. To be rid of that object, delete it with --cascade=orphan.",
  );
  if (running.length === 0) return [stopped];
  return running.map(({ metadata: { name, namespace, ownerReferences } }) => {
    const version = ownerReferences?.find(({ kind }) => kind === "ClusterServiceVersion")?.name;
    const patch = `[{"op":"replace","path":"/spec/install/spec/deployments/0/spec/replicas","value":0}]`;
    const command = version
      ? `kubectl -n ${namespace} patch clusterserviceversion ${version} --type json -p '${patch}'`
      : `kubectl -n ${namespace} scale deployment ${name} --replicas 0`;
    return blocker(danger, "Stop the operator first. Its instances keep running, but are no longer updated.", {
      command,
    });
  });
}

/** Who else deploys Argo CD's controller. */
export function keeperFindings(found: Found, controller: KubeObject): Finding[] {
  const instance = operatorOf(controller);
  if (instance) return operatorFindings(found, instance);
  if (deployersOf(found, targetOf(controller)).length > 0) return [];
  const { labels = {} } = controller.metadata;
  const again =
    'Tercet would then stand by, and with the repository server still stopped nothing would deploy until you run "tercet takeover" again, or undo it.';
  const flux = labels["helm.toolkit.fluxcd.io/name"] ?? labels["kustomize.toolkit.fluxcd.io/name"];
  if (flux)
    return [note(`Flux deploys Argo CD, as ${flux}, and would start its controller. ${again}`, "Suspend that first.")];
  if (annotationOf(controller, ANNOTATION.trackingId))
    return [
      note(
        `Another Argo CD seems to deploy this one, and would start its controller. ${again}`,
        "Pause that application first.",
      ),
    ];
  const release = annotationOf(controller, "meta.helm.sh/release-name");
  const deed = release ? `An upgrade of the Helm release ${release}` : "Applying Argo CD's manifests again";
  return [
    note(
      `${deed} would start its controller. ${again}`,
      "Do not uninstall it either: that deletes the settings, the roles and the Service that Tercet uses.",
    ),
  ];
}

/** An autoscaler leaves a workload with no replicas alone, unless it may itself scale to zero. */
export function pauseAutoscalers(found: Found, workload: KubeObject): Step[] {
  const scales = (each: KubeObject): boolean =>
    stringAt(each, "spec", "scaleTargetRef", "kind") === workload.kind &&
    stringAt(each, "spec", "scaleTargetRef", "name") === workload.metadata.name;
  const plain = ofKind(found, "HorizontalPodAutoscaler")
    .filter((each) => scales(each) && numberAt(each, "spec", "minReplicas") === 0)
    .flatMap((each) =>
      change(
        `Keep ${titleOf(each)} from waking it`,
        targetOf(each),
        { spec: { minReplicas: 0 } },
        { spec: { minReplicas: 1 } },
      ),
    );
  const keda = ofKind(found, "ScaledObject")
    .filter((each) => stringAt(each, "spec", "scaleTargetRef", "name") === workload.metadata.name)
    .flatMap((each) => {
      const { annotations = {} } = each.metadata;
      const paused = { ...annotations, "autoscaling.keda.sh/paused": "true" };
      return change(
        `Pause ${titleOf(each)}`,
        targetOf(each),
        { metadata: { annotations } },
        { metadata: { annotations: paused } },
      );
    });
  return [...plain, ...keda];
}
