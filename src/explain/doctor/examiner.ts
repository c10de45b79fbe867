import pLimit from "p-limit";
import { permitsRepository } from "../../access/index.ts";
import type { ApplicationFindings, Finding } from "../../api/index.ts";
import { UnreachableError } from "../../cluster/index.ts";
import {
  findProject,
  type RegisteredCluster,
  requireProject,
  resolveDestination,
  UnregisteredCluster,
} from "../../home/index.ts";
import { type Application, checkApplication, type Json, messageOf, problemOf, sourcesOf } from "../../model/index.ts";
import {
  type Hidden,
  projectOf,
  Session,
  CallerAccess,
  withoutCredentials,
  type SharedClients,
} from "../../service/index.ts";
import { diagnose } from "./application.ts";
import { type Probe, probe } from "./clusters.ts";
import { failureFinding } from "./failure.ts";
import { specWarnings, unsupportedIn } from "./spec.ts";
import { gravestFirst } from "./verdict.ts";

type Verdict = Pick<ApplicationFindings, "sync" | "findings">;

const AT_ONCE = { applications: 8, probes: 32 };

const unknown = (...findings: Finding[]): Verdict => ({ sync: "Unknown", findings });

/** Looks at the applications of one run. No failure of one reaches another, and what is dead is waited for once. */
export class Examiner {
  readonly #access: CallerAccess;
  readonly #clients: SharedClients;
  readonly #hidden: Hidden;
  readonly #signal: AbortSignal;
  readonly #turns = pLimit(AT_ONCE.applications);
  readonly #probeTurns = pLimit(AT_ONCE.probes);
  readonly #probes = new Map<RegisteredCluster, Promise<Probe>>();
  /** Why a cluster, or a project's way to some repositories, has failed. */
  readonly #silent = new Map<RegisteredCluster | string, string>();

  constructor({ backend, caller }: CallerAccess, clients: SharedClients, hidden: Hidden, signal: AbortSignal) {
    this.#access = new CallerAccess(
      { ...backend, inspect: (each, use) => use(Session.on(clients, each).inspection()) },
      caller,
    );
    this.#clients = clients;
    this.#hidden = hidden;
    this.#signal = signal;
  }

  probe(registered: RegisteredCluster): Promise<Probe> {
    const { cluster, home } = this.#clients;
    const known =
      this.#probes.get(registered) ??
      this.#probeTurns(() => (this.#signal.aborted ? {} : probe(registered, cluster, home.settings.limits)));
    this.#probes.set(registered, known);
    return known;
  }

  /** It never throws. */
  async examine(application: Application): Promise<ApplicationFindings> {
    const { name, namespace = "" } = application.metadata;
    const { sync, findings } = await this.#verdict(application).catch((error: unknown) =>
      unknown(this.#failure(application, error)),
    );
    const distinct = new Map([...findings, ...specWarnings(application)].map((each) => [each.message, each]));
    return withoutCredentials({
      name,
      namespace,
      project: projectOf(application),
      sync,
      storedSync: application.status?.sync?.status,
      findings: gravestFirst([...distinct.values()]),
    });
  }

  #failure(application: Application, error: unknown): Finding {
    if (error instanceof UnregisteredCluster && this.#hidden.secrets)
      return failureFinding(application, "Its cluster's Secret may not be read with these credentials.", "no-access");
    const problem = problemOf(error);
    const project = problem?.code === "not-permitted" && findProject(this.#clients.home, application.spec.project);
    // A repository's Secret may be what permits it in a project.
    const mayBeAllowed =
      project &&
      this.#hidden.secrets &&
      sourcesOf(application.spec).some(({ repoURL }) => !permitsRepository(project, repoURL));
    return failureFinding(application, messageOf(error), mayBeAllowed || !problem ? "no-access" : problem.code);
  }

  async #verdict(stored: Application): Promise<Verdict> {
    const { home, cluster: local } = this.#clients;
    const unsupported = unsupportedIn(stored);
    if (unsupported.length > 0) return unknown(...unsupported);
    const { application, problems } = checkApplication(stored as Json);
    const errors = problems.filter(({ severity }) => severity === "error");
    if (!application) return unknown(...errors.map(({ message }) => failureFinding(stored, message)));
    // A server acts for others, and so never without the project's rules.
    if (this.#access.backend.shared || !this.#hidden.projects) requireProject(home, application.spec.project);

    const destination = resolveDestination(home, application.spec.destination, local.server);
    const { failure } = await this.probe(destination);
    if (failure) throw new UnreachableError(`Its cluster ${destination.name} cannot be used from here. ${failure}`);
    return this.#turns(() => this.#diagnose(application, destination));
  }

  async #diagnose(application: Application, destination: RegisteredCluster): Promise<Verdict> {
    this.#signal.throwIfAborted();
    const way = JSON.stringify([projectOf(application), sourcesOf(application.spec).map(({ repoURL }) => repoURL)]);
    const known = this.#silent.get(destination) ?? this.#silent.get(way);
    if (known) throw new UnreachableError(known);
    try {
      return await diagnose(this.#access, this.#clients.home, application);
    } catch (error) {
      const message = messageOf(error);
      if (error instanceof UnreachableError) this.#silent.set(destination, message);
      else if (problemOf(error)?.code === "repository-silent") this.#silent.set(way, message);
      throw error;
    }
  }
}
