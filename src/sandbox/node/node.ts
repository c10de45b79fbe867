import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { Cluster, type ResourceType } from "../../cluster/index.ts";
import type { ControlPlane } from "../control-plane.ts";
import { METRICS_SERVICE } from "../credentials.ts";
import { giveAddresses, NODE_NAME, provisionVolumes, runPods } from "./controllers.ts";
import { createNodeServer, METRICS_API } from "./server.ts";
import { AS_NODE, startController, typeOf } from "./reconcile.ts";

const PODS = typeOf("", "Pod", "pods");
const CLAIMS = typeOf("", "PersistentVolumeClaim", "persistentvolumeclaims");
const SERVICES = typeOf("", "Service", "services");

async function register(cluster: Cluster, port: number, ca: string): Promise<void> {
  const create = (type: ResourceType, metadata: { name: string; namespace?: string }, rest: object): Promise<unknown> =>
    cluster.create(type, metadata.namespace ?? "", { metadata, ...rest }, AS_NODE);
  const status = {
    capacity: { cpu: "64", memory: "256Gi", pods: "10000" },
    conditions: [{ type: "Ready", status: "True", reason: "Simulated", message: "No container runs on this node." }],
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: port } },
    nodeInfo: { kubeletVersion: "simulated", operatingSystem: "linux" },
  };
  const metadata = { name: NODE_NAME, labels: { "kubernetes.io/hostname": NODE_NAME, "kubernetes.io/os": "linux" } };
  await create(typeOf("", "Node", "nodes", false), metadata, { status });
  await create(SERVICES, METRICS_SERVICE, { spec: { type: "ExternalName", externalName: "127.0.0.1" } });
  const api = { ...METRICS_API, service: { ...METRICS_SERVICE, port }, caBundle: Buffer.from(ca).toString("base64") };
  await create(
    typeOf("apiregistration.k8s.io", "APIService", "apiservices", false),
    { name: `${api.version}.${api.group}` },
    { spec: { ...api, groupPriorityMinimum: 100, versionPriority: 100 } },
  );
}

/** Starts the simulated node in this process. It stops when the client is closed. */
export async function startNode(cluster: Cluster, plane: ControlPlane): Promise<void> {
  const server = createNodeServer(plane, await startController(cluster, PODS, runPods(cluster, plane)));
  cluster.closed.addEventListener("abort", () => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  await register(cluster, (server.address() as AddressInfo).port, plane.ca);
  await startController(cluster, CLAIMS, provisionVolumes(cluster));
  await startController(cluster, SERVICES, giveAddresses(cluster));
  await startController(cluster, typeOf("networking.k8s.io", "Ingress", "ingresses"), giveAddresses(cluster));
}
