import { type WindowBlock, windowBlock } from "../access/index.ts";
import { UnreachableError } from "../cluster/index.ts";
import {
  type Admission,
  admit,
  findProject,
  requireProject,
  resolveDestination,
  UnregisteredCluster,
} from "../engine/index.ts";
import { type Application, isUnderWay, jsonEqual, messageOf, type ObjectKey, TercetError } from "../model/index.ts";
import type { Destination, Tenant } from "./destination.ts";
import type { Services } from "./services.ts";

/** The Application itself is at fault, not its repository or cluster. */
export class InvalidSpec extends TercetError {}

export interface Admitted extends Admission {
  readonly destination: Destination;
}

const isBusy = ({ metadata, status }: Application): boolean =>
  isUnderWay(status?.operationState) || Boolean(metadata.deletionTimestamp);

/** One application's standing with its project and its cluster, both of which may change at any time. */
export class Tenancy implements Tenant {
  readonly #services: Services;
  readonly #key: string;
  readonly #onChange: (what: "rules" | "connection") => void;
  /** The present destination, and the one that a running sync began on. */
  readonly #joined = new Set<Destination>();
  #rules: unknown;
  #ended = false;

  constructor(services: Services, key: string, onChange: (what: "rules" | "connection") => void) {
    this.#services = services;
    this.#key = key;
    this.#onChange = onChange;
  }

  onConnectionChange(): void {
    this.#onChange("connection");
    this.#services.refresh(this.#key);
  }

  /** A sync that is under way resumes with the new credentials, as it would after a restart. */
  onClose(): void {
    this.#services.restart(this.#key);
  }

  /** It throws an InvalidSpec for an Application that may not deploy. */
  admit(application: Application): Admitted {
    if (this.#ended) throw new TercetError("The controller has let go of the application.");
    const { limits } = this.#services.home().settings;
    let admitted: Admitted | undefined;
    try {
      const admission = this.#admission(application);
      admitted = { ...admission, destination: this.#services.destinations.join(admission.cluster, limits, this) };
      this.#joined.add(admitted.destination);
      return admitted;
    } catch (error) {
      throw error instanceof TercetError ? new InvalidSpec(error.message) : error;
    } finally {
      if (!isBusy(application)) this.#leaveAllBut(admitted?.destination);
      this.#note(admitted && [admitted.project, admitted.user, admitted.cluster.name, admitted.cluster.project]);
    }
  }

  /** Judges by the rules of the moment, so that they bind a sync that began under others. */
  guard(application: Application, admitted: Admission): (key: ObjectKey) => string | undefined {
    // A deletion may take its own project along, and must still finish.
    if (application.metadata.deletionTimestamp) return admitted.forbidden;
    let [home, { forbidden }] = [this.#services.home(), admitted];
    return (key) => {
      try {
        if (home !== this.#services.home())
          [{ forbidden }, home] = [this.#admission(application), this.#services.home()];
        return forbidden(key);
      } catch (error) {
        return messageOf(error);
      }
    };
  }

  /** Whether nothing is registered for the destination, so that nothing there can be deleted. */
  isUnregistered({ spec }: Application): boolean {
    try {
      resolveDestination(this.#services.home(), spec.destination, this.#services.destinations.connectedTo);
      return false;
    } catch (error) {
      return error instanceof UnregisteredCluster;
    }
  }

  /** What the sync windows have against a sync. It throws where the project is gone. */
  windowBlock(application: Application, sync: { manual: boolean; startedAt?: number }): WindowBlock | undefined {
    const project = requireProject(this.#services.home(), application.spec.project);
    return windowBlock(project, application, { ...sync, now: this.#services.clock.now() });
  }

  end(): void {
    this.#ended = true;
    this.#leaveAllBut(undefined);
  }

  #leaveAllBut(kept: Destination | undefined): void {
    for (const destination of this.#joined)
      if (destination !== kept && this.#joined.delete(destination)) destination.tenants.delete(this);
  }

  #admission(application: Application): Admission {
    const home = this.#services.home();
    const deleting = Boolean(application.metadata.deletionTimestamp);
    // With its project gone, an application may still take away what it has deployed.
    const project = (deleting ? findProject : requireProject)(home, application.spec.project);
    return admit(home, { application, project, connectedTo: this.#services.destinations.connectedTo, deleting });
  }

  #note(rules: unknown): void {
    const changed = !jsonEqual(rules, this.#rules);
    this.#rules = rules;
    if (changed) this.#onChange("rules");
  }
}

/** Fails at once while a cluster is known to be away, so that its applications do not each wait for a deadline. */
export async function reaching<T>(destination: Destination, work: () => Promise<T>): Promise<T> {
  const { status, message } = destination.state;
  if (status === "Failed") throw new UnreachableError(message);
  try {
    return await work();
  } catch (error) {
    if (error instanceof UnreachableError) destination.doubt();
    throw error;
  }
}
