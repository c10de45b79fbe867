import { EventEmitter, on } from "node:events";
import type { Caller } from "../../access/index.ts";
import {
  type DoctorProgress,
  type DoctorQuery,
  type DoctorReport,
  type Finding,
  RequestRefused,
} from "../../api/index.ts";
import { isStatus, unlessStatus } from "../../cluster/index.ts";
import { APPLICATIONS, type Home } from "../../home/index.ts";
import { type Application, applicationKey, didYouMean, TercetError } from "../../model/index.ts";
import {
  applicationsAt,
  type Backend,
  byName,
  denied,
  filterBy,
  hiddenIn,
  policyName,
  refusing,
  CallerAccess,
  visibleSets,
  withoutCredentials,
  SharedClients,
} from "../../service/index.ts";
import { clusterFindings } from "./clusters.ts";
import { Examiner } from "./examiner.ts";
import { hiddenFindings, installationFindings } from "./installation.ts";
import { setFindings } from "./sets.ts";
import { concluded, gravestFirst } from "./verdict.ts";

interface Listed {
  readonly all: readonly Application[];
  readonly findings: readonly Finding[];
}

/** From the cluster itself, since it is the stored status that is to be judged. */
async function listApplications({ cluster, namespace }: Backend, home: Home): Promise<Listed> {
  try {
    return { all: await applicationsAt(cluster, home), findings: [] };
  } catch (error) {
    if (!isStatus(error, 403)) throw error;
    const all = (await cluster.list(APPLICATIONS, { namespace })).items as unknown as Application[];
    const message = `These credentials may not list Applications outside ${namespace}, which application.namespaces allows.`;
    return { all, findings: [{ severity: "unchecked", check: "access", message }] };
  }
}

async function choose(access: CallerAccess, all: readonly Application[], query: DoctorQuery): Promise<Application[]> {
  const visible = all.filter((each) => access.may("get", each));
  const { namespace, shared } = access.backend;
  const keys = new Set(query.names?.map((name) => (name.includes("/") ? name : `${namespace}/${name}`)));
  const known = visible.map(applicationKey);
  const absent = [...keys].find((key) => !known.includes(key));
  if (absent) {
    const names = visible.map(({ metadata }) => metadata.name);
    const hint = didYouMean(absent.replace(/.*\//, ""), names);
    throw shared ? denied() : new RequestRefused("missing", `There is no Application ${absent}.${hint}`);
  }
  return visible
    .filter(await refusing("invalid", () => filterBy(query)))
    .filter((each) => keys.size === 0 || keys.has(applicationKey(each)))
    .sort((a, b) => byName(a.metadata, b.metadata));
}

/** The settings name accounts, clusters and repositories of every project. */
const maySeeSettings = ({ caller }: CallerAccess): boolean =>
  ["accounts", "projects", "clusters", "repositories"].every((each) => caller.may(each, "get", "*"));

/**
 * Examines the applications that the caller may see, and the installation around them. It writes nothing. What is
 * wrong with the request is thrown at once, and the last item has the report.
 */
export async function examine(
  backend: Backend,
  caller: Caller,
  query: DoctorQuery,
  signal: AbortSignal,
): Promise<AsyncIterable<DoctorProgress>> {
  const access = new CallerAccess(backend, caller);
  const { cluster, namespace } = backend;
  const [home, hidden] = await Promise.all([backend.home(), hiddenIn(cluster, namespace)]);
  const listed = await listApplications(backend, home);
  const chosen = await choose(access, listed.all, query);
  const selects = Boolean(query.names?.length || query.selector || query.projects?.length);
  if (chosen.length === 0 && (selects || !backend.shared)) {
    const none = `There is no Application in the namespace ${namespace}. If Argo CD is in another, name it with --namespace.`;
    throw new RequestRefused("missing", selects ? "No application matches." : none);
  }
  const clusters = selects ? [] : home.clusters.filter((each) => caller.may("clusters", "get", policyName(each)));
  const whole = !selects && maySeeSettings(access);
  const complete = whole && chosen.length === listed.all.length && clusters.length === home.clusters.length;

  const news = new EventEmitter();
  const told = on(news, "progress", { signal }) as AsyncIterable<[DoctorProgress]>;
  let checked = 0;
  const tell = (report?: DoctorReport): void => void news.emit("progress", { checked, total: chosen.length, report });

  async function examineSets(clients: SharedClients): Promise<Finding[]> {
    const sets = await visibleSets(access).catch(unlessStatus(403));
    const message = "These credentials may not list ApplicationSets, so what they generate was not checked.";
    if (!sets) return [{ severity: "unchecked", check: "access", message }];
    // Without the clusters and the projects, a set would seem to drop or refuse its Applications.
    return hidden.secrets || hidden.projects ? [] : setFindings(clients, sets, listed.all);
  }

  async function run(clients: SharedClients): Promise<DoctorReport> {
    const examiner = new Examiner(access, clients, hidden, signal);
    const [applications, ofClusters, around, ofSets] = await Promise.all([
      Promise.all(chosen.map((each) => examiner.examine(each).finally(() => (checked++, tell())))),
      Promise.all(clusters.map(async (each) => clusterFindings(each, await examiner.probe(each)))),
      whole ? installationFindings(clients.cluster, home, chosen) : [],
      whole ? examineSets(clients) : [],
    ]);
    const unseen = hiddenFindings(hidden, namespace);
    const findings = [...unseen, ...(whole ? listed.findings : []), ...around, ...ofSets, ...ofClusters.flat()];
    return concluded({ namespace, complete, installation: withoutCredentials(gravestFirst(findings)), applications });
  }

  tell();
  backend
    .withSources((sources) => {
      const clients = new SharedClients({ cluster, home, sources, dryRuns: query.dryRun });
      return run(clients).finally(() => clients.close());
    })
    // Nobody listens once the caller has gone.
    .then(tell, (error: unknown) => news.listenerCount("error") > 0 && news.emit("error", error));

  return (async function* () {
    for await (const [progress] of told) {
      yield progress;
      if (progress.report) return;
    }
  })();
}

/** Waits for the report at the end of an examination. */
export async function reportOf(
  examination: AsyncIterable<DoctorProgress>,
  onProgress?: (progress: DoctorProgress) => void,
): Promise<DoctorReport> {
  for await (const progress of examination) {
    if (progress.report) return progress.report;
    onProgress?.(progress);
  }
  throw new TercetError("The examination ended without a report. Run it again.");
}
