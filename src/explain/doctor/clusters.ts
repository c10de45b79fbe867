import { wayToAdmin } from "../../access/index.ts";
import type { Finding } from "../../api/index.ts";
import { type Cluster, isStatus } from "../../cluster/index.ts";
import { heldIn } from "../../engine/index.ts";
import type { RegisteredCluster } from "../../home/index.ts";
import { type Limits, messageOf } from "../../model/index.ts";
import { shellQuoted } from "../../platform/index.ts";
import { probing } from "../../service/index.ts";

/** What a cluster says to its stored credentials. */
export interface Probe {
  /** Why it cannot be used from here. */
  readonly failure?: string;
  /** What makes the credentials as good as an administrator's. */
  readonly admin?: string;
}

export async function probe(registered: RegisteredCluster, local: Cluster, limits: Limits): Promise<Probe> {
  if (!registered.connection) return {};
  try {
    const { permissions } = await probing(registered, local, limits, (client) => heldIn(client, ""));
    return { admin: wayToAdmin(permissions) };
  } catch (error) {
    return isStatus(error, 403) ? {} : { failure: messageOf(error) };
  }
}

export function clusterFindings(
  { name, problem, connection }: RegisteredCluster,
  { failure, admin }: Probe,
): Finding[] {
  const findings: Finding[] = [];
  if (problem) findings.push({ severity: "blocker", check: "cluster", message: problem });
  if (failure)
    findings.push({
      severity: "unchecked",
      check: "cluster",
      message: `The cluster ${name} could not be checked. ${failure}`,
      fix: "Run it again from where the cluster can be reached, or remove its Secret if it is gone.",
    });
  if (admin)
    findings.push({
      severity: "problem",
      check: "cluster-admin",
      message: `The cluster ${name} is registered with an administrator's rights: its credentials may ${admin}.`,
      fix: "Once Argo CD has stopped, swap in the least role that its applications need. The audit prints it.",
      command: `tercet cluster audit ${shellQuoted(name)}`,
    });
  if (connection?.exec)
    findings.push({
      severity: "note",
      check: "cluster",
      message: `The cluster ${name} logs in with the program ${connection.exec.command}, which Tercet does not ship.`,
      fix: "Add it to Tercet's image.",
    });
  return findings;
}
