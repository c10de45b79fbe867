import { RBAC_GROUP } from "../../access/index.ts";
import type { Json, JsonObject, KubeObject } from "../../model/index.ts";
import { packageVersion } from "../../platform/index.ts";
import { crdManifests } from "./crds.ts";

export interface InstallOptions {
  readonly namespace: string;
  readonly image?: string;
  readonly replicas?: number;
  readonly clusterAdmin?: boolean;
}

/** What an administrator may have changed in the container, and a later install keeps. */
export interface Tuning {
  readonly args?: Json;
  readonly resources?: Json;
}

export const CONTROLLER_NAME = "tercet";
export const PART_OF_LABEL = "app.kubernetes.io/part-of";

const SELECTOR = { "app.kubernetes.io/name": CONTROLLER_NAME };
export const OWN_LABELS = { ...SELECTOR, [PART_OF_LABEL]: "tercet" };
export const PORT = 8080;
export const METRICS_PORT = 8082;
/** The image's `node` user. ssh refuses to run as one that /etc/passwd lacks. */
const USER = 1000;
const HOME = "/home/node";
const READ = ["get", "list", "watch"];
const EDIT = [...READ, "create", "update", "patch", "delete"];

/** No image is published: this is the name that the Dockerfile's instructions give it. */
export const defaultImage = (): string => `tercet:${packageVersion()}`;

// The API edits projects, and the Secrets of logins, repositories and clusters, whose names are not known beforehand.
const HOME_RULES: JsonObject[] = [
  { apiGroups: ["argoproj.io"], resources: ["applications", "applicationsets", "appprojects"], verbs: EDIT },
  // The second lets an Application hold up the deletion of its set, where a cluster checks that.
  {
    apiGroups: ["argoproj.io"],
    resources: ["applicationsets/status", "applicationsets/finalizers"],
    verbs: ["update", "patch"],
  },
  { apiGroups: [""], resources: ["configmaps"], verbs: READ },
  {
    apiGroups: [""],
    resources: ["configmaps"],
    resourceNames: ["argocd-gpg-keys-cm", "argocd-ssh-known-hosts-cm", "argocd-tls-certs-cm"],
    verbs: ["create", "update", "patch"],
  },
  { apiGroups: [""], resources: ["secrets"], verbs: EDIT },
  { apiGroups: [""], resources: ["events"], verbs: ["list", "create"] },
  // To see whether Argo CD's controller runs.
  { apiGroups: ["apps"], resources: ["deployments", "statefulsets"], verbs: ["list", "watch"] },
  { apiGroups: ["coordination.k8s.io"], resources: ["leases"], verbs: ["list", "watch", "create", "patch", "delete"] },
];

const probe = (path: string, periodSeconds: number, failureThreshold: number): JsonObject => ({
  httpGet: { path, port: "http" },
  periodSeconds,
  timeoutSeconds: 10,
  failureThreshold,
});

function container({ namespace, image = defaultImage() }: InstallOptions, { args, resources }: Tuning): JsonObject {
  return {
    name: CONTROLLER_NAME,
    image,
    args: args ?? ["serve", "--namespace", namespace, "--listen", `0.0.0.0:${PORT}`],
    env: [
      { name: "HOME", value: HOME },
      { name: "TERCET_POD_UID", valueFrom: { fieldRef: { fieldPath: "metadata.uid" } } },
    ],
    ports: [
      { name: "http", containerPort: PORT, protocol: "TCP" },
      { name: "metrics", containerPort: METRICS_PORT, protocol: "TCP" },
    ],
    startupProbe: probe("/healthz", 2, 150),
    livenessProbe: probe("/healthz", 15, 4),
    readinessProbe: probe("/readyz", 10, 3),
    resources: resources ?? { requests: { cpu: "250m", memory: "256Mi" } },
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ["ALL"] } },
    volumeMounts: [
      { name: "home", mountPath: HOME },
      { name: "tmp", mountPath: "/tmp" },
    ],
  };
}

function deploymentSpec(options: InstallOptions, tuning: Tuning): JsonObject {
  const selector = { matchLabels: SELECTOR };
  const pod = {
    serviceAccountName: CONTROLLER_NAME,
    enableServiceLinks: false,
    nodeSelector: { "kubernetes.io/os": "linux" },
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      seccompProfile: { type: "RuntimeDefault" },
    },
    topologySpreadConstraints: [
      {
        maxSkew: 1,
        topologyKey: "kubernetes.io/hostname",
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: selector,
      },
    ],
    containers: [container(options, tuning)],
    volumes: ["home", "tmp"].map((name) => ({ name, emptyDir: {} })),
  };
  return { replicas: options.replicas ?? 1, selector, template: { metadata: { labels: OWN_LABELS }, spec: pod } };
}

const granting = (kind: string, name: string, namespace: string): JsonObject => ({
  roleRef: { apiGroup: RBAC_GROUP, kind, name },
  subjects: [{ kind: "ServiceAccount", name: CONTROLLER_NAME, namespace }],
});

export const clusterAdminBinding = (namespace: string): KubeObject => ({
  apiVersion: `${RBAC_GROUP}/v1`,
  kind: "ClusterRoleBinding",
  metadata: { name: `tercet-${namespace}-cluster-admin`, labels: OWN_LABELS },
  ...granting("ClusterRole", "cluster-admin", namespace),
});

/** The controller's own objects. The Deployment comes last, so that its pods start with their rights. */
export function controllerManifests(options: InstallOptions, tuning: Tuning = {}): KubeObject[] {
  const { namespace, clusterAdmin } = options;
  const metadata = { name: CONTROLLER_NAME, namespace, labels: OWN_LABELS };
  const serving = (name: string, port: number): JsonObject => ({
    selector: SELECTOR,
    ports: [{ name, port, targetPort: name, protocol: "TCP" }],
  });
  // A Service of its own, so that whoever exposes the UI does not expose the metrics too.
  const metrics = { ...metadata, name: `${CONTROLLER_NAME}-metrics` };
  return [
    { apiVersion: "v1", kind: "ServiceAccount", metadata },
    { apiVersion: `${RBAC_GROUP}/v1`, kind: "Role", metadata, rules: HOME_RULES },
    { apiVersion: `${RBAC_GROUP}/v1`, kind: "RoleBinding", metadata, ...granting("Role", CONTROLLER_NAME, namespace) },
    ...(clusterAdmin ? [clusterAdminBinding(namespace)] : []),
    { apiVersion: "v1", kind: "Service", metadata, spec: serving("http", PORT) },
    { apiVersion: "v1", kind: "Service", metadata: metrics, spec: serving("metrics", METRICS_PORT) },
    { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: deploymentSpec(options, tuning) },
  ];
}

/** The CRDs, the namespace and the default project. A namespace made for the controller admits only restricted pods. */
export const homeManifests = (namespace: string): KubeObject[] =>
  crdManifests(namespace, { "pod-security.kubernetes.io/enforce": "restricted" });
