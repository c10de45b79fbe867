// An Argo CD in the shape that its Helm chart gives it: named after a release, with named ports and a policy that denies all.
const RBAC = "rbac.authorization.k8s.io";

const selectorOf = (part: string) => ({
  "app.kubernetes.io/name": `argocd-${part}`,
  "app.kubernetes.io/instance": "cd",
});

function argoWorkload(part: string, { args = [], container = {}, pod = {}, sidecars = [], replicas = 1 } = {}) {
  const program = { "notifications-controller": "notifications", "dex-server": "dex" }[part] ?? part;
  const main = {
    name: part,
    image: "argocd:v3.5.1",
    args: [`/usr/local/bin/argocd-${program}`, ...args],
    ...container,
  };
  return {
    apiVersion: "apps/v1",
    kind: part === "application-controller" ? "StatefulSet" : "Deployment",
    metadata: { name: `cd-argocd-${part}` },
    spec: {
      replicas,
      selector: { matchLabels: selectorOf(part) },
      template: {
        metadata: { labels: selectorOf(part) },
        spec: { serviceAccountName: `argocd-${part}`, containers: [main, ...sidecars], ...pod },
      },
    },
  };
}

const argoService = (part: string, ports: object[], name = `cd-argocd-${part}`) => ({
  apiVersion: "v1",
  kind: "Service",
  metadata: { name },
  spec: { selector: selectorOf(part), ports },
});

const argoPolicy = (name: string, matchLabels: object, spec: object = {}) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "NetworkPolicy",
  metadata: { name },
  spec: { podSelector: { matchLabels }, policyTypes: ["Ingress"], ...spec },
});

export const argoBinding = (home: string, namespace: string, role: string, part = "application-controller") => ({
  apiVersion: `${RBAC}/v1`,
  kind: "RoleBinding",
  metadata: { name: `cd-${part}`, namespace },
  roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: role },
  subjects: [{ kind: "ServiceAccount", name: `argocd-${part}`, namespace: home }],
});

export function argoInstall(namespace: string) {
  const sockets = { name: "plugins", mountPath: "/home/argocd/cmp-server/plugins" };
  const workloads = [
    argoWorkload("application-controller"),
    argoWorkload("applicationset-controller", { args: ["--policy", "create-update"] }),
    argoWorkload("notifications-controller"),
    argoWorkload("dex-server"),
    argoWorkload("server", {
      args: ["--port=8443"],
      container: { ports: [{ name: "server", containerPort: 8443 }] },
    }),
    argoWorkload("repo-server", {
      container: {
        env: [{ name: "TZ", value: "Europe/Oslo" }],
        volumeMounts: [sockets, { name: "hosts", mountPath: "/app/config/ssh" }],
      },
      pod: {
        volumes: [
          { name: "plugins", emptyDir: {} },
          { name: "hosts", configMap: { name: "company-hosts" } },
        ],
      },
      sidecars: [{ name: "vault", image: "vault:1", volumeMounts: [sockets] }],
    }),
  ];
  const configMap = (name: string, data: object) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name }, data });
  return [
    ...workloads.map(({ spec }) => ({
      apiVersion: "v1",
      kind: "ServiceAccount",
      metadata: { name: spec.template.spec.serviceAccountName },
    })),
    ...workloads,
    configMap("argocd-cmd-params-cm", { "applicationsetcontroller.policy": "sync" }),
    configMap("argocd-ssh-known-hosts-cm", { ssh_known_hosts: "old.invalid ssh-ed25519 AAAA\n" }),
    configMap("company-hosts", { ssh_known_hosts: "git.invalid ssh-ed25519 BBBB\n" }),
    argoService("server", [{ name: "https", port: 443, targetPort: "server" }]),
    argoPolicy("deny", {}),
    argoPolicy("server", selectorOf("server"), { ingress: [{ ports: [{ port: "server" }] }] }),
  ].map((object) => ({ ...object, metadata: { ...object.metadata, namespace } }));
}
