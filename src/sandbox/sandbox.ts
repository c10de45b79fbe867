import { Cluster } from "../cluster/index.ts";
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from "./control-plane.ts";
import { startNode } from "./node/node.ts";

/** A control plane with its simulated node, which lives in this process. */
export async function startSandbox(options: ControlPlaneOptions): Promise<ControlPlane> {
  const plane = await startControlPlane(options);
  options.onProgress?.("Starting the simulated node: pods get a status, but no container runs");
  let cluster: Cluster | undefined;
  const stop = (): Promise<void> => {
    cluster?.close();
    return plane.stop();
  };
  try {
    cluster = new Cluster({ server: plane.server, ca: plane.ca, token: plane.token });
    await startNode(cluster, plane);
  } catch (error) {
    await stop();
    throw error;
  }
  return { ...plane, stop };
}
