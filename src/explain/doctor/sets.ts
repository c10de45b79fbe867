import type { Finding } from "../../api/index.ts";
import { placementFault } from "../../home/index.ts";
import { type Application, type ApplicationSet, TercetError } from "../../model/index.ts";
import type { SharedClients } from "../../service/index.ts";
import { someOf } from "../../sync/index.ts";
import { counted } from "../../views/index.ts";

const failsToday = ({ status }: ApplicationSet): boolean =>
  Boolean(status?.conditions?.some((each) => each.type === "ErrorOccurred" && each.status === "True"));

function failure(set: ApplicationSet, { message, problem: { code } }: TercetError): Finding {
  const { name } = set.metadata;
  if (code === "no-access" || code === "forbidden" || code === "repository-silent")
    return {
      severity: "unchecked",
      check: "access",
      message: `The ApplicationSet ${name} cannot be generated from here: ${message}`,
    };
  return {
    severity: failsToday(set) ? "problem" : "blocker",
    check: code === "unsupported" ? "unsupported" : "application-set",
    message: `Tercet cannot generate the ApplicationSet ${name}: ${message}`,
    fix: "Until that is mended, Tercet syncs its Applications, but creates, changes and deletes none.",
  };
}

async function differences(
  clients: SharedClients,
  set: ApplicationSet,
  all: readonly Application[],
): Promise<Finding[]> {
  const { home, cluster, peers, scripts, startedAt } = clients;
  const { changesFor, decideDeletion, wantedFor } = await import("../../appset/index.ts");
  const { name, namespace } = set.metadata;
  const { settings } = home;
  const generation = await peers.declarations.generations.of(set, { home, local: cluster, notBefore: startedAt });
  const faultOf = (each: Application): string | undefined => placementFault(home, each, cluster.server);
  const live = all.filter(({ metadata }) => metadata.namespace === namespace);
  const changes = changesFor({ set, settings, generated: generation.applications, live, faultOf });
  const changed: Application[] = [];
  for (const each of changes.keep) {
    const wanted = await wantedFor(scripts, settings, set, each.generated.application, each.live);
    if (wanted !== each.live) changed.push(each.live);
  }
  const writes = Object.entries({
    create: changes.create.map(({ application }) => application),
    change: changed,
    [decideDeletion(set, changes).question ? "ask to delete" : "delete"]: changes.remove,
  }).filter(([, { length }]) => length > 0);
  const wouldChange: Finding = {
    severity: "blocker",
    check: "would-change",
    message: `For the ApplicationSet ${name}, Tercet would ${writes.map(([verb, { length }]) => `${verb} ${counted(length, "Application")}`).join(", ")}.`,
    details: writes.map(
      ([verb, each]) =>
        `${verb}: ${someOf(
          each.map(({ metadata }) => metadata.name),
          ", ",
          20,
        )}`,
    ),
    fix: "If its controller is only behind, run this again in a few minutes. Otherwise compare them with what it generates.",
    command: `tercet appset generate ${namespace}/${name} -o yaml`,
  };
  const ofSet = (severity: Finding["severity"], message: string): Finding => ({
    severity,
    check: "application-set",
    message: `ApplicationSet ${name}: ${message}`,
  });
  return [
    ...(writes.length > 0 ? [wouldChange] : []),
    ...changes.refused.map(({ message }) => ofSet("problem", message)),
    ...generation.warnings.map((message) => ofSet("note", message)),
  ];
}

/** Whether Tercet would generate the Applications that are there now. `all` are the cluster's. */
export async function setFindings(
  clients: SharedClients,
  sets: readonly ApplicationSet[],
  all: readonly Application[],
): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const set of sets.filter(({ metadata }) => !metadata.deletionTimestamp)) {
    try {
      findings.push(...(await differences(clients, set, all)));
    } catch (error) {
      if (!(error instanceof TercetError)) throw error;
      findings.push(failure(set, error));
    }
  }
  return findings;
}
