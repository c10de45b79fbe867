import { type Cluster, isStatus, unlessStatus } from "../../cluster/index.ts";
import type { Home } from "../../home/index.ts";
import { applicationKey } from "../../model/index.ts";
import { applicationsAt, hiddenIn, setsAt, SharedClients } from "../../service/index.ts";
import type { Proposal, Sources } from "../../source/index.ts";
import { planApplication } from "./application.ts";
import type { Basis } from "./basis.ts";
import { generatorRevisions } from "./sets.ts";

interface Online {
  readonly cluster: Cluster;
  readonly home: Home;
  readonly sources: Sources;
  readonly proposal: Proposal;
  /** The plan starts at files, and so does without the cluster's Applications if it may not list them. */
  readonly searches: boolean;
}

const HIDDEN_SETTINGS =
  "These credentials may not read argocd-cm, so the default settings were assumed. With another tracking method, prunes are missed.";
const HIDDEN_SETS =
  "These credentials may not list ApplicationSets, so Applications that a set would add or delete are missed.";

/** A plan against what is live. */
export async function clusterBasis({ cluster, home, sources, proposal, searches }: Online): Promise<Basis> {
  const [listed, listedSets, hidden] = await Promise.all([
    applicationsAt(cluster, home).catch((error: unknown) =>
      searches && isStatus(error, 403) ? [] : Promise.reject(error),
    ),
    setsAt(cluster, home).catch(unlessStatus(403)),
    hiddenIn(cluster, home.namespace),
  ]);
  const revisionOf = generatorRevisions(proposal, home, Date.now(), "commit");
  const clients = new SharedClients({ cluster, home, sources, revisionOf });
  const { scripts, startedAt, peers } = clients;
  const stored = new Map(listed.map((each) => [applicationKey(each), each]));
  const storedSets = listedSets && new Map(listedSets.map((each) => [applicationKey(each), each]));
  return {
    home,
    scripts,
    startedAt,
    stored: listed,
    storedSets,
    warnings: [...(hidden.settings ? [HIDDEN_SETTINGS] : []), ...(storedSets ? [] : [HIDDEN_SETS])],
    generate: (set, at) =>
      peers.declarations.generations.of(set, {
        home,
        local: clients.cluster,
        notBefore: startedAt,
        revisionOf: generatorRevisions(proposal, home, startedAt, at),
      }),
    plan: (subject) => planApplication({ clients, proposal, stored, storedSets, searches }, subject),
    close: () => clients.close(),
  };
}
