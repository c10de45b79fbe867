import type { Cluster } from "../../cluster/index.ts";
import { connectTo, type RegisteredCluster } from "../../home/index.ts";
import type { Limits } from "../../model/index.ts";

/** A dead cluster must not hold up a list of many. */
const PROBE_SECONDS = 10;

/** Asks a cluster something with its stored credentials, and gives up soon. */
export async function probing<T>(
  registered: RegisteredCluster,
  local: Cluster,
  limits: Limits,
  ask: (client: Cluster) => Promise<T>,
): Promise<T> {
  const client = connectTo(registered, local, {
    ...limits,
    requestSeconds: Math.min(PROBE_SECONDS, limits.requestSeconds),
  });
  return ask(client).finally(() => client !== local && client.close());
}
